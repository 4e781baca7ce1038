"""What an attempt reports."""

import msgspec

from airflow_provider_nextstream.model.checkpoint import RunTotals


class ProcessingSummary(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """This attempt's counts, with the run's totals over all attempts."""

    run_id: str
    source_read: int = 0
    fast_forwarded_by_checkpoint: int = 0
    skipped_by_idempotency: int = 0
    windows: int = 0
    render_batch_calls: int = 0
    render_retries: int = 0
    commit_receipts: int = 0
    dead_lettered: int = 0
    checkpoint_saves: int = 0
    final_committed_offset: int = 0
    seconds: float = 0.0
    render_seconds: float = 0.0  # summed over workers
    totals: RunTotals = RunTotals()


class Progress(msgspec.Struct, frozen=True, kw_only=True):
    """What a probe is told after each checkpoint."""

    summary: ProcessingSummary
    fraction: float  # of the source; 0 where its size is unknown
    per_second: float
    seconds_left: float | None
