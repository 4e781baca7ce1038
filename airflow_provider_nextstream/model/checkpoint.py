"""The checkpoint: the one object whose replacement makes a run's progress real."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.run_ref import RunRef, Shard
from airflow_provider_nextstream.model.source import SourcePosition

SCHEMA_VERSION = "1.0"
HEARTBEAT_SECONDS = 15
_SILENCE_OF_THE_DEAD = timedelta(seconds=4 * HEARTBEAT_SECONDS)


class RunState(StrEnum):
    RUNNING = "running"  # or killed, which leaves no word
    STOPPED = "stopped"
    FINISHED = "finished"


class RunTotals(Record, frozen=True, kw_only=True):
    """Counts over all attempts."""

    committed: int = 0
    skipped: int = 0
    dead_lettered: int = 0
    open_dead_letters: int = 0
    documents: int = 0  # rows that are the first about their line
    events: int = 0


class Attempt(Record, frozen=True, kw_only=True):
    epoch: int
    token: str
    purpose: str  # run, redrive, dismiss, repair or prune
    started_at: datetime
    updated_at: datetime
    state: RunState = RunState.RUNNING
    resumed_from: int  # the committed offset at its start
    last_segment: int  # segments are numbered through the run; this epoch's later ones do not exist
    has_settings: bool = False  # it came as far as to store them
    has_documents: bool = False  # it committed or skipped a line
    emits_skipped: bool = False
    dedupe_scope: str = ""


class RunCheckpoint(Record, frozen=True, kw_only=True):
    schema_version: str = SCHEMA_VERSION
    run_id: str
    shard: Shard | None = None
    committed_offset: int = 0
    keyed_state: dict[str, Any] = {}
    updated_at: datetime
    revision: int = 0  # an ETag follows content alone, so no two bodies may be equal
    state: RunState = RunState.RUNNING
    totals: RunTotals = RunTotals()
    attempts: tuple[Attempt, ...] = ()
    position: SourcePosition = SourcePosition()
    plan_epoch: int = 0  # the attempt that pinned the source as it now stands
    settings_epoch: int = 0  # the last attempt that recorded its settings
    source_digest: str = ""  # of the files last listed; shards that saw the same source agree on it
    edition: str = ""  # a digest of the templates, row patterns and branding last used
    has_overwrites: bool = False
    marks_through: int = 0  # the last segment whose marks are all written
    pruned_through: int = 0  # the last segment that has been deleted
    pruned_totals: RunTotals = RunTotals()  # as they stood at that segment
    dead_letter_segments: int = 0
    pace: tuple[tuple[float, int], ...] = ()  # thinned (Unix time, committed offset) pairs

    @property
    def run(self) -> RunRef:
        return RunRef(self.run_id, self.shard)

    @property
    def epoch(self) -> int:
        return self.attempts[-1].epoch if self.attempts else 0

    @property
    def last_segment(self) -> int:
        return self.attempts[-1].last_segment if self.attempts else 0

    @property
    def last_started(self) -> datetime:
        """When the source was last read, as a redrive, a repair or a prune does not."""
        runs = [attempt for attempt in self.attempts if attempt.purpose == "run"]
        return (runs or self.attempts)[-1].started_at

    @property
    def last_pinned(self) -> datetime:
        """When the attempt began that last pinned the source, as one that died or was refused first did not."""
        return self.attempts[max(self.settings_epoch - 1, 0)].started_at

    @property
    def shard_count(self) -> int | None:
        return self.shard.count if self.shard else None

    def writer_of(self, segment: int) -> Attempt:
        return next(attempt for attempt in self.attempts if segment <= attempt.last_segment)

    def is_live(self, now: datetime) -> bool:
        """Whether an attempt seems to be at work. A hint for people: safety rests on the fence."""
        return self.state is RunState.RUNNING and now - self.updated_at < _SILENCE_OF_THE_DEAD
