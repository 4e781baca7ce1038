"""A run's checkpoints, as the figures and rows that the pages show."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from airflow_provider_nextstream.model.checkpoint import HEARTBEAT_SECONDS, Attempt, RunCheckpoint, RunState
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.plugin.chart import Chart, chart_of
from airflow_provider_nextstream.plugin.throughput import Throughput, final_offsets
from airflow_provider_nextstream.state.status import RunStatus


class AttemptRow(NamedTuple):
    shard: Shard | None
    attempt: Attempt
    reached: int
    state: str


class ShardRow(NamedTuple):
    number: int
    checkpoint: RunCheckpoint | None
    state: str


@dataclass
class Overview:
    status: RunStatus
    now: datetime

    @cached_property
    def state(self) -> str:
        return self.status.state(self.now)

    @cached_property
    def throughput(self) -> Throughput:
        return Throughput(self.status.current)

    @property
    def fraction(self) -> float:
        return 1.0 if self.status.complete else self.status.fraction

    @property
    def handled(self) -> int:
        return sum(checkpoint.committed_offset for checkpoint in self.status.current)

    @cached_property
    def per_second(self) -> float:
        """Lately while it runs; afterwards, on average."""
        throughput = self.throughput
        return throughput.recent_rate() if self.state == "running" else throughput.rate(0, throughput.seconds)

    @property
    def silence(self) -> float | None:
        """Seconds since the last checkpoint, if the run seems to be at work and one is overdue."""
        seconds = (self.now - self.status.updated_at).total_seconds()
        return seconds if self.state == "running" and seconds > 1.5 * HEARTBEAT_SECONDS else None

    @property
    def seconds_left(self) -> float | None:
        if self.state != "running" or self.silence or not self.per_second or not 0 < self.fraction < 1:
            return None
        return self.handled * (1 - self.fraction) / self.fraction / self.per_second

    @cached_property
    def chart(self) -> Chart | None:
        return chart_of(self.throughput)

    @cached_property
    def attempts(self) -> list[AttemptRow]:
        """Newest first."""
        rows = [
            AttemptRow(checkpoint.shard, attempt, reached, self._state_of(checkpoint, attempt))
            for checkpoint in self.status.checkpoints
            for attempt, reached in zip(checkpoint.attempts, final_offsets(checkpoint), strict=False)
        ]
        return sorted(rows, key=lambda row: row.attempt.started_at, reverse=True)

    @cached_property
    def shards(self) -> list[ShardRow]:
        rows = [ShardRow(number, None, "not started") for number in self.status.missing_shards]
        stale = set(self.status.stale_shards)
        for checkpoint in self.status.current:
            if checkpoint.shard:
                number = checkpoint.shard.index
                state = self._state_of(checkpoint, checkpoint.attempts[-1])
                rows.append(ShardRow(number, checkpoint, "stale" if state == "finished" and number in stale else state))
        return sorted(rows, key=lambda row: row.number)

    def _state_of(self, checkpoint: RunCheckpoint, attempt: Attempt) -> str:
        """An attempt that was killed, or taken over, never says so: it only falls silent."""
        at_work = attempt.epoch == checkpoint.epoch and checkpoint.is_live(self.now)
        return "cut off" if attempt.state is RunState.RUNNING and not at_work else attempt.state.value
