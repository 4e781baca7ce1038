"""Invoices straight from a warehouse export, with one row for each invoice line and no manifests.

Start it with the export's folder and the number of invoices that the warehouse counted.
"""

from airflow.sdk import DAG, Asset, Param

from airflow_provider_nextstream.operators import (
    NextStreamAnnounceOperator,
    NextStreamReconcileOperator,
    NextStreamRunOperator,
)

ROOT = "{{ var.value.billing_root }}"

EXPORT = {
    "source_uri": f"{ROOT}/exports/{{{{ params.export }}}}/",
    "template_uri": f"{ROOT}/templates/",
    "target_uri": f"{ROOT}/invoices/",
    "state_uri": f"{ROOT}/nextstream/",
    "template": "export.html",  # it sees the invoice's columns, and its lines as `rows`
    "group_by": "invoice_no",
    "output_key": "{customer_id}/{invoice_no}.pdf",
    "metadata": {"tenant_id": "{customer_id}", "document_id": "{invoice_no}"},
    "expected_count": "{{ params.invoices }}",
}

with DAG(
    "invoices_from_export",
    params={"export": Param("2026-07", type="string"), "invoices": Param(0, type="integer")},
    default_args={"retries": 3, **EXPORT},
    tags={"nextstream"},
    doc_md=__doc__,
):
    # A short or malformed export is caught before a single invoice goes out.
    check = NextStreamRunOperator(task_id="check", check_only=True)
    render = NextStreamRunOperator(task_id="render")

    # Starts mail_invoices, however `render` ended.
    announce = NextStreamAnnounceOperator(task_id="announce", run_task_id="render", outlets=[Asset("invoices")])
    reconcile = NextStreamReconcileOperator(task_id="reconcile", run_task_id="render")

    check >> render >> [announce, reconcile]
