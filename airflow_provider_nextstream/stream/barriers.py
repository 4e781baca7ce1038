"""Making recorded outcomes durable while the pipeline goes on: segment, checkpoint, marks, observers."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from airflow_provider_nextstream.model.checkpoint import HEARTBEAT_SECONDS, RunCheckpoint
from airflow_provider_nextstream.model.clock import Clock
from airflow_provider_nextstream.model.limits import MIB
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent, LedgerPlace, Mark
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.marks import Marks, marks_of
from airflow_provider_nextstream.stream.job import Job
from airflow_provider_nextstream.stream.recorder import Recorder, Unsaved
from airflow_provider_nextstream.stream.tasks import Tasks

_SECONDS_BETWEEN = 2.0
_MAX_LINE_BYTES = 16 * MIB
_MIN_BACKLOG = 1000


@dataclass(eq=False)
class _OwedMarks:
    segment: int
    marks: list[Mark]
    failed: bool = False
    written: bool = False


class Barriers:
    """One barrier at a time. Marks follow their checkpoint, so a mark never speaks of a commit that has no event."""

    def __init__(
        self,
        journal: RunJournal,
        recorder: Recorder,
        marks: Marks,
        tasks: Tasks,
        clock: Clock,
        interval_jobs: int,
        observe: Callable[[RunCheckpoint, list[JobTerminalEvent]], None],
    ) -> None:
        self.recorder = recorder
        self.saved_jobs = 0
        self.failure: Exception | None = None
        self._journal, self._marks, self._tasks, self._clock = journal, marks, tasks, clock
        self._interval, self._observe = interval_jobs, observe
        self._saving = self._broken = False
        self._last_began = clock.monotonic()
        self._owed: deque[_OwedMarks] = deque()
        self._marks_in_flight = 0
        self._marks_through = journal.checkpoint.marks_through
        self._unwritten: dict[str, Mark] = {}

    @property
    def backlogged(self) -> bool:
        unsaved = self.recorder.unsaved
        too_many = unsaved.jobs + self._marks_in_flight > max(_MIN_BACKLOG, 4 * self._interval)
        return too_many or unsaved.line_bytes > _MAX_LINE_BYTES

    def remember(self, job: Job) -> None:
        """Stand in for a committed job's mark until it is written."""
        if job.status is JobStatus.COMMITTED and job.receipt:
            self._unwritten[job.key] = Mark(idempotency_key=job.key, fingerprint=job.fingerprint, receipt=job.receipt)

    def unwritten_mark(self, key: str) -> Mark | None:
        return self._unwritten.get(key)

    def begin_if_due(self, *, urgent: bool) -> None:
        unsaved, waited = self.recorder.unsaved, self._clock.monotonic() - self._last_began
        full = unsaved.jobs >= self._interval or unsaved.line_bytes > _MAX_LINE_BYTES
        if full or (unsaved.jobs and (urgent or waited >= _SECONDS_BETWEEN)) or waited >= HEARTBEAT_SECONDS:
            self._begin()

    def flush(self, **changes: object) -> None:
        """Save what is recorded and write its marks; then save `changes`, with the news that the marks are written."""
        self._wait()
        if self.recorder.unsaved.jobs:
            self._begin()
            self._wait()
        if changes:
            self.recorder.unsaved.changes.update(changes)
            self._begin()
            self._wait()

    def abandon(self, error: Exception) -> None:
        """Save nothing more."""
        self.failure, self._broken = self.failure or error, True

    def _wait(self) -> None:
        while self._saving or self._marks_in_flight:
            self._tasks.poll(1.0)

    def _begin(self) -> None:
        if self._saving or self._broken:
            return
        self._saving, self._last_began = True, self._clock.monotonic()
        unsaved = self.recorder.take()
        unsaved.changes["marks_through"] = self._marks_through
        before = self._journal.checkpoint
        self._tasks.submit(self._save, [unsaved], partial(self._saved, unsaved, before))

    def _save(self, unsaved: Unsaved) -> None:
        try:
            self._journal.save(unsaved.rows, unsaved.opened, unsaved.resolved, **unsaved.changes)
        except Exception as error:
            self.abandon(error)

    def _saved(self, unsaved: Unsaved, before: RunCheckpoint) -> None:
        self._saving = False
        checkpoint = self._journal.checkpoint
        if checkpoint is before:
            return
        self.saved_jobs += unsaved.jobs
        place = LedgerPlace(checkpoint.run, checkpoint.last_segment)
        owed = _OwedMarks(place.segment, marks_of(unsaved.rows, place))
        self._owed.append(owed)
        self._marks_in_flight += len(owed.marks) + 1
        self._tasks.submit(partial(self._write_mark, owed), owed.marks, partial(self._marked, owed))
        self._observe(checkpoint, unsaved.rows)

    def _write_mark(self, owed: _OwedMarks, mark: Mark) -> None:
        if self.failure:  # the next attempt writes what is owed
            owed.failed = True
            return
        try:
            self._marks.write(mark)
        except Exception as error:
            owed.failed, self.failure = True, self.failure or error

    def _marked(self, owed: _OwedMarks) -> None:
        self._marks_in_flight -= len(owed.marks) + 1
        if owed.failed:
            return
        owed.written = True
        while self._owed and self._owed[0].written:
            done = self._owed.popleft()
            self._marks_through = done.segment
            for mark in done.marks:
                stand_in = self._unwritten.get(mark.idempotency_key)
                if stand_in and stand_in.receipt == mark.receipt:
                    del self._unwritten[mark.idempotency_key]
