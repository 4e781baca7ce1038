"""How fast a run went, over all its attempts and shards."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint

Point = tuple[float, int]  # Unix time, and the committed offset then


class Throughput:
    """Time is counted only while some attempt worked, so that a week's pause does not flatten the rest."""

    def __init__(self, checkpoints: Sequence[RunCheckpoint]) -> None:
        self._curves = [curve for checkpoint in checkpoints for curve in _attempt_curves(checkpoint)]
        self._stretches = _merged([(curve[0][0], curve[-1][0]) for curve in self._curves])
        self.seconds = sum(end - start for start, end in self._stretches)

    def rate(self, start: float, end: float) -> float:
        """Documents a second between two points of working time."""
        return (self._done_by(end) - self._done_by(start)) / (end - start) if end > start else 0.0

    def recent_rate(self, seconds: float = 30) -> float:
        """Since the last pause at most: an earlier attempt says little about this one."""
        pauses = self.pauses()
        return self.rate(max(self.seconds - seconds, pauses[-1] if pauses else 0), self.seconds)

    def pauses(self) -> list[float]:
        """The points of working time at which the run stood still."""
        pauses, worked = [], 0.0
        for start, end in self._stretches[:-1]:
            worked += end - start
            pauses.append(worked)
        return pauses

    def moment(self, worked: float) -> datetime:
        return datetime.fromtimestamp(self._unix_time(worked), UTC)

    def _unix_time(self, worked: float) -> float:
        end = 0.0
        for start, end in self._stretches:
            if worked <= end - start:
                return start + worked
            worked -= end - start
        return end

    def _done_by(self, worked: float) -> float:
        moment = self._unix_time(worked)
        return sum(_offset_at(curve, moment) - curve[0][1] for curve in self._curves)


def final_offsets(checkpoint: RunCheckpoint) -> list[int]:
    """How far each attempt got, which is where the next one resumed."""
    return [attempt.resumed_from for attempt in checkpoint.attempts[1:]] + [checkpoint.committed_offset]


def _attempt_curves(checkpoint: RunCheckpoint) -> list[list[Point]]:
    curves = []
    for attempt, reached in zip(checkpoint.attempts, final_offsets(checkpoint), strict=False):
        start, end = attempt.started_at.timestamp(), attempt.updated_at.timestamp()
        if end > start and reached > attempt.resumed_from:
            between = [
                (moment, offset)
                for moment, offset in checkpoint.pace
                if start < moment < end and attempt.resumed_from <= offset <= reached
            ]
            curves.append([(start, attempt.resumed_from), *between, (end, reached)])
    return curves


def _offset_at(curve: list[Point], moment: float) -> float:
    after = bisect_right(curve, moment, key=lambda point: point[0])
    if after == 0:
        return curve[0][1]
    if after == len(curve):
        return curve[-1][1]
    (start, low), (end, high) = curve[after - 1], curve[after]
    return low + (high - low) * (moment - start) / (end - start)


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
