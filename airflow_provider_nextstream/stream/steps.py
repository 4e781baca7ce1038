"""The blocking steps of a job: look up, render, commit. They run on pool threads and change only their own jobs."""

from dataclasses import dataclass
from functools import cached_property

from airflow_provider_nextstream.engine.protocol import RenderEngine
from airflow_provider_nextstream.model.clock import Clock
from airflow_provider_nextstream.model.errors import DocumentError, RenderEngineError
from airflow_provider_nextstream.model.identity import fingerprint, is_derived_key
from airflow_provider_nextstream.model.records import CommitReceipt, JobStatus
from airflow_provider_nextstream.model.source import SourceEntry
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.marks import Marks
from airflow_provider_nextstream.state.recall import Recall
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter, OvertakenError
from airflow_provider_nextstream.stream.config import RetryPolicy, StreamProcessorConfig
from airflow_provider_nextstream.stream.job import Job, fetch_inputs, prepare_job
from airflow_provider_nextstream.stream.stamp import Origin, writer_id


@dataclass(frozen=True)
class JobSteps:
    source: Source
    engine: RenderEngine
    committer: ObjectStorageCommitter
    marks: Marks
    recall: Recall
    config: StreamProcessorConfig
    retry_policy: RetryPolicy
    clock: Clock
    journal: RunJournal

    def prepare(self, entry: SourceEntry) -> Job:
        job = prepare_job(entry, self.source, self.committer, self.config.overwrite)
        if job.status is None and not job.overwrite and is_derived_key(job.key):
            row = self.recall.find(job.key)
            # These are equal only where the job fetches nothing, so there is no more to find out.
            if row and row.fingerprint == fingerprint(job.request, (), self.config.watermark):
                job.status, job.receipt, job.fingerprint = JobStatus.SKIPPED, row.receipt, row.fingerprint
        return job

    def look_up(self, job: Job) -> None:
        """Settle the job without rendering it, if its mark allows."""
        mark = job.mark = job.mark or self.marks.get(job.key)
        if mark and mark.receipt.target != job.target:
            job.status, job.receipt = JobStatus.SKIPPED, mark.receipt
            return
        try:
            fetch_inputs(job, self.source, self.config.watermark)
        except DocumentError as error:
            job.error = error
            self._give_up(job)
            return
        if mark is None or mark.fingerprint != job.fingerprint:
            return
        if not job.overwrite:
            job.status, job.receipt = JobStatus.SKIPPED, mark.receipt
            self.recall.found(mark)
        elif receipt := self._adopt(job, last_resort=False):
            _accept(job, receipt)

    def render(self, jobs: list[Job]) -> None:
        """Give each job its bytes or its error. Timeouts are tried again."""
        while True:
            results = self.engine.render_batch([job.manifest for job in jobs if job.manifest])
            if len(results) != len(jobs):
                raise RenderEngineError(f"The engine gave {len(results)} results for {len(jobs)} documents.")
            for job, result in zip(jobs, results, strict=True):
                job.attempts += 1
                job.render_seconds += result.seconds
                job.error = result.error
                job.rendered = None if job.error else result
            jobs = [job for job, result in zip(jobs, results, strict=True) if result.status == "timeout"]
            if not jobs or jobs[0].attempts >= self.retry_policy.max_attempts:
                return
            self.clock.sleep(self.retry_policy.delay_ms(jobs[0].attempts) / 1000)

    def commit(self, job: Job) -> None:
        rendered, job.rendered = job.rendered, None
        if rendered is None:
            self._give_up(job)
            return
        assert job.output is not None
        try:
            receipt = self.committer.commit(
                job.job_id,
                job.output,
                rendered.data,
                rendered.sha256,
                job.overwrite,
                origin=self.origin(job),
                check_not_fenced=self.journal.check_not_fenced,
            )
        except DocumentError as error:
            job.fail(error)
        except OvertakenError:
            job.status = JobStatus.SKIPPED
        else:
            _accept(job, receipt)

    def origin(self, job: Job) -> Origin:
        templates = self.config.templates_digest
        return Origin(job.fingerprint or "", templates, self._writer, self.journal.epoch, job.position)

    @cached_property
    def _writer(self) -> str:
        return writer_id(self.journal.checkpoint)

    def _give_up(self, job: Job) -> None:
        """An attempt that died may have published what cannot be rendered now, and that needs its event."""
        assert job.error is not None
        # What a line published on an earlier reading must not pass for its reissue.
        if receipt := self._adopt(job, last_resort=not (job.entry.reissue or job.entry.redrive)):
            job.error = None
            _accept(job, receipt)
        else:
            job.fail(job.error)

    def _adopt(self, job: Job, *, last_resort: bool) -> CommitReceipt | None:
        assert job.output is not None
        return self.committer.adopt(job.job_id, job.output, self.origin(job), job.overwrite, last_resort=last_resort)


def _accept(job: Job, receipt: CommitReceipt) -> None:
    announced = job.mark is not None and job.mark.receipt.publication_id == receipt.publication_id
    job.status, job.receipt = (JobStatus.SKIPPED if announced else JobStatus.COMMITTED), receipt
