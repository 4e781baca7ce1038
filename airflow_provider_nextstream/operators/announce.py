"""The operator that updates assets for a run whose own task could not."""

from typing import Any

from airflow.sdk import Context, TriggerRule

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.operators.base import RunFollower, one_or_all
from airflow_provider_nextstream.operators.telemetry import describe_outlets, run_counts
from airflow_provider_nextstream.operators.verdict import retrying_only_what_may_pass


class NextStreamAnnounceOperator(RunFollower):
    """Update `outlets` with a run's counts over all its shards, however the run's task ended.

    Airflow sends no asset event for a failed task. Without this one, a single dead letter would keep the DAGs that
    wait on the asset from hearing of all the good documents.

    :param run_task_id: the NextStreamRunOperator whose run this is. Or give `run_id`, with `state_uri`.
    :param trigger_rule: `all_done` by default. Use `one_failed` where the run's task has the same outlets.
    """

    def __init__(self, *, trigger_rule: str = TriggerRule.ALL_DONE, **kwargs: Any) -> None:
        super().__init__(trigger_rule=trigger_rule, **kwargs)

    def execute(self, context: Context) -> dict[str, Any]:
        from airflow_provider_nextstream.state.status import load_statuses

        counts = []
        with retrying_only_what_may_pass():
            for record, run_id in self.find_named_runs(context, "announce"):
                [status] = load_statuses(NextStreamHook(record.aws_conn_id).opener.open(record.state_uri), run_id)
                counts.append(run_counts(run_id, record.state_uri, status.totals))
        result = one_or_all(counts)
        describe_outlets(self, context, result)
        return result
