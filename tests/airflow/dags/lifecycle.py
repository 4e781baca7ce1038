"""Small DAGs for test_real_airflow.py. The run's conf gives the folder to work in."""

from datetime import timedelta

from airflow.sdk import DAG, task_group

from airflow_provider_nextstream.operators import NextStreamRelayOperator, NextStreamRunOperator
from airflow_provider_nextstream.sensors import NextStreamSourceSensor
from tests.support.renderers import TRIVIAL

ROOT = "{{ dag_run.conf.root }}"
PLACES = {f"{name}_uri": f"{ROOT}/{name}/" for name in ("source", "target", "state")}
RENDER = {"task_id": "render", "renderer": TRIVIAL, "workers": 2, **PLACES}

with DAG("retried"):
    NextStreamRunOperator(retries=2, **RENDER)

with DAG("not_retried"):
    NextStreamRunOperator(**RENDER)

with DAG("timed"):
    NextStreamRunOperator(execution_timeout=timedelta(seconds=30), **RENDER)

with DAG("bare_range"):
    NextStreamRunOperator.partial(shards=3, retries=2, **RENDER).expand(shard=range(3))

with DAG("pdf_options"):
    NextStreamRunOperator(
        task_id="render", template_uri=f"{ROOT}/templates/", signing_conn_id="signing", watermark="DRAFT", **PLACES
    )

with DAG("tenants"):

    @task_group
    def tenant(name):
        render = NextStreamRunOperator(**RENDER | {"target_uri": ROOT + "/target/{{ ti.map_index }}/"})
        mail = NextStreamRelayOperator(task_id="mail", run_task_id=render.task_id, consumer="a", sink=f"{ROOT}/mail/")
        render >> mail

    # Airflow 3.3 fails a sensor that is queued again before its executor has reported the last poke.
    exported = NextStreamSourceSensor(
        task_id="exported", source_uri=PLACES["source_uri"], mode="reschedule", poke_interval=20
    )
    exported >> tenant.expand(name=["a", "b"])
