"""Deleting the ledgers and dead letters of old runs.

The checkpoint and the marks stay, so nothing is published twice and offsets never start again under a cursor.
"""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.codec import Record, to_gzipped_json
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.outbox.consumers import Consumer, known_consumers
from airflow_provider_nextstream.outbox.owed_marks import settle_marks
from airflow_provider_nextstream.outbox.takeover import as_the_run_writes, last_active, taken_over
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.status import RunStatus, documents_by_part, load_statuses
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectInfo, ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stores.writing import put


class Pruning(Record, frozen=True):
    run_id: str
    objects: int = 0
    bytes: int = 0
    kept_because: str | None = None


def prune(
    state: ObjectStore,
    older_than: timedelta,
    *,
    run_id: str | None = None,
    delete: bool = False,
    opener: StoreOpener | None = None,
) -> list[Pruning]:
    """What becomes of each old run that has a ledger left. Without `delete`, nothing is changed."""
    if older_than < timedelta():
        raise SetupError("The age of the runs to prune cannot be negative.")
    now = datetime.now(UTC)
    consumers = known_consumers(state)
    statuses = load_statuses(state, run_id)
    old = [status for status in statuses if now - max(map(last_active, status.checkpoints)) >= older_than]

    def plan(status: RunStatus) -> tuple[RunStatus, list[ObjectInfo], str | None]:
        segments = [info for checkpoint in status.checkpoints for info in _segments(state, checkpoint)]
        return status, segments, _reason_to_keep(status, consumers) if segments else None

    outcomes = []
    for status, segments, reason in read_ahead(plan, old):
        if reason:
            outcomes.append(Pruning(status.run_id, kept_because=reason))
        elif segments:
            if delete:
                for checkpoint in status.checkpoints:
                    _let_go(as_the_run_writes(state, checkpoint, opener), checkpoint)
                list(read_ahead(state.delete, (info.key for info in segments)))
            outcomes.append(Pruning(status.run_id, len(segments), sum(info.size for info in segments)))
    return outcomes


def _reason_to_keep(status: RunStatus, consumers: list[Consumer]) -> str | None:
    if all(it.pruned_through == it.last_segment for it in status.checkpoints):
        return None  # an earlier prune was cut short
    if not status.complete or any(it.is_live(datetime.now(UTC)) for it in status.checkpoints):
        return "it is not finished"
    if status.totals.open_dead_letters:
        return "it has open dead letters"
    if behind := [repr(it.name) for it in consumers if it.lag_of(status.checkpoints).events]:
        return f"it has events that are not yet delivered to {', '.join(behind)}"
    return None


def _segments(state: ObjectStore, checkpoint: RunCheckpoint) -> list[ObjectInfo]:
    """With those that fenced attempts left behind, but none of an attempt that has begun since."""
    last = layout.segment_name(checkpoint.epoch, checkpoint.last_segment)
    prefixes = (layout.ledger_prefix(checkpoint.run), layout.dead_letter_prefix(checkpoint.run))
    return [info for prefix in prefixes for info in state.list(prefix) if info.key.removeprefix(prefix) <= last]


def _let_go(state: ObjectStore, checkpoint: RunCheckpoint) -> None:
    """The checkpoint stops speaking of the segments before any is deleted."""
    if checkpoint.pruned_through < checkpoint.last_segment:
        with taken_over(state, checkpoint, "prune") as journal:
            settle_marks(state, journal)
            counts = to_gzipped_json(dict(documents_by_part(state, checkpoint, Checkpoints(state).plan(checkpoint))))
            key = layout.pruned_counts_key(checkpoint.run, checkpoint.last_segment)
            put(state, key, counts, replaces=lambda held: True, content_type="application/gzip")
            # An earlier number of shards may have left dead letters, which the present shards have made moot.
            totals = replace(checkpoint.totals, open_dead_letters=0)
            journal.save(
                pruned_through=checkpoint.last_segment, pruned_totals=totals, dead_letter_segments=0, totals=totals
            )
