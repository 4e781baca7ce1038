"""What became of a document: receipts, events, dead letters and marks."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.run_ref import RunRef


class JobStatus(StrEnum):
    COMMITTED = "committed"
    SKIPPED = "skipped"
    DEAD_LETTERED = "dead_lettered"


class CommitReceipt(Record, frozen=True, kw_only=True):
    job_id: str
    target: str  # the object's full URI, or its absolute path
    sha256: str
    bytes_written: int  # the object's size, whether this commit wrote it or found it
    idempotent_reuse: bool
    committed_at: datetime
    etag: str
    publication_id: str
    templates: str | None = None  # the digest of the templates that made the object


class JobTerminalEvent(Record, frozen=True, kw_only=True):
    """The outcome of one source offset: a ledger row, and the event that consumers receive."""

    event_id: str
    run_id: str
    source_offset: int
    job_id: str
    idempotency_key: str
    status: JobStatus
    receipt: CommitReceipt | None = None  # of a skipped job, the earlier commit's
    publication_id: str | None = None  # of a committed job only
    error_code: str | None = None
    error_message: str | None = None
    attempts: int = 0  # times rendered
    occurred_at: datetime
    metadata: dict[str, Any] = {}
    source_file: str | None = None
    source_line: int | None = None
    source_position: tuple[int, int] = (0, 0)  # which part of the run's pinned source, and which record of that
    target: str | None = None
    fingerprint: str | None = None
    repeat: bool = False  # the line already has an earlier row: it was redriven, reissued or repaired
    supersedes: tuple[int, ...] = ()  # offsets of the dead letters that this row closes


def event_id(run_id: str, source_offset: int, idempotency_key: str, status: JobStatus) -> str:
    return f"{run_id}:{source_offset}:{idempotency_key}:{status}"


class Resolution(Record, frozen=True, kw_only=True):
    """Why a dead letter is no longer open."""

    source_offset: int
    kind: str  # redriven, superseded or dismissed
    reason: str
    resolved_at: datetime


class DeadLetterRecord(Record, frozen=True, kw_only=True):
    job_id: str
    idempotency_key: str
    attempts: int
    last_error_code: str
    last_error_message: str
    failed_at: datetime
    run_id: str
    source_offset: int
    source_file: str | None = None
    source_line: int | None = None
    source_position: tuple[int, int] = (0, 0)
    target: str | None = None
    resolution: Resolution | None = None  # None while it is open

    @classmethod
    def of(cls, row: JobTerminalEvent) -> "DeadLetterRecord":
        return cls(
            job_id=row.job_id,
            idempotency_key=row.idempotency_key,
            attempts=row.attempts,
            last_error_code=row.error_code or "",
            last_error_message=row.error_message or "",
            failed_at=row.occurred_at,
            run_id=row.run_id,
            source_offset=row.source_offset,
            source_file=row.source_file,
            source_line=row.source_line,
            source_position=row.source_position,
            target=row.target,
        )


class LedgerPlace(Record, frozen=True):
    run: RunRef
    segment: int


class Mark(Record, frozen=True, kw_only=True):
    """Says that an idempotency key is committed, and what was asked for under it."""

    idempotency_key: str
    fingerprint: str | None
    receipt: CommitReceipt
    recorded_in: LedgerPlace | None = None
