"""Each hour: copy new events to the auditors' folder, then reconcile the runs that changed since their last report."""

from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG, task

from airflow_provider_nextstream.operators import NextStreamReconcileOperator, NextStreamRelayOperator
from airflow_provider_nextstream.sensors import NextStreamOutboxSensor

ROOT = "{{ var.value.billing_root }}"
STATE = f"{ROOT}/nextstream/"
ABANDONED_AFTER = timedelta(days=1)
RUNS_AN_HOUR = 100  # the rest wait their turn


@task(trigger_rule="none_failed")  # also in an hour with no events: a run can end after its last event was relayed
def runs_due(uri: str) -> list[str]:
    """A run that is still going has lines not yet reached, which reconciling would count against it."""
    from airflow_provider_nextstream.hooks import NextStreamHook
    from airflow_provider_nextstream.outbox.report import last_report
    from airflow_provider_nextstream.state.status import load_statuses

    state = NextStreamHook().opener.open(uri)
    due = []
    for run in load_statuses(state):
        ended = run.complete or datetime.now(UTC) - run.updated_at > ABANDONED_AFTER
        pruned = all(0 < it.pruned_through == it.last_segment for it in run.checkpoints)
        if ended and not pruned:
            report = last_report(state, run.run_id)
            if report is None or report.checked_at < run.updated_at:
                due.append(run.run_id)
    return due[:RUNS_AN_HOUR]


with DAG(
    "reconcile_outbox",
    schedule="@hourly",
    start_date=datetime(2025, 1, 1),
    max_active_runs=1,
    default_args={"retries": 3, "state_uri": STATE},
    tags={"nextstream"},
    doc_md=__doc__,
):
    # An hour with no events skips the relay.
    waiting = NextStreamOutboxSensor(
        task_id="waiting", consumer="audit", deferrable=True, poke_interval=10, timeout=50 * 60, soft_fail=True
    )
    relay = NextStreamRelayOperator(task_id="relay", consumer="audit", sink=f"{ROOT}/audit/")
    run_ids = runs_due(STATE)
    NextStreamReconcileOperator.partial(task_id="reconcile").expand(run_id=run_ids)

    waiting >> relay >> run_ids
