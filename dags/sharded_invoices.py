"""The month's invoices, split over four tasks that may run on four machines."""

from datetime import datetime

from airflow.sdk import DAG, Asset

from airflow_provider_nextstream.operators import (
    NextStreamAnnounceOperator,
    NextStreamReconcileOperator,
    NextStreamRunOperator,
)
from airflow_provider_nextstream.sensors import NextStreamSourceSensor

ROOT = "{{ var.value.billing_root }}"
MONTH = "{{ (dag_run.logical_date or dag_run.run_after).strftime('%Y-%m') }}"
MANIFESTS = f"{ROOT}/monthly/{MONTH}/"
SHARDS = 4

with DAG(
    "sharded_invoices",
    schedule="0 4 1 * *",
    start_date=datetime(2025, 1, 1),
    default_args={"retries": 3},
    tags={"nextstream"},
    doc_md=__doc__,
):
    exported = NextStreamSourceSensor(task_id="exported", source_uri=MANIFESTS, mode="reschedule", timeout=12 * 3600)

    render = NextStreamRunOperator.partial(
        task_id="render",
        source_uri=MANIFESTS,
        template_uri=f"{ROOT}/templates/",
        target_uri=f"{ROOT}/invoices/",
        state_uri=f"{ROOT}/nextstream/",
        shards=SHARDS,
    ).expand(shard=list(range(SHARDS)))  # a list: Airflow does not map over a bare range

    # One asset event for the whole run, however its shards ended.
    announce = NextStreamAnnounceOperator(task_id="announce", run_task_id="render", outlets=[Asset("invoices")])

    # Also fails if a shard never ran, or finished before a source file changed.
    reconcile = NextStreamReconcileOperator(task_id="reconcile", run_task_id="render")

    exported >> render >> [announce, reconcile]
