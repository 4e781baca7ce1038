"""The operator that renders and publishes."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from airflow.sdk import Context

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.hooks.connections import signing_key_from
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.operators.base import StateOperator, make_record
from airflow_provider_nextstream.operators.naming import checked_shard, default_run_id, own_map_index
from airflow_provider_nextstream.operators.record import TaskRecord
from airflow_provider_nextstream.operators.telemetry import (
    AttemptReporter,
    as_xcom,
    describe_outlets,
    lineage,
    log_dead_letters,
    run_counts,
)
from airflow_provider_nextstream.operators.verdict import conclude, keep_result, retrying_only_what_may_pass

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.branding import Branding
    from airflow_provider_nextstream.model.settings import RunSettings
    from airflow_provider_nextstream.state.keyed import OutcomeHook
    from airflow_provider_nextstream.stream.observers import Emitter


class NextStreamRunOperator(StateOperator):
    """Render every manifest or row of a source, and publish each document exactly once.

    A retry resumes from the last checkpoint. Clear also picks up changed source files and tries dead letters again.
    docs/operators.md describes every argument. Those for tuning take the command's defaults when left as None.

    :param source_uri: an S3 prefix, one object, or a local path.
    :param template_uri: the folder of HTML, CSS, images and fonts.
    :param target_uri: nothing is published outside it.
    :param state_uri: checkpoints, ledger and marks. By default, `state_uri` in the `[nextstream]` section.
    :param aws_conn_id: by default, the one in the `[nextstream]` section. None for the worker's own credentials.
    :param run_id: by default `<dag id>/<task id>/<DAG run id>`, with the map index of a task that is not a shard.
    :param output_key: makes the source's records rows, not manifests; such as `{customer_id}/{invoice_no}.pdf`.
    :param shards: with `.expand(shard=list(range(shards)))`, splits the source over that many tasks.
    :param max_dead_letters: with more open than this, the task finishes the source, then fails without retry.
    :param check_only: validate every line and render a sample. Nothing is written.
    """

    template_fields: Sequence[str] = (
        *StateOperator.template_fields,
        "source_uri",
        "template_uri",
        "target_uri",
        "template",
        "output_key",
        "job_id",
        "idempotency_key",
        "metadata",
        "expected_count",
        "dedupe_scope",
        "overwrite",
        "check_only",
        "watermark",
        "signing_conn_id",
        "kms_key_id",
        "tags",
    )

    def __init__(
        self,
        *,
        source_uri: str,
        target_uri: str,
        template_uri: str | None = None,
        renderer: str | None = None,
        # Rows in place of manifests
        output_key: str | None = None,
        template: str | None = None,
        group_by: str | Sequence[str] | None = None,
        job_id: str | None = None,
        locale: str | None = None,
        idempotency_key: str | None = None,
        password: str | None = None,
        metadata: Mapping[str, str] | None = None,
        conformance: str | None = None,
        signature: bool = False,
        linearize: bool = False,
        encoding: str | None = None,
        delimiter: str | None = None,
        escape: str | None = None,
        columns: str | Sequence[str] | None = None,
        # Delivery
        shard: int | None = None,
        shards: int | None = None,
        dedupe_scope: str | None = None,
        overwrite: bool | str = False,
        check_only: bool | str = False,
        max_dead_letters: int = 0,
        abort_after_failures: int | None = None,
        expected_count: int | str | None = None,
        emit_skipped_completions: bool = False,
        emitter: "Emitter | None" = None,
        on_outcome: "OutcomeHook | None" = None,
        # The documents
        watermark: str | None = None,
        branding: "Branding | Callable[[], Branding] | None" = None,
        signing_conn_id: str | None = None,
        kms_key_id: str | None = None,
        storage_class: str | None = None,
        tags: Mapping[str, str] | None = None,
        # Tuning
        workers: int | None = None,
        document_timeout: float | None = None,
        document_memory_mb: int | None = None,
        window_size: int | None = None,
        checkpoint_interval_jobs: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source_uri = source_uri
        self.target_uri = target_uri
        self.template_uri = template_uri
        self.renderer = renderer
        self.output_key = output_key
        self.template = template
        self.group_by = group_by
        self.job_id = job_id
        self.locale = locale
        self.idempotency_key = idempotency_key
        self.password = password
        self.metadata = metadata
        self.conformance = conformance
        self.signature = signature
        self.linearize = linearize
        self.encoding = encoding
        self.delimiter = delimiter
        self.escape = escape
        self.columns = columns
        self.shard = shard
        self.shards = shards
        self.dedupe_scope = dedupe_scope
        self.overwrite = overwrite
        self.check_only = check_only
        self.max_dead_letters = max_dead_letters
        self.abort_after_failures = abort_after_failures
        self.expected_count = expected_count
        self.emit_skipped_completions = emit_skipped_completions
        self.emitter = emitter
        self.on_outcome = on_outcome
        self.watermark = watermark
        self.branding = branding
        self.signing_conn_id = signing_conn_id
        self.kms_key_id = kms_key_id
        self.storage_class = storage_class
        self.tags = tags
        self.workers = workers
        self.document_timeout = document_timeout
        self.document_memory_mb = document_memory_mb
        self.window_size = window_size
        self.checkpoint_interval_jobs = checkpoint_interval_jobs

    def execute(self, context: Context) -> dict[str, Any]:
        with retrying_only_what_may_pass():
            shard = checked_shard(context, self.shard, self.shards)
            run_id = self.run_id
            if run_id is None:
                run_id = default_run_id(context, self.task_id, None if shard else own_map_index(context))
            record = make_record("run", self.state_uri, self.aws_conn_id, run_id)
            settings = self._settings(record, shard)
            hook = NextStreamHook(record.aws_conn_id)
            if self._only_checks():
                return self._check(context, settings, hook)
            own = msgspec.structs.replace(record, target_uri=settings.target_uri, shard=shard.index if shard else None)
            self.publish_record(context, own)
            return self._run(context, settings, hook)

    def get_openlineage_facets_on_start(self) -> Any:
        """Airflow also uses this for the end of the task, however that comes."""
        return lineage([self.source_uri, self.template_uri], [] if self._only_checks() else [self.target_uri])

    def _run(self, context: Context, settings: "RunSettings", hook: NextStreamHook) -> dict[str, Any]:
        from airflow_provider_nextstream.run.execution import Run

        self.log.info("Run %r: from %s to %s", settings.run.label, settings.source_uri, settings.target_uri)
        reporter = AttemptReporter(self)
        run = Run(
            settings,
            hook.opener,
            signing_key=signing_key_from(self.signing_conn_id),
            on_outcome=self.on_outcome,
            emitter=self.emitter,
            probe=reporter,
            stop=self.stop,
        )
        try:
            summary, faults = run.execute()
        except BaseException:  # execution_timeout's is no Exception
            if reporter.summary:
                keep_result(self, context, reporter.close(reporter.summary))
            raise
        result = reporter.close(summary)
        if summary.totals.open_dead_letters:
            log_dead_letters(self, hook.opener.open(settings.state_uri), settings.run_id)
        describe_outlets(self, context, run_counts(summary.run_id, settings.state_uri, summary.totals))
        return conclude(self, context, result, faults)

    def _check(self, context: Context, settings: "RunSettings", hook: NextStreamHook) -> dict[str, Any]:
        from airflow_provider_nextstream.run.checking import check_run

        with self.ended_by_sigterm():
            report = check_run(settings, hook.opener, signing_key_from(self.signing_conn_id))
        lines = report.lines()
        for line in lines:
            self.log.info("%s", line)
        return conclude(self, context, as_xcom(report), [] if report.ok else lines[-2:])

    def _only_checks(self) -> bool:
        from airflow_provider_nextstream.operators.run_settings import converted

        return converted(self.check_only, bool, "check_only")

    def _settings(self, record: TaskRecord, shard: Shard | None) -> "RunSettings":
        from airflow_provider_nextstream.operators.run_settings import run_settings

        resolved = {
            "state_uri": record.state_uri,
            "run_id": record.run_id,
            "dag_id": self.dag_id,
            "shard": shard,
            "dedupe_scope": f"{self.dag_id}/{self.task_id}" if self.dedupe_scope is None else self.dedupe_scope,
            "watermark": self._watermark(),
        }
        return run_settings(vars(self) | resolved)

    def _watermark(self) -> str | None:
        """A licence's watermark comes first, so that no other argument can take it off."""
        branding = self.branding() if callable(self.branding) else self.branding
        if branding and branding.license_status:
            self.log.info("The licence is %s.", branding.license_status)
        return (branding.watermark if branding else None) or self.watermark or None
