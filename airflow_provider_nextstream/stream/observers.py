"""Telling the summary, the emitter and the probe about each checkpoint."""

import logging
from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import TypeVar

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.clock import Clock
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent
from airflow_provider_nextstream.model.summary import ProcessingSummary, Progress
from airflow_provider_nextstream.state.ledger import events_among

T = TypeVar("T")
Emitter = Callable[[JobTerminalEvent], object]
Probe = Callable[[Progress], object]

log = logging.getLogger(__name__)


class Observers:
    def __init__(self, start: RunCheckpoint, clock: Clock, emitter: Emitter | None, probe: Probe | None) -> None:
        self.summary = ProcessingSummary(run_id=start.run.label, fast_forwarded_by_checkpoint=start.committed_offset)
        self._clock, self._emitter, self._probe = clock, emitter, probe
        self._began = clock.monotonic()
        self._first_fraction: float | None = None

    def checkpoint_saved(self, checkpoint: RunCheckpoint, rows: list[JobTerminalEvent]) -> None:
        summary, counts = self.summary, Counter(row.status for row in rows)
        summary.commit_receipts += counts[JobStatus.COMMITTED]
        summary.skipped_by_idempotency += counts[JobStatus.SKIPPED]
        summary.dead_lettered += counts[JobStatus.DEAD_LETTERED]
        summary.checkpoint_saves += 1
        summary.final_committed_offset, summary.totals = checkpoint.committed_offset, checkpoint.totals
        summary.seconds = self._clock.monotonic() - self._began
        if self._emitter:
            for event in events_among(rows, checkpoint.attempts[-1].emits_skipped):
                _tell(self._emitter, event)
        if self._probe:
            _tell(self._probe, self._progress(checkpoint.position.fraction))

    def _progress(self, fraction: float) -> Progress:
        summary = self.summary
        if self._first_fraction is None or fraction < self._first_fraction:
            self._first_fraction = fraction
        advance = fraction - self._first_fraction
        handled = summary.final_committed_offset - summary.fast_forwarded_by_checkpoint
        return Progress(
            summary=copy(summary),
            fraction=fraction,
            per_second=handled / summary.seconds if summary.seconds else 0.0,
            seconds_left=summary.seconds * (1 - fraction) / advance if advance else None,
        )


def _tell(observer: Callable[[T], object], news: T) -> None:
    try:
        observer(news)
    except Exception as error:
        # The ledger holds every event, so an observer's fault must not cost the run.
        log.warning("An observer raised %s. The run goes on.", type(error).__name__)
