"""One source entry on its way to an outcome."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from airflow_provider_nextstream.engine.protocol import RenderResult
from airflow_provider_nextstream.model import identity, limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.parsing import parse_json, parse_labels
from airflow_provider_nextstream.model.records import CommitReceipt, JobStatus, Mark
from airflow_provider_nextstream.model.source import SourceEntry
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter


@dataclass(slots=True, eq=False, repr=False)
class Job:
    entry: SourceEntry
    job_id: str = ""
    key: str = ""  # the idempotency key
    manifest: Manifest | None = None
    output: str | None = None  # the checked key within the target
    target: str | None = None  # and its full URI
    overwrite: bool = False
    request: str = ""  # the digest of the manifest
    fingerprint: str | None = None  # known once what it names has been fetched
    mark: Mark | None = None
    rendered: RenderResult | None = None
    attempts: int = 0
    render_seconds: float = 0.0

    status: JobStatus | None = None
    receipt: CommitReceipt | None = None
    error: DocumentError | None = None

    # The pipeline's own bookkeeping.
    sequence: int = 0
    waiting_for: int = 0
    followers: list["Job"] = field(default_factory=list)
    settled: bool = False

    @property
    def position(self) -> tuple[int, int]:
        entry = self.entry
        return entry.position.part if entry.first_part is None else entry.first_part, entry.position.record

    def fail(self, error: DocumentError) -> None:
        self.status, self.error = JobStatus.DEAD_LETTERED, error.with_traceback(None)


def prepare_job(entry: SourceEntry, source: Source, committer: ObjectStorageCommitter, overwrite: bool) -> Job:
    """Parse and identify an entry, with no I/O. A line that cannot be used comes back already failed."""
    job = Job(entry)
    try:
        if entry.error:
            raise entry.error
        manifest = job.manifest = source.parse(entry.data)
        job.output = committer.key_for(manifest.output)
    except DocumentError as error:
        job.fail(error)
        _label_refused(job, committer)
        return job
    job.job_id, job.target = manifest.job_id, committer.uri_for(job.output)
    job.overwrite = overwrite or manifest.overwrite
    job.request = identity.request_digest(manifest, job.target)
    job.key = manifest.idempotency_key or identity.derived_key(job.request)
    return job


def fetch_inputs(job: Job, source: Source, watermark: str | None) -> None:
    """Put the files that the manifest names into it, which completes the fingerprint."""
    manifest = job.manifest
    assert manifest is not None
    fetched: list[bytes] = []

    def fetch(uri: str) -> bytes:
        fetched.append(source.fetch(uri))
        if sum(map(len, fetched)) > limits.MAX_FETCHED_BYTES:
            message = f"The files that the manifest names exceed {limits.MAX_FETCHED_BYTES // limits.MIB} MiB."
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, message)
        return fetched[-1]

    if manifest.data_uri is not None:
        data = _parse_fetched(fetch(manifest.data_uri), manifest.content_sha256)
        manifest = replace(manifest, data=data, data_uri=None, content_sha256=None)
    if manifest.attachments:
        attachments = tuple(
            it if it.uri is None else replace(it, content_base64=fetch(it.uri), uri=None) for it in manifest.attachments
        )
        manifest = replace(manifest, attachments=attachments)
    job.manifest, job.fingerprint = manifest, identity.fingerprint(job.request, fetched, watermark)


def _parse_fetched(content: bytes, expected_sha256: str | None) -> dict[str, Any]:
    if expected_sha256 and sha256(content).hexdigest() != expected_sha256.lower():
        raise DocumentError(ErrorCode.DATA_UNAVAILABLE, "The file at data_uri does not match content_sha256.")
    try:
        return parse_json(content.removeprefix(b"\xef\xbb\xbf"), dict[str, Any])
    except DocumentError as error:
        raise DocumentError(error.code, f"In the file at data_uri: {error.message}") from None


def _label_refused(job: Job, committer: ObjectStorageCommitter) -> None:
    """Keep what a refused line says of itself, so that people can find it and a later success can supersede it."""
    labels = job.manifest or parse_labels(job.entry.data)
    named = isinstance(labels.job_id, str | int)
    job.job_id = str(labels.job_id)[: limits.MAX_LABEL_LENGTH] if named else ""
    job.key = identity.derived_key(sha256(job.entry.data).hexdigest())
    if isinstance(labels.output, str):
        try:
            job.target = committer.uri_for(committer.key_for(labels.output))
        except DocumentError:
            job.target = None
