"""The processor's settings, checked as they are made."""

from dataclasses import dataclass

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.run_ref import RunRef, Shard

_WEEK_MS = 7 * 24 * 60 * 60 * 1000


@dataclass(frozen=True)
class StreamProcessorConfig:
    run_id: str
    window_size: int = 32
    checkpoint_interval_jobs: int = 100
    crash_safe: bool = True
    emit_skipped_completions: bool = False
    abort_after_failures: int | None = None
    dedupe_scope: str = ""
    overwrite: bool = False  # as if every manifest said so
    shard: Shard | None = None  # names the run's state; the source does the choosing
    # What the engine was given, since a document is recognised by these too.
    templates_digest: str = ""
    watermark: str | None = None

    def __post_init__(self) -> None:
        if not self.run_id or any("\ud800" <= character <= "\udfff" for character in self.run_id):
            raise SetupError("run_id must be text, and not empty.")
        for name in ("window_size", "checkpoint_interval_jobs", "abort_after_failures"):
            size = getattr(self, name)
            if size is not None and size < 1:
                raise SetupError(f"{name} must be at least 1.")

    @property
    def run(self) -> RunRef:
        return RunRef(self.run_id, self.shard)


@dataclass(frozen=True)
class RetryPolicy:
    """For timeouts alone: any other failure would only repeat."""

    max_attempts: int = 3
    base_delay_ms: int = 100
    max_delay_ms: int = 30_000

    def __post_init__(self) -> None:
        if self.max_attempts < 1:
            raise SetupError("max_attempts must be at least 1.")
        if not 1 <= self.base_delay_ms <= self.max_delay_ms <= _WEEK_MS:
            raise SetupError("The delays must satisfy 1 <= base_delay_ms <= max_delay_ms <= 7 days.")

    def delay_ms(self, failed_attempts: int) -> int:
        return min(self.max_delay_ms, self.base_delay_ms << min(failed_attempts - 1, _WEEK_MS.bit_length()))
