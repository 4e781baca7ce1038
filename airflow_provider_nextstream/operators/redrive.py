"""The operator that tries dead letters again."""

from collections.abc import Sequence
from typing import Any

from airflow.sdk import Context

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.hooks.connections import signing_key_from
from airflow_provider_nextstream.operators.base import RunFollower, one_or_all
from airflow_provider_nextstream.operators.telemetry import (
    AttemptReporter,
    describe_outlets,
    log_dead_letters,
    run_counts,
)
from airflow_provider_nextstream.operators.verdict import conclude, retrying_only_what_may_pass


class NextStreamRedriveOperator(RunFollower):
    """Try a run's open dead letters again, in every shard, with the run's own settings and today's templates.

    :param run_task_id: the NextStreamRunOperator whose run this is. Or give `run_id`, with `state_uri`.
    :param signing_conn_id: as for the run. The key is never stored with it.
    """

    template_fields: Sequence[str] = (*RunFollower.template_fields, "signing_conn_id")

    def __init__(self, *, signing_conn_id: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.signing_conn_id = signing_conn_id

    def execute(self, context: Context) -> dict[str, Any]:
        from airflow_provider_nextstream.run.execution import Run, stored_settings
        from airflow_provider_nextstream.state.status import load_statuses

        counts, faults = [], []
        with retrying_only_what_may_pass():
            key = signing_key_from(self.signing_conn_id)
            for record, run_id in self.find_named_runs(context, "redrive"):
                opener = NextStreamHook(record.aws_conn_id).opener
                state = opener.open(record.state_uri)
                for settings in stored_settings(state, run_id):
                    reporter = AttemptReporter(self)
                    outcome = Run(settings, opener, signing_key=key, probe=reporter, stop=self.stop).redrive()
                    reporter.close(outcome.summary)
                    faults += outcome.faults
                log_dead_letters(self, state, run_id)
                counts.append(run_counts(run_id, record.state_uri, load_statuses(state, run_id)[0].totals))
        result = one_or_all(counts)
        describe_outlets(self, context, result)
        return conclude(self, context, result, faults)
