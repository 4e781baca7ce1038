"""The DAGs in dags/, on a real Airflow with a triggerer. test_celery.py runs the sharded one."""

import json

import pytest

from airflow_provider_nextstream.outbox.relay import Relay
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from airflow_provider_nextstream.starters.samples import invoice_manifests
from demo.billing import Billing
from demo.cluster import PATIENCE, ROOT, SERVICES, AirflowCluster
from tests.support.outbox import drain_queue
from tests.support.runs import Site, manifest
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def billing(moto_server):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", moto_server.endpoint)
        return Billing(moto_server.new_bucket("example-dags"))


@pytest.fixture(scope="module")
def airflow(tmp_path_factory, billing):
    home = tmp_path_factory.mktemp("airflow")
    transport = {"type": "file", "log_file_path": str(home / "lineage.jsonl"), "append": True}
    environment = billing.airflow_environment() | {
        "AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(transport),
        "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": "120",
    }
    with AirflowCluster(home, ROOT / "dags", environment=environment, services=(*SERVICES, "triggerer")) as airflow:
        yield airflow


def mailed(airflow, billing, count):
    """The jobs that the mailer hears of next, through runs that only the asset starts."""
    jobs = []

    def all_are_in():
        jobs.extend(json.loads(message["Body"])["job_id"] for message in drain_queue(billing.sqs, billing.queue_url))
        return len(jobs) >= count

    wait_until(all_are_in, "the mailer's events", PATIENCE, 1)
    assert airflow.runs("mail_invoices")[-1].wait() == "success"
    return sorted(jobs)


def latest_asset_event(airflow):
    def ask():  # Airflow 3.3 answers 500 while a run that the event started is still queued
        answer = airflow.api.get("/assets/events", params={"order_by": "-timestamp"})
        return answer.is_success and answer.json()

    return wait_until(ask, "the asset's events", PATIENCE, 1)["asset_events"][0]


def states(run):
    return {task["task_id"]: task["state"] for task in run.tasks()}


def scheduled_run_deferring(airflow, dag_id, sensor):
    """Unpausing a DAG starts its latest scheduled run, whose sensor finds nothing yet."""
    airflow.unpause(dag_id)
    [run] = wait_until(lambda: airflow.runs(dag_id), f"a run of {dag_id}", PATIENCE, 1)
    wait_until(lambda: run.task(sensor)["state"] == "deferred", "the sensor to defer", PATIENCE, 1)
    return run


def test_a_run_from_outside_airflow_is_audited(airflow, billing, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", billing.bucket.server.endpoint)
    audit = scheduled_run_deferring(airflow, "reconcile_outbox", "waiting")
    site = Site(billing.bucket.uri("by-hand"))
    site.write("a.jsonl", [manifest(1)])
    site.run(state_uri=billing.bucket.uri("nextstream/"))

    assert audit.wait() == "success"
    assert audit.xcom("waiting")["run_ids"] == ["run"]
    assert audit.xcom("reconcile", map_index=0)["intact"] == 1
    assert len(billing.bucket.etags("audit/")) == 1
    Relay(billing.state, "mailer", CallableSink(repr)).deliver()  # the other tests count the mailer's events


def test_the_nightly_run_is_mailed(airflow, billing):
    airflow.unpause("mail_invoices")
    manifests = list(invoice_manifests(5))
    billing.export("manifests/2025-07-30", manifests)

    run = airflow.trigger("nightly_invoices", logical_date="2025-07-30T02:00:00Z")

    assert run.wait() == "success"
    assert states(run) == {"exported": "success", "render": "success", "announce": "skipped", "reconcile": "success"}
    assert billing.discrepancies(run.xcom("render")["run_id"], manifests) == []
    assert run.xcom("reconcile")["intact"] == 5
    event = latest_asset_event(airflow)
    assert (event["source_task_id"], event["extra"]["committed"]) == ("render", 5)
    assert mailed(airflow, billing, 5) == [it["job_id"] for it in manifests]

    events = map(json.loads, (airflow.home / "lineage.jsonl").read_text().splitlines())
    [done] = [it for it in events if (it["job"]["name"], it["eventType"]) == ("nightly_invoices.render", "COMPLETE")]
    assert [it["name"] for it in done["inputs"]] == ["manifests/2025-07-30", "templates"]
    assert ("s3://example-dags", "invoices") in [(it["namespace"], it["name"]) for it in done["outputs"]]


def test_one_dead_letter_holds_back_no_one_elses_mail(airflow, billing):
    airflow.unpause("mail_invoices")
    bad, *good = list(invoice_manifests(9))[5:]
    del bad["data"]["customer"]
    billing.export("manifests/2025-07-31", [bad, *good])

    run = airflow.trigger("nightly_invoices", logical_date="2025-07-31T02:00:00Z")

    assert run.wait() == "failed"
    assert (states(run)["render"], states(run)["announce"]) == ("failed", "success")
    assert latest_asset_event(airflow)["extra"]["open_dead_letters"] == 1
    assert mailed(airflow, billing, 3) == [it["job_id"] for it in good]


def test_an_export_is_checked_before_it_is_published(airflow, billing):
    airflow.unpause("mail_invoices")
    template = b"<h1>Invoice {{ invoice_no }}</h1>{% for row in rows %}<p>{{ row.item }}</p>{% endfor %}"
    billing.bucket.put("templates/export.html", template)
    billing.bucket.put("exports/july/lines.csv", b"Customer ID,Invoice No,Item\n07,001,tea\n08,002,jam\n07,001,milk\n")

    short = airflow.trigger("invoices_from_export", {"export": "july", "invoices": 3})
    assert short.wait() == "failed"
    assert "3 documents were expected" in short.log("check")
    assert not billing.bucket.etags("invoices/0")

    assert airflow.trigger("invoices_from_export", {"export": "july", "invoices": 2}).wait() == "success"
    assert list(billing.bucket.etags("invoices/0")) == ["invoices/07/001.pdf", "invoices/08/002.pdf"]
    assert len(mailed(airflow, billing, 2)) == 2
