"""Each hour: copy new events to the auditors' folder, then reconcile the finished runs that they came from."""

from datetime import datetime
from typing import Any

from airflow.sdk import DAG, task

from airflow_provider_nextstream.operators import NextStreamReconcileOperator, NextStreamRelayOperator
from airflow_provider_nextstream.sensors import NextStreamOutboxSensor

ROOT = "{{ var.value.billing_root }}"
STATE = f"{ROOT}/nextstream/"


@task
def finished_runs(waiting: dict[str, Any], uri: str) -> list[str]:
    """A run that is still going has lines not yet reached, which reconciling would count against it."""
    from airflow_provider_nextstream.hooks import NextStreamHook
    from airflow_provider_nextstream.state.status import load_statuses

    state = NextStreamHook().opener.open(uri)
    return [run_id for run_id in waiting["run_ids"] if load_statuses(state, run_id)[0].complete]


with DAG(
    "reconcile_outbox",
    schedule="@hourly",
    start_date=datetime(2025, 1, 1),
    max_active_runs=1,
    default_args={"retries": 3, "state_uri": STATE},
    tags={"nextstream"},
    doc_md=__doc__,
):
    # An hour with no events skips the rest.
    waiting = NextStreamOutboxSensor(
        task_id="waiting", consumer="audit", deferrable=True, poke_interval=10, timeout=50 * 60, soft_fail=True
    )
    run_ids = finished_runs(waiting.output, STATE)
    relay = NextStreamRelayOperator(task_id="relay", consumer="audit", sink=f"{ROOT}/audit/")
    reconcile = NextStreamReconcileOperator.partial(task_id="reconcile", consumers=["audit"]).expand(run_id=run_ids)

    # Runs are chosen before the relay starts, so each of them has all its events delivered.
    run_ids >> relay >> reconcile
