"""The loop that keeps reading, lookups, rendering, uploads and barriers going at once.

Windows of jobs move through the steps on other threads, in any order. Every decision is taken on this one thread,
and outcomes are recorded strictly in source order.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

from airflow_provider_nextstream.model.errors import RunAbortedError, RunInterruptedError
from airflow_provider_nextstream.model.limits import MIB
from airflow_provider_nextstream.model.records import JobStatus
from airflow_provider_nextstream.model.source import SourceEntry
from airflow_provider_nextstream.model.summary import ProcessingSummary
from airflow_provider_nextstream.stream.barriers import Barriers
from airflow_provider_nextstream.stream.job import Job
from airflow_provider_nextstream.stream.ordering import Ordering
from airflow_provider_nextstream.stream.steps import JobSteps
from airflow_provider_nextstream.stream.tasks import Tasks

_WINDOWS_IN_FLIGHT = 12
_WINDOW_BYTES = 4 * MIB
_BYTES_IN_FLIGHT = 32 * MIB
_POLL_SECONDS = 0.1
# Airflow before 3.4 follows SIGTERM with SIGKILL after five seconds, and the checkpoint must fit in too.
_STOP_SECONDS = 2.0


class Pipeline:
    def __init__(
        self, steps: JobSteps, barriers: Barriers, tasks: Tasks, summary: ProcessingSummary, stop: threading.Event
    ) -> None:
        self.failure: Exception | None = None
        self._steps, self._barriers, self._tasks, self._summary, self._stop = steps, barriers, tasks, summary, stop
        self._config, self._recorder = steps.config, barriers.recorder
        self._ordering = Ordering()
        self._in_flight: deque[Job] = deque()
        self._bytes_in_flight = 0
        self._parked: list[Job] = []  # rendered, and waiting for a barrier
        self._admitted = self._last_uploading = 0
        self._reading = self._source_ended = False
        self._horizon = self._deadline = math.inf  # no job from the horizon on takes another step
        self._lock = threading.Lock()

    def run(self, entries: Iterator[SourceEntry]) -> None:
        """Until every entry is recorded; or, once `failure` is set, the finished prefix."""
        self._source_ended = False
        while True:
            self._record_settled()
            self._heed_stop()
            if self._is_over():
                return
            self._unpark()
            self._barriers.begin_if_due(urgent=bool(self._parked))
            reads_here = self._read_if_room(entries)
            self._tasks.poll(0 if reads_here else _POLL_SECONDS)

    def _is_over(self) -> bool:
        if self.failure is None:
            return self._source_ended and not self._reading and not self._in_flight
        recorded = self._admitted - len(self._in_flight)
        return recorded >= self._horizon or self._steps.clock.monotonic() > self._deadline

    def _heed_stop(self) -> None:
        if self._barriers.failure:
            self._halt(self._barriers.failure, 0)
        elif self._stop.is_set() and self._deadline == math.inf:
            self._deadline = self._steps.clock.monotonic() + _STOP_SECONDS
            error = RunInterruptedError("The run was asked to stop. Run it again with the same run id to resume.")
            self._halt(error, self._last_uploading)

    def _halt(self, error: Exception, horizon: float) -> None:
        with self._lock:
            self.failure = self.failure or error
            self._horizon = min(self._horizon, horizon)

    def _read_if_room(self, entries: Iterator[SourceEntry]) -> bool:
        """Says whether it read on this thread."""
        full = len(self._in_flight) >= _WINDOWS_IN_FLIGHT * self._config.window_size
        full = full or self._bytes_in_flight > _BYTES_IN_FLIGHT or self._barriers.backlogged
        if full or self._reading or self._source_ended or self.failure:
            return False
        self._reading = True
        window: list[Job] = []
        if self._steps.source.reads_in_background:
            self._tasks.submit_read(partial(self._read, entries), window, partial(self._admit, window))
            return False
        self._read(entries, window)
        self._admit(window)
        return True

    def _read(self, entries: Iterator[SourceEntry], window: list[Job]) -> None:
        size = 0
        try:
            for entry in entries:
                window.append(self._steps.prepare(entry))
                size += len(entry.data)
                if len(window) == self._config.window_size or size > _WINDOW_BYTES:
                    return
        except Exception as error:
            self._halt(error, self._admitted + len(window))
        self._source_ended = True

    def _admit(self, window: list[Job]) -> None:
        self._reading = False
        self._summary.source_read += len(window)
        self._summary.windows += bool(window)
        ready = []
        for job in window:
            job.sequence = self._admitted
            self._admitted += 1
            self._in_flight.append(job)
            self._bytes_in_flight += len(job.entry.data)
            if job.entry.reissue and not job.overwrite and not job.entry.error:
                job.status = JobStatus.SKIPPED  # its first outcome stands
            job.settled = job.status is not None
            if not job.settled and self._ordering.enter(job):
                ready.append(job)
        self._look_up(ready)

    def _look_up(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.mark = self._barriers.unwritten_mark(job.key)
        self._each(self._steps.look_up, jobs, self._render)

    def _render(self, jobs: list[Job]) -> None:
        self._summary.render_batch_calls += 1
        self._tasks.submit(self._render_guarded, [jobs], partial(self._rendered, jobs))

    def _render_guarded(self, jobs: list[Job]) -> None:
        try:
            self._steps.render(jobs)
        except Exception as error:
            self._halt(error, min(job.sequence for job in jobs))

    def _rendered(self, jobs: list[Job]) -> None:
        retries = [max(0, job.attempts - 1) for job in jobs]
        self._summary.render_retries += sum(retries)
        self._summary.render_batch_calls += max(retries)
        self._summary.render_seconds += sum(job.render_seconds for job in jobs)
        self._parked += jobs
        self._unpark()

    def _unpark(self) -> None:
        self._ordering.note_saved(self._barriers.saved_jobs)
        parked, self._parked = self._parked, []
        free: list[Job] = []
        for job in parked:
            (free if self._ordering.may_write(job) else self._parked).append(job)
        if free:
            self._last_uploading = max(self._last_uploading, max(job.sequence for job in free) + 1)
            self._each(self._steps.commit, free, None)

    def _each(self, step: Callable[[Job], None], jobs: list[Job], then: Callable[[list[Job]], None] | None) -> None:
        """Take every job through a step. `then` gets those that it did not settle."""

        def guarded(job: Job) -> None:
            if job.sequence < self._horizon:
                try:
                    step(job)
                except Exception as error:
                    self._halt(error, job.sequence)

        def done() -> None:
            self._settle([job for job in jobs if job.status])
            unsettled = [job for job in jobs if not job.status and job.sequence < self._horizon]
            if unsettled and then:
                then(unsettled)

        if jobs:
            self._tasks.submit(guarded, jobs, done)

    def _settle(self, jobs: list[Job]) -> None:
        released = []
        for job in jobs:
            job.settled = True
            self._barriers.remember(job)
            released += self._ordering.leave(job)
        size = self._config.window_size
        for start in range(0, len(released), size):
            self._look_up(released[start : start + size])

    def _record_settled(self) -> None:
        limit = self._config.abort_after_failures
        while self._in_flight and self._in_flight[0].settled and self._in_flight[0].sequence < self._horizon:
            job = self._in_flight.popleft()
            self._bytes_in_flight -= len(job.entry.data)
            try:
                self._recorder.record(job)
            except Exception as error:
                # A hook that raised may have left its state half changed, and that must not be saved.
                self._barriers.abandon(error)
                self._halt(error, 0)
                return
            if limit and self._recorder.failures_in_a_row >= limit and job.error:
                message = f"{limit} documents in a row failed, the last with {job.error.code}: {job.error.message}"
                self._halt(RunAbortedError(f"{message} Mend the cause, then run again."), 0)
            self._barriers.begin_if_due(urgent=False)
