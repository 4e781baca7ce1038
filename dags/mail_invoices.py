"""Whenever invoices are published, tell the mailer of each one through its SQS queue.

The Airflow variable `mail_queue` holds the queue's name or URL. The mailer deduplicates on `publication_id`.
"""

from airflow.sdk import DAG, Asset

from airflow_provider_nextstream.operators import NextStreamRelayOperator

with DAG("mail_invoices", schedule=[Asset("invoices")], max_active_runs=1, tags={"nextstream"}, doc_md=__doc__):
    # With no run named, this delivers whatever the mailer lacks from any run, so a missed asset event loses nothing.
    NextStreamRelayOperator(
        task_id="relay",
        state_uri="{{ var.value.billing_root }}/nextstream/",
        consumer="mailer",
        sink="sqs:{{ var.value.mail_queue }}",
        statuses=["committed"],
        retries=5,
    )
