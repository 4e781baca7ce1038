"""A run seen whole, over its shards."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint, RunState, RunTotals
from airflow_provider_nextstream.model.codec import from_gzipped_json
from airflow_provider_nextstream.model.errors import ErrorCode, SetupError
from airflow_provider_nextstream.model.source import SourcePlan
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.state.checkpoints import Checkpoints, read_required
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.stores.protocol import ObjectStore


@dataclass(frozen=True)
class RunStatus:
    run_id: str
    checkpoints: list[RunCheckpoint]  # with those left by an earlier number of shards, whose events still count

    @property
    def shard_count(self) -> int | None:
        """As the latest attempt at the run had it."""
        return max(self.checkpoints, key=lambda it: it.last_started).shard_count

    @property
    def current(self) -> list[RunCheckpoint]:
        """The run's one checkpoint, or one for each shard that has started."""
        count = self.shard_count
        return [it for it in self.checkpoints if it.shard_count == count]

    @property
    def missing_shards(self) -> list[int]:
        started = {it.shard.index for it in self.current if it.shard}
        return [index for index in range(self.shard_count or 0) if index not in started]

    @property
    def stale_shards(self) -> list[int]:
        """Those that listed other source files than the shard that looked last, or before another count took over."""
        newest = max(self.current, key=lambda it: it.last_started).source_digest
        fresh = {it.shard for it in last_round(self.checkpoints) if it.source_digest == newest}
        return [it.shard.index for it in self.current if it.shard and it.shard not in fresh]

    @property
    def complete(self) -> bool:
        finished = all(it.state is RunState.FINISHED for it in self.current)
        return finished and not self.missing_shards and not self.stale_shards

    @property
    def totals(self) -> RunTotals:
        each = [it.totals for it in self.current]
        return RunTotals(**{name: sum(getattr(it, name) for it in each) for name in RunTotals.__struct_fields__})

    @property
    def fraction(self) -> float:
        return sum(it.position.fraction for it in self.current) / (self.shard_count or 1)

    @property
    def updated_at(self) -> datetime:
        return max(it.updated_at for it in self.checkpoints)

    def state(self, now: datetime) -> str:
        """finished, running, or else unfinished: stopped, killed, or short of a shard."""
        if self.complete:
            return "finished"
        return "running" if any(it.is_live(now) for it in self.current) else "unfinished"


def last_round(checkpoints: list[RunCheckpoint]) -> list[RunCheckpoint]:
    """Those that have pinned the source since the number of shards last changed, the latest first."""
    ordered = sorted(checkpoints, key=lambda it: (bool(it.plan_epoch), it.last_pinned), reverse=True)
    return list(takewhile(lambda it: it.shard_count == ordered[0].shard_count, ordered))


def load_statuses(store: ObjectStore, run_id: str | None = None, damage: list[str] | None = None) -> list[RunStatus]:
    """One run, or all of them with the most recently active last. A named run must exist, and be whole.

    Among all runs, damaged checkpoints are named in `damage`, if that is given, and left out.
    """
    by_run: defaultdict[str, list[RunCheckpoint]] = defaultdict(list)
    for checkpoint in Checkpoints(store).all(run_id, damage if run_id is None else None):
        by_run[checkpoint.run_id].append(checkpoint)
    if run_id is not None and not by_run:
        raise SetupError(f"There is no run {run_id!r} in {store.location}. 'nextstream status' lists the runs.")
    return sorted((RunStatus(*item) for item in by_run.items()), key=lambda status: status.updated_at)


def count_documents(store: ObjectStore, checkpoint: RunCheckpoint) -> int:
    """How many documents the source held, not counting files that were replaced or removed since."""
    plan = Checkpoints(store).plan(checkpoint)
    if not any(part.replaced or part.gone for part in plan.parts):
        return checkpoint.totals.documents
    held = {rank for rank, it in zip(plan.ranks(), plan.parts, strict=True) if not (it.replaced or it.gone)}
    return sum(count for part, count in documents_by_part(store, checkpoint, plan).items() if part in held)


def documents_by_part(store: ObjectStore, checkpoint: RunCheckpoint, plan: SourcePlan) -> Counter[int]:
    """For each part of the pinned source. A prune stores these counts before it deletes the rows."""
    counts: Counter[int] = Counter()
    if checkpoint.pruned_through:
        key = layout.pruned_counts_key(checkpoint.run, checkpoint.pruned_through)
        counts.update(from_gzipped_json(read_required(store, key), dict[int, int], f"{store.location}{key}"))
    ranks = plan.ranks()
    for row in Ledger(store, checkpoint).rows():
        part = row.source_position[0]
        if row.error_code == ErrorCode.SOURCE_MISSING:  # once it is back, the file is read again from its start
            del counts[ranks[part]]
        elif not row.repeat:
            counts[part] += 1
    return counts
