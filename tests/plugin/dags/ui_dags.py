"""The DAGs behind the UI's tests. Each DAG run's `conf` says which folder of the bucket it works in."""

from datetime import timedelta

from airflow.sdk import DAG, task

from airflow_provider_nextstream.operators import (
    NextStreamReconcileOperator,
    NextStreamRelayOperator,
    NextStreamRunOperator,
)

ROOT = "{{ dag_run.conf['root'] }}"
RUN = {
    "task_id": "render",
    "source_uri": f"{ROOT}/source/",
    "target_uri": f"{ROOT}/target/",
    "state_uri": f"{ROOT}/state/",
    "aws_conn_id": "store",
    "renderer": "tests.support.renderers:trivial",
    "workers": 1,
}

with DAG("invoices"):
    (
        NextStreamRunOperator(**RUN)
        >> NextStreamRelayOperator(
            task_id="relay", consumer="mailer", sink=f"{ROOT}/mail/", run_task_id="render", trigger_rule="all_done"
        )
        >> NextStreamReconcileOperator(task_id="reconcile", run_task_id="render")
    )

with DAG("slow"):
    NextStreamRunOperator(**RUN, checkpoint_interval_jobs=10, retries=1, retry_delay=timedelta(hours=1))

with DAG("payroll"):
    NextStreamRunOperator.partial(**RUN, shards=2).expand(shard=[0, 1])

with DAG("pointer"):

    @task
    def point(ti=None, dag_run=None):
        """Record whatever it is told to, as anyone who may write an XCom can."""
        ti.xcom_push("nextstream", dag_run.conf)

    point()
