"""A dry run: every line is validated, a sample is rendered, and nothing is written."""

import random
from collections.abc import Iterator
from hashlib import blake2b

import msgspec

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.rendering import SigningKey
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan, SourcePosition
from airflow_provider_nextstream.run.wiring import WiredRun, wired
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stream.job import Job, fetch_inputs, prepare_job

_FINDINGS_KEPT = 100
_TEMPLATES_SAMPLED = 1000


class Finding(msgspec.Struct):
    source_file: str | None
    source_line: int | None
    job_id: str
    error_code: str
    error_message: str


class CheckReport(msgspec.Struct):
    documents: int = 0
    rendered: int = 0
    failed: int = 0
    expected_count: int | None = None
    findings: list[Finding] = []  # the first of those that failed

    @property
    def ok(self) -> bool:
        return not self.failed and self.expected_count in (None, self.documents)

    def lines(self) -> list[str]:
        lines = [f"{it.source_file}:{it.source_line}: {it.error_code} {it.error_message}" for it in self.findings]
        if self.expected_count not in (None, self.documents):
            lines.append(f"{self.expected_count:,} documents were expected.")
        counts = f"{self.documents:,} documents checked, {self.rendered:,} rendered as a sample, {self.failed:,} failed"
        return [*lines, f"{counts}. Nothing was published."]

    def add(self, job: Job, error: DocumentError) -> None:
        self.failed += 1
        if len(self.findings) < _FINDINGS_KEPT:
            self.findings.append(Finding(job.entry.file, job.entry.line, job.job_id, error.code.value, error.message))


def check_run(
    settings: RunSettings, opener: StoreOpener, signing_key: SigningKey | None = None, sample: int = 20
) -> CheckReport:
    """The sample is drawn evenly from the whole source, with the first use of each template added."""
    report = CheckReport(expected_count=None if settings.shard else settings.expected_count)
    with wired(settings, opener, signing_key, publishes=False) as run:
        chosen = _sample(_valid_jobs(run, report), sample)
        for start in range(0, len(chosen), run.engine.max_batch_size):
            _render(run, chosen[start : start + run.engine.max_batch_size], report)
    return report


def _valid_jobs(run: WiredRun, report: CheckReport) -> Iterator[Job]:
    plan = run.source.pin(SourcePlan(), missing=frozenset(), reissue=False).plan
    requests: dict[bytes, int] = {}  # short digests: about 100 bytes a document
    for entry in run.source.entries(plan, SourcePosition()):
        report.documents += 1
        job = prepare_job(entry, run.source, run.committer, run.config.overwrite)
        if job.output is not None and not job.overwrite:
            request = hash(job.request)
            if requests.setdefault(blake2b(job.output.encode(), digest_size=12).digest(), request) != request:
                job.fail(DocumentError(ErrorCode.COMMIT_CONFLICT, "An earlier, different line has the same output."))
        if job.error:
            report.add(job, job.error)
        else:
            yield job


def _sample(jobs: Iterator[Job], size: int) -> list[Job]:
    firsts: dict[str | None, Job] = {}
    reservoir: list[Job] = []
    draw = random.Random(0)
    for seen, job in enumerate(jobs):
        if job.manifest and len(firsts) < _TEMPLATES_SAMPLED:
            firsts.setdefault(job.manifest.template, job)
        if seen < size:
            reservoir.append(job)
        elif (slot := draw.randrange(seen + 1)) < size:
            reservoir[slot] = job
    return sorted({*firsts.values(), *reservoir}, key=lambda job: job.position)


def _render(run: WiredRun, jobs: list[Job], report: CheckReport) -> None:
    fetched = []
    for job in jobs:
        try:
            fetch_inputs(job, run.source, run.config.watermark)
        except DocumentError as error:
            report.add(job, error)
        else:
            fetched.append(job)
    results = run.engine.render_batch([job.manifest for job in fetched if job.manifest])
    report.rendered += len(results)
    for job, result in zip(fetched, results, strict=True):
        if failure := result.error:
            report.add(job, failure)
