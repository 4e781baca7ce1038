"""Settled jobs, in source order, to ledger rows. Nothing here is durable until a barrier takes it."""

from dataclasses import dataclass, field
from typing import Any

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.clock import Clock
from airflow_provider_nextstream.model.records import (
    DeadLetterRecord,
    JobStatus,
    JobTerminalEvent,
    Resolution,
    event_id,
)
from airflow_provider_nextstream.state.dead_letters import DeadLetter
from airflow_provider_nextstream.state.keyed import KeyedState, OutcomeHook
from airflow_provider_nextstream.stream.job import Job
from airflow_provider_nextstream.stream.open_letters import OpenLetters


@dataclass
class Unsaved:
    """What one barrier makes durable."""

    rows: list[JobTerminalEvent] = field(default_factory=list)
    opened: list[DeadLetter] = field(default_factory=list)
    resolved: list[Resolution] = field(default_factory=list)
    changes: dict[str, Any] = field(default_factory=dict)  # to the checkpoint's fields
    jobs: int = 0
    line_bytes: int = 0


class Recorder:
    def __init__(
        self,
        checkpoint: RunCheckpoint,
        letters: OpenLetters,
        clock: Clock,
        keyed_state: KeyedState,
        hook: OutcomeHook | None,
    ) -> None:
        self.unsaved = Unsaved()
        self.letters = letters
        self.failures_in_a_row = 0
        self._run_id = checkpoint.run.label
        self._offset = checkpoint.committed_offset
        self._clock, self._keyed_state, self._hook = clock, keyed_state, hook
        keyed_state.restore(checkpoint.keyed_state)

    def record(self, job: Job) -> None:
        entry, unsaved = job.entry, self.unsaved
        unsaved.jobs += 1
        if not entry.redrive:
            unsaved.changes["position"] = entry.position
        if job.overwrite:
            unsaved.changes["has_overwrites"] = True
        repeat = entry.redrive or entry.reissue
        earlier = self.letters.about_line_of(job) if repeat else None
        if repeat and not _is_news(job, earlier):
            return
        self._offset += 1
        closed = [self.resolve(earlier, "redriven", f"Tried again at offset {self._offset}.")] if earlier else []
        for record in self.letters.superseded_by(job):
            closed.append(self.resolve(record, "superseded", f"Offset {self._offset} published its target."))
        row = row_for(job, self._run_id, self._offset, self._clock, repeat=repeat, supersedes=tuple(closed))
        unsaved.rows.append(row)
        self.failures_in_a_row = self.failures_in_a_row + 1 if job.error else 0
        if job.error:
            record = DeadLetterRecord.of(row)
            self.letters.add(record)
            unsaved.opened.append(DeadLetter(record, None if entry.error else entry.data))
            unsaved.line_bytes += len(entry.data)
        if self._hook:
            self._hook(row, job.manifest, self._keyed_state)

    def resolve(self, record: DeadLetterRecord, kind: str, reason: str) -> int:
        self.letters.remove(record)
        offset = record.source_offset
        self.unsaved.resolved.append(
            Resolution(source_offset=offset, kind=kind, reason=reason, resolved_at=self._clock.now())
        )
        return offset

    def take(self) -> Unsaved:
        taken, self.unsaved = self.unsaved, Unsaved()
        taken.changes["keyed_state"] = self._keyed_state.snapshot()
        return taken


def row_for(
    job: Job, run_id: str, offset: int, clock: Clock, *, repeat: bool, supersedes: tuple[int, ...] = ()
) -> JobTerminalEvent:
    assert job.status is not None
    return JobTerminalEvent(
        event_id=event_id(run_id, offset, job.key, job.status),
        run_id=run_id,
        source_offset=offset,
        job_id=job.job_id,
        idempotency_key=job.key,
        status=job.status,
        receipt=job.receipt,
        publication_id=job.receipt.publication_id if job.receipt and job.status is JobStatus.COMMITTED else None,
        error_code=job.error.code.value if job.error else None,
        error_message=job.error.message if job.error else None,
        attempts=job.attempts,
        occurred_at=clock.now(),
        metadata=job.manifest.metadata if job.manifest else {},
        source_file=job.entry.file,
        source_line=job.entry.line,
        source_position=job.position,
        target=job.target,
        fingerprint=job.fingerprint,
        repeat=repeat,
        supersedes=supersedes,
    )


def _is_news(job: Job, earlier: DeadLetterRecord | None) -> bool:
    """Whether a line that was tried before has a different outcome now."""
    if job.entry.reissue and not job.overwrite and job.status is JobStatus.SKIPPED:
        return False
    if earlier is None:
        return job.status is not JobStatus.SKIPPED
    return job.error is None or job.error.args != (earlier.last_error_code, earlier.last_error_message)
