"""Everything that a run is told. Each attempt stores it, so that redrive and repair need only the run id."""

from typing import Literal

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import RunRef, Shard


class UploadOptions(Record, frozen=True, kw_only=True, omit_defaults=True):
    """How S3 keeps what is written. The KMS key also covers the state; class and tags are for documents alone."""

    kms_key_id: str | None = None
    storage_class: str | None = None
    tags: dict[str, str] = {}


class RunSettings(Record, frozen=True, kw_only=True):
    source_uri: str
    template_uri: str | None = None
    target_uri: str
    state_uri: str
    run_id: str
    shard: Shard | None = None
    rows: RowSettings | None = None  # None where the source holds manifests
    dag_id: str | None = None  # the DAG that made the run, whose readers may see it in the Airflow UI

    dedupe_scope: str = ""
    overwrite: bool = False
    renderer: str | None = None
    watermark: str | None = None
    upload: UploadOptions = UploadOptions()

    max_dead_letters: int = 0
    abort_after_failures: int | None = None
    expected_count: int | None = None
    emit_skipped_completions: bool = False

    workers: int | None = None  # None for every usable CPU; 0 renders in this process, with no limits
    document_timeout: float = 60.0
    document_memory_mb: int = 2048
    window_size: int = 32
    checkpoint_interval_jobs: int = 100

    @property
    def run(self) -> RunRef:
        return RunRef(self.run_id, self.shard)

    def moves(self, earlier: "RunSettings", place: Literal["source_uri", "target_uri"]) -> bool:
        before, now = (Location.parse(getattr(it, place)).as_folder() for it in (earlier, self))
        return before != now
