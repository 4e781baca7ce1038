"""A run's progress and summary in words, the same in a task's log and on a terminal."""

import time
from collections.abc import Callable
from datetime import timedelta

from airflow_provider_nextstream.model.checkpoint import RunTotals
from airflow_provider_nextstream.model.summary import ProcessingSummary, Progress


class ProgressLog:
    """A probe that writes a line every few seconds."""

    def __init__(self, write: Callable[[str], object], every_seconds: float = 5.0) -> None:
        self._write, self._every = write, every_seconds
        self._last = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if time.monotonic() - self._last >= self._every:
            self._last = time.monotonic()
            self._write(f"{progress.fraction:.0%}: {progress_words(progress)}")


def progress_words(progress: Progress) -> str:
    words = f"{_counts(progress.summary.totals)}; {progress.per_second:,.0f} a second"
    if progress.seconds_left is None:
        return words
    return f"{words}, {timedelta(seconds=round(progress.seconds_left))} left"


def summary_lines(summary: ProcessingSummary) -> list[str]:
    lines = [f"Run {summary.run_id!r}: {_counts(summary.totals)}."]
    resumed = summary.fast_forwarded_by_checkpoint
    beginning = f"resumed after offset {resumed:,} and took" if resumed else "took"
    lines.append(
        f"This attempt {beginning} {summary.seconds:,.1f} s: {summary.commit_receipts:,} committed, "
        f"{summary.skipped_by_idempotency:,} skipped, {summary.dead_lettered:,} dead-lettered."
    )
    return lines


def _counts(totals: RunTotals) -> str:
    letters = f"{totals.open_dead_letters:,} open dead letter{'' if totals.open_dead_letters == 1 else 's'}"
    return f"{totals.committed:,} committed, {totals.skipped:,} skipped, {letters}"
