"""Long ledgers, written through the journal without rendering anything."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.model.records import CommitReceipt, JobStatus, JobTerminalEvent, event_id
from airflow_provider_nextstream.model.source import SourcePosition
from airflow_provider_nextstream.state.journal import RunJournal


class SteppedClock:
    def __init__(self):
        self.moment = datetime(2026, 8, 1, tzinfo=UTC)

    def now(self):
        return self.moment

    def advance(self, seconds):
        self.moment += timedelta(seconds=seconds)


def committed_row(settings, offset, now):
    job_id, digest = f"inv-{offset}", sha256(b"%d" % offset).hexdigest()
    key = f"auto-{sha256(job_id.encode()).hexdigest()}"
    receipt = CommitReceipt(
        job_id=job_id,
        target=f"{settings.target_uri}{offset}.pdf",
        sha256=digest,
        bytes_written=20_000,
        idempotent_reuse=False,
        committed_at=now,
        etag=digest[:32],
        publication_id=digest[32:],
    )
    return JobTerminalEvent(
        event_id=event_id(settings.run.label, offset, key, JobStatus.COMMITTED),
        run_id=settings.run.label,
        source_offset=offset,
        job_id=job_id,
        idempotency_key=key,
        status=JobStatus.COMMITTED,
        receipt=receipt,
        publication_id=receipt.publication_id,
        occurred_at=now,
        source_file="all.jsonl",
        source_line=offset,
        target=receipt.target,
        fingerprint=key.removeprefix("auto-"),
    )


def write_attempt(state, settings, clock, *, until, total, per_second=100):
    """Go on from the last checkpoint to offset `until`, 100 rows a segment. Short of `total`, it falls silent."""
    journal = RunJournal(state, settings.run, clock=clock)
    journal.write_settings(settings)
    journal.save(settings_epoch=journal.epoch)
    for done in range(journal.checkpoint.committed_offset, until, 100):
        offsets = range(done + 1, min(done + 100, until) + 1)
        clock.advance(len(offsets) / per_second)
        rows = [committed_row(settings, offset, clock.now()) for offset in offsets]
        journal.save(rows, position=SourcePosition(fraction=offsets[-1] / total))
    if until == total:
        journal.save(state=RunState.FINISHED)
