"""Each night: wait for the day's manifests, publish their invoices, and check the result against the bucket.

The Airflow variable `billing_root` says where everything is, such as `s3://acme`.
"""

from datetime import datetime

from airflow.sdk import DAG, Asset

from airflow_provider_nextstream.operators import (
    NextStreamAnnounceOperator,
    NextStreamReconcileOperator,
    NextStreamRunOperator,
)
from airflow_provider_nextstream.sensors import NextStreamSourceSensor

ROOT = "{{ var.value.billing_root }}"
DAY = "{{ (dag_run.logical_date or dag_run.run_after) | ds }}"  # a run started by hand may have no `ds`
MANIFESTS = f"{ROOT}/manifests/{DAY}/"
INVOICES = Asset("invoices")

with DAG(
    "nightly_invoices",
    schedule="0 2 * * *",
    start_date=datetime(2025, 1, 1),
    default_args={"retries": 3},
    tags={"nextstream"},
    doc_md=__doc__,
):
    exported = NextStreamSourceSensor(task_id="exported", source_uri=MANIFESTS, deferrable=True, timeout=6 * 3600)

    render = NextStreamRunOperator(
        task_id="render",
        source_uri=MANIFESTS,
        template_uri=f"{ROOT}/templates/",
        target_uri=f"{ROOT}/invoices/",
        state_uri=f"{ROOT}/nextstream/",
        outlets=[INVOICES],
    )

    # A dead letter fails `render`, and a failed task updates no asset. The other customers' mail must still go out.
    announce = NextStreamAnnounceOperator(
        task_id="announce", run_task_id="render", outlets=[INVOICES], trigger_rule="one_failed"
    )

    reconcile = NextStreamReconcileOperator(task_id="reconcile", run_task_id="render")

    exported >> render >> [announce, reconcile]
