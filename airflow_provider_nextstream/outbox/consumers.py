"""Consumers: the named readers of a state prefix's events. Each is served at its own pace."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.codec import Record, from_json
from airflow_provider_nextstream.model.errors import SetupError, StateCorruptError
from airflow_provider_nextstream.model.records import JobStatus
from airflow_provider_nextstream.outbox import layout
from airflow_provider_nextstream.outbox.cursors import Cursor, Place, end_of
from airflow_provider_nextstream.outbox.idle import IdleRuns
from airflow_provider_nextstream.outbox.parking import ParkedEvents
from airflow_provider_nextstream.state.checkpoints import Checkpoints, read_each
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.status import load_statuses
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stores.writing import MAX_RACES, swap, too_many_races

log = logging.getLogger(__name__)


class Lag(Record, frozen=True):
    consumer: str
    events: int  # undelivered
    runs: dict[str, int]  # by run id, for those that have any


class _Registration(Record, frozen=True):
    name: str
    statuses: list[JobStatus]


def parse_statuses(statuses: Iterable[str] | None) -> frozenset[JobStatus]:
    """None means all."""
    names = [statuses] if isinstance(statuses, str) else list(JobStatus if statuses is None else statuses)
    if not names or not set(names) <= set(JobStatus):
        raise SetupError(f"statuses must be one or more of {', '.join(JobStatus)}, not {names}.")
    return frozenset(map(JobStatus, names))


class Consumer:
    def __init__(self, store: ObjectStore, name: str) -> None:
        if not name.strip() or not name.isprintable():
            raise SetupError("A consumer needs a name, such as 'mailer'.")
        self.name = name
        self._store, self._key = store, layout.consumer_key(name)
        self._statuses: frozenset[JobStatus] | None = None

    @property
    def statuses(self) -> frozenset[JobStatus]:
        """Those that any relay of it has taken; all, if it has had none."""
        if self._statuses is None:
            registration = _read_registration(self._store, self._key)
            self._statuses = parse_statuses(registration.statuses if registration else None)
        return self._statuses

    def register(self, statuses: frozenset[JobStatus]) -> None:
        """From now on, reconcile reports its lag and prune keeps what it lacks.

        Statuses only add up, or one look at the dead letters would hide a mailer's waiting invoices from all of these.
        """
        for _ in range(MAX_RACES):
            held, known = self._store.read(self._key), frozenset[JobStatus]()
            if held:
                with suppress(StateCorruptError):  # it is written afresh
                    known = frozenset(from_json(held.data, _Registration, self._key).statuses)
            data = _Registration(self.name, sorted(known | statuses)).to_json()
            if statuses <= known or swap(self._store, self._key, data, held.version if held else None):
                self._statuses = known | statuses
                return
        raise too_many_races(self._store, self._key)

    def lag(self, run_id: str | None = None, statuses: Iterable[str] | None = None) -> Lag:
        """Over one run or all. It reads no ledger and writes nothing. A run that has not begun has no lag.

        A damaged run is an error only once no other has events, so that a sensor still lets those flow.
        """
        wanted = self.statuses if statuses is None else parse_statuses(statuses)
        checkpoints = Checkpoints(self._store)
        keys = IdleRuns(self._store, self.name, wanted).others() if run_id is None else checkpoints.versions(run_id)
        damage: list[str] = []
        lag = self._lag(self.cursors(read_each(checkpoints.at, keys, damage), damage), wanted)
        if damage and not lag.events:
            raise StateCorruptError(damage[0])
        for fault in damage:
            log.warning("%s", fault)
        return lag

    def lag_of(self, checkpoints: Iterable[RunCheckpoint]) -> Lag:
        return self._lag(self.cursors(checkpoints), self.statuses)

    def cursors(self, checkpoints: Iterable[RunCheckpoint], damage: list[str] | None = None) -> Iterator[Cursor]:
        return read_each(partial(Cursor, self._store, self.name), checkpoints, damage)

    def rewind(self, run_id: str | None = None, to_offset: int = 0) -> None:
        """Have the events after `to_offset` delivered again. No cursor moves forward."""
        if to_offset < 0 or (to_offset and run_id is None):
            raise SetupError("Offsets count from 1 within a run. Rewind to 0, or name the run and one of its offsets.")
        self._refuse_unknown()
        checkpoints = [it for status in load_statuses(self._store, run_id) for it in status.checkpoints]
        for cursor in self.cursors(checkpoints):
            if cursor.version:
                self._move_back(cursor, self._places_at(cursor.checkpoint, to_offset))

    def forget(self) -> None:
        """Remove a consumer that has been retired, so that nothing is kept for it any longer."""
        self._refuse_unknown()
        if parked := ParkedEvents(self._store, self.name).count():
            raise SetupError(f"{self.name!r} has parked events ({parked:,}). Relay those first, to any sink.")
        cursors = [info.key for info in self._store.list(layout.cursor_prefix(self.name))]
        list(read_ahead(self._store.delete, [*cursors, layout.idle_key(self.name)]))
        self._store.delete(self._key)

    def _refuse_unknown(self) -> None:
        if _read_registration(self._store, self._key) is None:
            raise SetupError(f"There is no consumer {self.name!r} in {self._store.location}.")

    def _lag(self, cursors: Iterable[Cursor], statuses: frozenset[JobStatus]) -> Lag:
        runs: Counter[str] = Counter()
        for cursor in cursors:
            runs[cursor.checkpoint.run_id] += cursor.lag(statuses)
        return Lag(self.name, runs.total(), dict(+runs))

    def _move_back(self, cursor: Cursor, places: dict[JobStatus, Place]) -> None:
        for _ in range(MAX_RACES):
            if cursor.move({status: min(place, cursor.place(status)) for status, place in places.items()}):
                return
        raise too_many_races(self._store, layout.cursor_key(self.name, cursor.checkpoint.run))

    def _places_at(self, checkpoint: RunCheckpoint, offset: int) -> dict[JobStatus, Place]:
        if not offset:
            return dict.fromkeys(JobStatus, Place())
        ahead: Counter[JobStatus] = Counter()
        passed = 0
        for segment in Ledger(self._store, checkpoint).segments():
            ahead.update(event.status for event in segment.events if event.source_offset > offset)
            if not ahead:
                passed = segment.number
        return {
            status: Place(offset, passed, end_of(checkpoint, status).events - ahead[status]) for status in JobStatus
        }


def known_consumers(store: ObjectStore) -> list[Consumer]:
    """Those that have ever been relayed to, and not forgotten since."""
    keys = [info.key for info in store.list(layout.CONSUMER_NAMES) if info.key.endswith(".json")]
    consumers = []
    for registration in filter(None, read_ahead(partial(_read_registration, store), keys)):
        consumers.append(Consumer(store, registration.name))
        consumers[-1]._statuses = parse_statuses(registration.statuses)
    return sorted(consumers, key=lambda consumer: consumer.name)


def _read_registration(store: ObjectStore, key: str) -> _Registration | None:
    held = store.read(key)
    return from_json(held.data, _Registration, f"{store.location}{key}") if held else None
