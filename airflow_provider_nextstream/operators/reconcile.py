"""The operator that holds the ledger against the bucket."""

from collections.abc import Sequence
from typing import Any

from airflow.sdk import Context

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.hooks.connections import signing_key_from
from airflow_provider_nextstream.operators.base import RunFollower, one_or_all
from airflow_provider_nextstream.operators.telemetry import Metrics
from airflow_provider_nextstream.operators.verdict import conclude, retrying_only_what_may_pass


class NextStreamReconcileOperator(RunFollower):
    """Check a run and all its shards against the published objects, store a report, and fail if anything is wrong.

    :param run_task_id: the NextStreamRunOperator whose run this is. Or give `run_id`, with `state_uri`.
    :param deep: download and hash every document.
    :param repair: publish missing documents again, and record unrecorded ones. Nothing is replaced or deleted.
    :param take_over: let `repair` take over a run that still seems to be at work.
    :param consumers: events that these have not been given yet fail the check. Other consumers' are only reported.
    :param max_dead_letters: how many may be open.
    :param template_uri: for `repair`, where the run's templates are now, if its own folder has changed since.
    :param signing_conn_id: for `repair`, as for the run.
    """

    template_fields: Sequence[str] = (*RunFollower.template_fields, "template_uri", "signing_conn_id")

    def __init__(
        self,
        *,
        deep: bool = False,
        repair: bool = False,
        take_over: bool = False,
        consumers: str | Sequence[str] = (),
        max_dead_letters: int = 0,
        template_uri: str | None = None,
        signing_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.deep = deep
        self.repair = repair
        self.take_over = take_over
        self.consumers = [consumers] if isinstance(consumers, str) else list(consumers)
        self.max_dead_letters = max_dead_letters
        self.template_uri = template_uri
        self.signing_conn_id = signing_conn_id

    def execute(self, context: Context) -> dict[str, Any]:
        from airflow_provider_nextstream.outbox.reconcile import reconcile

        reports = []
        with retrying_only_what_may_pass():
            key = signing_key_from(self.signing_conn_id)
            for record, run_id in self.find_named_runs(context, "reconcile"):
                opener = NextStreamHook(record.aws_conn_id).opener
                with self.ended_by_sigterm():
                    report = reconcile(
                        opener.open(record.state_uri),
                        run_id,
                        opener,
                        deep=self.deep,
                        repair=self.repair,
                        take_over=self.take_over,
                        consumers=self.consumers,
                        max_dead_letters=self.max_dead_letters,
                        template_uri=self.template_uri,
                        signing_key=key,
                    )
                self.log.info("Run %r: %s", run_id, " ".join(report.faults) or "all is in order.")
                self.log.info("The report: %s", ", ".join(report.files))
                reports.append(report)
        metrics = Metrics(self)
        for name in ("missing", "altered", "unrecorded"):
            metrics.gauge(f"reconcile.{name}", sum(getattr(report.totals, name) for report in reports))
        faults = [fault for report in reports for fault in report.faults]
        return conclude(self, context, one_or_all([report.brief() for report in reports]), faults)
