"""dags/sharded_invoices.py on CeleryExecutor, with real Redis and PostgreSQL, and a worker lost mid-run."""

import pytest

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.starters.samples import invoice_manifests
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from demo.billing import Billing
from demo.cluster import PATIENCE, ROOT, AirflowCluster, kill_tree
from tests.support.airflow_backends import postgres, redis
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

INVOICES = 1000


@pytest.fixture
def billing(s3):
    return Billing(s3)


@pytest.fixture
def airflow(tmp_path, billing):
    with postgres() as database, redis() as broker:
        environment = billing.airflow_environment() | {
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2://{database}",
            "AIRFLOW__CELERY__BROKER_URL": broker,
            "AIRFLOW__CELERY__RESULT_BACKEND": f"db+postgresql+psycopg2://{database}",
            "AIRFLOW__CELERY__OPERATION_TIMEOUT": "60",
            "AIRFLOW__CELERY__SYNC_PARALLELISM": "1",
            "AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": "False",
            # So that the lost worker is missed in seconds, and has held nothing but its one task.
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "30",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
            "AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG": "2",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "120",
        }
        with AirflowCluster(tmp_path, ROOT / "dags", environment=environment) as airflow:
            yield airflow


def start_worker(airflow, name):
    options = ["--concurrency", "1", "--skip-serve-logs", "--without-mingle", "--without-gossip"]
    identity = ["--celery-hostname", name, "--pid", str(airflow.home / f"{name}.pid")]
    return airflow.start(name, "celery", "worker", *options, *identity)


def test_shards_survive_the_loss_of_a_worker(airflow, billing):
    workers = [start_worker(airflow, name) for name in ("first", "second")]
    manifests = list(invoice_manifests(INVOICES))
    billing.export("monthly/2025-07", manifests)
    run = airflow.trigger("sharded_invoices", logical_date="2025-07-01T04:00:00Z")
    run_id = f"sharded_invoices/render/{run.run_id}"

    def a_shard_part_way():
        assert not run.final_state()
        running = [it for it in Checkpoints(billing.state).all(run_id) if it.state is RunState.RUNNING]
        return next((it.shard for it in running if 0 < it.position.fraction < 0.6 and it.committed_offset), None)

    lost = wait_until(a_shard_part_way, "a shard to be part-way", PATIENCE, 0.1).index
    [victim] = [worker for worker in workers if worker.pid in [it.pid for it in run.process("render", lost).parents()]]
    kill_tree(victim)

    assert run.wait(timeout=1200) == "success"
    assert run.task("render", lost)["try_number"] == 2
    assert run.xcom("render", map_index=lost)["fast_forwarded_by_checkpoint"] > 0
    assert billing.discrepancies(run_id, manifests) == []
    assert run.xcom("reconcile")["intact"] == run.xcom("announce")["committed"] == INVOICES
