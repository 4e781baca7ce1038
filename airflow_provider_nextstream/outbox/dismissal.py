"""Closing dead letters without publishing them, with the reason on record."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.limits import MAX_LABEL_LENGTH
from airflow_provider_nextstream.model.records import DeadLetterRecord, Resolution
from airflow_provider_nextstream.outbox.takeover import as_the_run_writes, refuse_if_live, taken_over
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.status import load_statuses
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore


def dismiss(
    state: ObjectStore,
    run_id: str,
    reason: str,
    *,
    offsets: Collection[int] = (),
    job_ids: Collection[str] = (),
    code: str | None = None,
    shard: int | None = None,
    everything: bool = False,
    take_over: bool = False,
    opener: StoreOpener | None = None,
) -> list[DeadLetterRecord]:
    """Dismiss the open dead letters that meet every condition given. If one that is named is not there, none is."""
    if not reason.strip() or len(reason) > MAX_LABEL_LENGTH or not reason.isprintable():
        raise SetupError(f"Give the reason for dismissing, in one line of at most {MAX_LABEL_LENGTH} characters.")
    if everything == bool(offsets or job_ids or code):
        raise SetupError("Say which dead letters to dismiss: either by offset, job id or code, or all of them.")
    offsets, job_ids = set(offsets), {job_ids} if isinstance(job_ids, str) else set(job_ids)

    def is_meant(record: DeadLetterRecord) -> bool:
        named = (not offsets or record.source_offset in offsets) and (not job_ids or record.job_id in job_ids)
        return named and (not code or record.last_error_code == code)

    [status] = load_statuses(state, run_id)
    checkpoints = [it for it in status.current if shard is None or (it.shard and it.shard.index == shard)]
    found = [(it, records) for it in checkpoints if (records := list(filter(is_meant, DeadLetters(state, it).all())))]
    _check_choice([record for _, records in found for record in records], offsets, job_ids)
    if not take_over:
        refuse_if_live(checkpoint for checkpoint, _ in found)

    dismissed: list[DeadLetterRecord] = []
    for checkpoint, records in found:
        now = datetime.now(UTC)
        resolutions = [
            Resolution(source_offset=it.source_offset, kind="dismissed", reason=reason, resolved_at=now)
            for it in records
        ]
        with taken_over(as_the_run_writes(state, checkpoint, opener), checkpoint, "dismiss") as journal:
            journal.save(resolved=resolutions)
        dismissed += (replace(record, resolution=it) for record, it in zip(records, resolutions, strict=True))
    return dismissed


def _check_choice(records: list[DeadLetterRecord], offsets: set[int], job_ids: set[str]) -> None:
    by_offset = Counter(record.source_offset for record in records)
    absent = [*sorted(offsets - set(by_offset)), *sorted(job_ids - {record.job_id for record in records})]
    if absent or not records:
        what = ", ".join(map(repr, absent)) or "that"
        raise SetupError(f"No open dead letter matches {what}. 'nextstream dead-letters' lists them.")
    if shared := [offset for offset in sorted(offsets) if by_offset[offset] > 1]:
        raise SetupError(f"Several shards have a dead letter at offset {shared[0]}. Name the shard too.")
