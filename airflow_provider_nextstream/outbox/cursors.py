"""How far one consumer has been served in one run or shard."""

from collections.abc import Iterable, Mapping

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint, RunTotals
from airflow_provider_nextstream.model.codec import Record, from_json
from airflow_provider_nextstream.model.records import JobStatus
from airflow_provider_nextstream.outbox import layout
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.writing import swap


class Place(Record, frozen=True, order=True):
    offset: int = 0  # every event up to here is delivered or parked
    segment: int = 0  # none up to here need be read again
    events: int = 0  # how many lie behind, so that lag needs no ledger


class _StoredCursor(Record, frozen=True, kw_only=True):
    revision: int = 0  # an ETag follows content alone, and a rewind can bring earlier content back
    first_attempt: str = ""  # its token, which tells a run from one that was deleted and begun again
    places: dict[JobStatus, Place] = {}


def end_of(checkpoint: RunCheckpoint, status: JobStatus) -> Place:
    """The place after the run's last event of this status."""
    return _after(checkpoint.totals, checkpoint.last_segment, status)


def _after(totals: RunTotals, segment: int, status: JobStatus) -> Place:
    events = {
        JobStatus.COMMITTED: totals.committed,
        JobStatus.DEAD_LETTERED: totals.dead_lettered,
        JobStatus.SKIPPED: totals.events - totals.committed - totals.dead_lettered,
    }
    return Place(totals.committed + totals.skipped + totals.dead_lettered, segment, events[status])


class Cursor:
    """Each status has a place of its own, so a relay that filters passes over nothing that another would want."""

    version: str  # empty until it first moves
    _revision: int
    _places: dict[JobStatus, Place]

    def __init__(self, store: ObjectStore, consumer: str, checkpoint: RunCheckpoint) -> None:
        self.checkpoint = checkpoint
        self._store, self._key = store, layout.cursor_key(consumer, checkpoint.run)
        self._first_attempt = checkpoint.attempts[0].token
        self._read()

    def place(self, status: JobStatus) -> Place:
        """Never among pruned rows, which cannot be delivered and so are no lag."""
        pruned = _after(self.checkpoint.pruned_totals, self.checkpoint.pruned_through, status)
        return max(self._places.get(status, Place()), pruned)

    def lag(self, statuses: Iterable[JobStatus]) -> int:
        return sum(max(0, end_of(self.checkpoint, status).events - self.place(status).events) for status in statuses)

    def move(self, places: Mapping[JobStatus, Place]) -> bool:
        """False if another relay, or a rewind, has moved it elsewhere. It then stands where they left it."""
        wanted = self._places | dict(places)
        stored = _StoredCursor(revision=self._revision + 1, first_attempt=self._first_attempt, places=wanted)
        if version := swap(self._store, self._key, stored.to_json(), self.version):
            self.version, self._revision, self._places = version, stored.revision, wanted
        else:
            self._read()
        return self._places == wanted

    def _read(self) -> None:
        held = self._store.read(self._key)
        stored = from_json(held.data, _StoredCursor, f"{self._store.location}{self._key}") if held else _StoredCursor()
        self.version = held.version if held else ""
        self._revision = stored.revision
        self._places = stored.places if stored.first_attempt == self._first_attempt else {}
