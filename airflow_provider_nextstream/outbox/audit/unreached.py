"""The source lines that have no outcome yet: what running the run again would read."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.outbox.report import Finding, Kind
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters, missing_files
from airflow_provider_nextstream.state.status import RunStatus
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore


def lines_not_reached(
    state: ObjectStore, status: RunStatus, settings: RunSettings, opener: StoreOpener
) -> Iterator[tuple[Finding, int]]:
    """One finding for each file and shard, with its number of lines. A finished file is not read."""
    checkpoints = Checkpoints(state)
    for checkpoint in status.current:
        own = checkpoints.settings(checkpoint) or replace(settings, shard=checkpoint.shard)
        missing = missing_files(DeadLetters(state, checkpoint).all())
        yield from _after(own, opener, checkpoints.plan(checkpoint), checkpoint.position, missing)
    for index in status.missing_shards:
        never_ran = replace(settings, shard=Shard(index, status.shard_count or 1))
        yield from _after(never_ran, opener, SourcePlan(), SourcePosition(), set())


def _after(
    settings: RunSettings, opener: StoreOpener, pinned: SourcePlan, position: SourcePosition, missing: set[str]
) -> Iterator[tuple[Finding, int]]:
    source = open_source(settings, opener)
    has_files = bool(source.listing.files)
    try:
        plan = source.pin(pinned, missing=missing, reissue=False).plan
        # The files after one that is back are read again for their overwrites, but their lines have outcomes.
        parts = (replace(it, replaced=True) if it.reissue else it for it in plan.parts[len(pinned.parts) :])
        plan = replace(plan, parts=(*plan.parts[: len(pinned.parts)], *parts))
        yield from _by_file(source.entries(plan, position), pinned, settings.run.label)
    except SetupError as error:
        if not has_files:  # it has been archived
            raise
        # There is more to read, though its lines cannot be counted.
        yield Finding(kind=Kind.NOT_REACHED, run_id=settings.run.label, detail=str(error)), 1


def _by_file(entries: Iterator[SourceEntry], pinned: SourcePlan, run: str) -> Iterator[tuple[Finding, int]]:
    firsts: dict[str | None, SourceEntry] = {}
    counts: Counter[str | None] = Counter()
    for entry in entries:
        if entry.file not in firsts:
            firsts[entry.file] = replace(entry, data=b"")
        counts[entry.file] += 1
    for file, count in counts.items():
        first = firsts[file]
        why = "" if first.position.part < len(pinned.parts) or not pinned.parts else " It is new, changed or back."
        detail = f"{file}: {count:,} without an outcome, from line {first.line}.{why}"
        yield Finding(kind=Kind.NOT_REACHED, run_id=run, detail=detail), count
