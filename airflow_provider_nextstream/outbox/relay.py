"""Delivering a consumer's events to its sink, at least once and in offset order within a run.

A cursor moves only after the sink has accepted, and only by compare-and-swap. So a crash repeats what was accepted
since the last move, and of two relays at once the one that loses a swap goes on from where the other stands.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import RunInterruptedError, SetupError, StateCorruptError, StreamError
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent
from airflow_provider_nextstream.outbox.batches import batches
from airflow_provider_nextstream.outbox.consumers import Consumer, parse_statuses
from airflow_provider_nextstream.outbox.cursors import Cursor, Place, end_of
from airflow_provider_nextstream.outbox.idle import IdleRuns
from airflow_provider_nextstream.outbox.parking import ParkedEvents
from airflow_provider_nextstream.outbox.sinks.folder import FolderSink
from airflow_provider_nextstream.outbox.sinks.protocol import Refusals, Sink
from airflow_provider_nextstream.state.checkpoints import Checkpoints, read_each
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.status import load_statuses
from airflow_provider_nextstream.stores.protocol import ObjectStore

log = logging.getLogger(__name__)

# With a slow sink a batch ends early, so that a crash repeats little.
_SECONDS_BETWEEN_MOVES = 1.0


class RelayResult(msgspec.Struct):
    consumer: str
    delivered: int = 0
    parked: int = 0
    runs: int = 0  # and shards, that had events to deliver
    faults: list[str] = []  # what is held back until a person acts; relaying again will not help


class Relay:
    """Setting `stop` moves the cursor and raises RunInterruptedError."""

    def __init__(
        self,
        state: ObjectStore,
        consumer: str,
        sink: Sink,
        *,
        statuses: Iterable[str] | None = None,
        batch_size: int = 1000,
        park: bool = False,
        include_error_text: bool = True,
        stop: threading.Event | None = None,
    ) -> None:
        if batch_size < 1:
            raise SetupError("batch_size must be at least 1.")
        if isinstance(sink, FolderSink) and state.location.contains(sink.store.location):
            raise SetupError(f"The sink lies inside the state, {state.location}. Give it a folder of its own.")
        self._state, self._sink = state, sink
        self._consumer, self._parked = Consumer(state, consumer), ParkedEvents(state, consumer)
        self._statuses = parse_statuses(statuses)
        self._batch_size, self._call_size = batch_size, min(batch_size, sink.max_events)
        self._park, self._include_error_text = park, include_error_text
        self._stop = stop or threading.Event()

    def deliver(self, run_id: str | None = None) -> RelayResult:
        """Everything checkpointed so far, of one run and its shards or of all runs, the oldest run first."""
        result = RelayResult(self._consumer.name)
        if run_id is None:
            idle = IdleRuns(self._state, self._consumer.name, self._statuses)
            checkpoints = list(read_each(Checkpoints(self._state).at, idle.others(), result.faults))
        else:
            idle, checkpoints = None, load_statuses(self._state, run_id)[0].checkpoints
        self._consumer.register(self._statuses)
        if left := ", ".join(sorted(self._consumer.statuses - self._statuses)):
            log.warning("This relay leaves out %s events, which count in the lag of %r.", left, self._consumer.name)
        oldest_first = sorted(checkpoints, key=lambda it: it.attempts[0].started_at)
        for cursor in self._consumer.cursors(oldest_first, result.faults):
            result.runs += bool(cursor.lag(self._statuses))
            try:
                while cursor.lag(self._statuses) and not self._drain(cursor, result):
                    log.info("Another relay has moved the cursor of %r.", cursor.checkpoint.run.label)
            except StateCorruptError as error:  # one damaged run must not hold back the others
                result.faults.append(str(error))
            if idle:
                idle.note(cursor)
        if idle:
            idle.save()
        return result

    def deliver_parked(self, run_id: str | None = None) -> RelayResult:
        """Offer the parked events again. Those refused once more stay parked."""
        result = RelayResult(self._consumer.name)
        runs = set()
        wanted = (parked for parked in self._parked.all(run_id) if parked.event.status in self._statuses)
        for offered in batches(wanted, self._call_size):
            refusals = self._send([parked.event for parked in offered])
            for index, parked in enumerate(offered):
                runs.add(parked.run)
                if index in refusals:
                    self._parked.add(parked.run, parked.event, refusals[index])
                else:
                    self._parked.remove(parked)
            result.delivered += len(offered) - len(refusals)
            result.parked += len(refusals)
        result.runs = len(runs)
        if result.parked:
            result.faults.append(f"Parked events that were refused again, and stay parked: {result.parked:,}.")
        return result

    def _drain(self, cursor: Cursor, result: RelayResult) -> bool:
        """False if the cursor was moved by another meanwhile."""
        batch = _Batch(cursor, self._statuses)
        try:
            for offered in batches(self._undelivered(cursor), self._call_size):
                if batch.is_due(room=self._batch_size - len(offered)) and not batch.save():
                    return False
                if not self._offer(offered, batch, result):
                    return batch.save()
        except BaseException:
            with suppress(StreamError):
                batch.save()
            raise
        checkpoint = cursor.checkpoint
        return cursor.move({it: max(cursor.place(it), end_of(checkpoint, it)) for it in self._statuses})

    def _undelivered(self, cursor: Cursor) -> Iterator[tuple[int, JobTerminalEvent]]:
        """Each event with its segment's number."""
        places = {status: cursor.place(status) for status in self._statuses}
        after = min(place.segment for place in places.values())
        for segment in Ledger(self._state, cursor.checkpoint).segments(after, depth=8):
            for event in segment.events:
                if (place := places.get(event.status)) and event.source_offset > place.offset:
                    yield segment.number, event

    def _offer(self, offered: list[tuple[int, JobTerminalEvent]], batch: "_Batch", result: RelayResult) -> bool:
        """False if a refused event holds the rest of its run back."""
        refusals = self._send([event for _, event in offered])
        result.delivered += len(offered) - len(refusals)
        for index, (segment, event) in enumerate(offered):
            if index in refusals:
                refused = f"Event {event.event_id!r} (job {event.job_id!r}) was refused: {refusals[index].rstrip('.')}."
                if not self._park:
                    result.faults.append(f"{refused} The rest of its run waits. Mend the cause, or park the event.")
                    return False
                self._parked.add(batch.cursor.checkpoint.run, event, refusals[index])
                result.parked += 1
                log.warning("%s It is parked.", refused)
            batch.add(segment, event)
        return True

    def _send(self, events: list[JobTerminalEvent]) -> Refusals:
        if self._stop.is_set():
            raise RunInterruptedError("The relay was asked to stop. Run it again to go on.")
        if not self._include_error_text:
            events = [replace(event, error_message=None) for event in events]
        return self._sink.send(events)


class _Batch:
    """The events that have been dealt with since the cursor last moved."""

    def __init__(self, cursor: Cursor, statuses: frozenset[JobStatus]) -> None:
        self.cursor, self._statuses = cursor, statuses
        self._begin()

    def add(self, segment: int, event: JobTerminalEvent) -> None:
        self._segment, self._offset = segment, event.source_offset
        self._passed.append(event.status)

    def is_due(self, *, room: int) -> bool:
        return len(self._passed) > room or time.monotonic() > self._deadline

    def save(self) -> bool:
        counts, places = Counter(self._passed), {}
        for status in self._statuses:
            old = self.cursor.place(status)
            places[status] = max(old, Place(self._offset, self._segment - 1, old.events + counts[status]))
        self._begin()
        return not counts or self.cursor.move(places)

    def _begin(self) -> None:
        self._passed: list[JobStatus] = []
        self._segment = self._offset = 0
        self._deadline = time.monotonic() + _SECONDS_BETWEEN_MOVES
