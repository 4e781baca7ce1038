"""Recognising repeated input a ledger segment at a time, instead of a mark at a time.

Input comes again mostly in its old order: a file with one line corrected, or a month under a new run id. So once a mark
is found, the ledger that it came from is read on from there. This only ever spares a lookup; a miss proves nothing.
"""

from collections import deque

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.identity import is_derived_key
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent, LedgerPlace, Mark
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.stores.protocol import ObjectStore

# Enough to span the jobs that are read while an earlier one's mark is being looked up.
_SEGMENTS_HELD = 8
# A segment costs about as much as ten marks. One that brings nothing is paid for by this many lookups.
_LOOKUPS_PER_GUESS = 100


class Recall:
    """`found` may be called from any thread; `find` from one at a time."""

    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._lead: LedgerPlace | None = None
        self._lookups = _SEGMENTS_HELD * _LOOKUPS_PER_GUESS
        self._ledger: Ledger | None = None
        self._unread = iter(range(0))
        self._held: deque[dict[str, JobTerminalEvent]] = deque()

    def found(self, mark: Mark) -> None:
        # An explicit key can be committed again with other content, so only its mark can speak for it.
        if is_derived_key(mark.idempotency_key):
            self._lead = mark.recorded_in
            self._lookups += 1

    def find(self, key: str) -> JobTerminalEvent | None:
        """A checkpointed row that committed this key."""
        try:
            if (row := self._search(key)) or self._lead is None or self._lookups < _SEGMENTS_HELD * _LOOKUPS_PER_GUESS:
                return row
            self._follow(self._lead)
            return self._search(key)
        except SetupError:  # another run's ledger was pruned or damaged, which is not this run's concern
            self._ledger = None
            return None

    def _follow(self, place: LedgerPlace) -> None:
        self._lead, self._lookups = None, 0
        self._held.clear()
        checkpoint = Checkpoints(self._store).load(place.run)
        self._ledger = Ledger(self._store, checkpoint) if checkpoint else None
        self._unread = iter(range(place.segment, checkpoint.last_segment + 1 if checkpoint else 0))

    def _search(self, key: str) -> JobTerminalEvent | None:
        index = 0
        while index < len(self._held) or self._read_on():
            if row := self._held[index].get(key):
                for _ in range(index):  # the input has passed these
                    self._held.popleft()
                return row
            index += 1
        return None

    def _read_on(self) -> bool:
        if self._ledger is None or len(self._held) == _SEGMENTS_HELD or (number := next(self._unread, None)) is None:
            return False
        rows = self._ledger.segment(number).rows
        self._held.append({row.idempotency_key: row for row in rows if row.status is JobStatus.COMMITTED})
        return True
