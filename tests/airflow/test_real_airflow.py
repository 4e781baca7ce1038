"""The run operator under a real API server, scheduler and LocalExecutor."""

import json
import signal
import socket
import subprocess
from base64 import b64encode
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.starters import starter_files
from airflow_provider_nextstream.starters.samples import invoice_manifests
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from demo.cluster import PATIENCE, AirflowCluster, aws_connection, is_alive
from tests.support.programs import need_program
from tests.support.runs import Site, manifest
from tests.support.servers import wait_until
from tests.support.signing import PASSPHRASE, signature_report, signing_key

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def statsd():
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def airflow(tmp_path_factory, moto_server, statsd):
    environment = {
        "AIRFLOW__METRICS__STATSD_ON": "True",
        "AIRFLOW__METRICS__STATSD_HOST": "127.0.0.1",
        "AIRFLOW__METRICS__STATSD_PORT": str(statsd.getsockname()[1]),
        "AIRFLOW__METRICS__METRICS_ALLOW_LIST": "^nextstream",
    }
    key = {"private_key_base64": b64encode(signing_key().pkcs12).decode()}
    connections = {
        "aws_default": json.loads(aws_connection(moto_server.endpoint)),
        "signing": {"conn_type": "generic", "password": PASSPHRASE, "extra": key},
    }
    home = tmp_path_factory.mktemp("airflow")
    with AirflowCluster(home, Path(__file__).with_name("dags"), environment=environment) as airflow:
        for conn_id, fields in connections.items():  # in the database, where users keep them
            stored = fields | {"connection_id": conn_id, "extra": json.dumps(fields["extra"])}
            airflow.api.post("/connections", json=stored).raise_for_status()
        yield airflow


@pytest.fixture
def site(s3):
    return Site(s3.uri())


def slow_manifests(count, seconds):
    return [manifest(number, data={"number": number, "sleep": seconds}) for number in range(count)]


def run_id_of(run):
    return f"{run.dag_id}/render/{run.run_id}"


def checkpoint_of(site, run):
    return next(iter(Checkpoints(site.state).all(run_id_of(run))), None)


def under_way(airflow, dag_id, site):
    """A run that has checkpointed some documents, and its task's process and workers."""
    run = airflow.trigger(dag_id, {"root": site.root})

    def has_begun():
        assert not run.final_state(), run.log("render")
        return (checkpoint := checkpoint_of(site, run)) and checkpoint.committed_offset

    wait_until(has_begun, "the first checkpoint", PATIENCE, 0.3)
    task = run.process("render")
    workers = task.children(recursive=True)
    assert len(workers) >= 2
    return run, [task, *workers]


def assert_stopped_cleanly(site, run, processes):
    assert run.wait() == "failed"
    checkpoint = checkpoint_of(site, run)
    assert checkpoint.state is RunState.STOPPED
    assert run.xcom("render")["final_committed_offset"] == checkpoint.committed_offset == len(site.rows(run_id_of(run)))
    assert not any(map(is_alive, processes[1:]))


def test_a_killed_task_is_retried_and_resumes(airflow, site):
    site.write("a.jsonl", slow_manifests(400, 0.05))
    run, processes = under_way(airflow, "retried", site)
    assert run.xcom("render", "nextstream")["run_id"] == run_id_of(run)
    killed_at = datetime.now().astimezone()
    processes[0].kill()
    wait_until(lambda: not any(map(is_alive, processes)), "the workers to follow their task", 30)

    assert run.wait() == "success"
    task, summary = run.task("render"), run.xcom("render")
    assert task["try_number"] == 2
    # A child that outlived the task would hold the retry back by a minute.
    assert (datetime.fromisoformat(task["start_date"]) - killed_at).total_seconds() < 50
    assert 0 < summary["fast_forwarded_by_checkpoint"] == 400 - summary["commit_receipts"]
    assert [(row.job_id, row.status) for row in site.rows(run_id_of(run))] == [
        (f"inv-{number}", "committed") for number in range(400)
    ]
    assert len(site.published()) == 400
    assert "a second" in run.log("render", 2) and "400 committed, 0 skipped" in run.log("render", 2)


def test_sigterm_checkpoints_and_fails(airflow, site):
    site.write("a.jsonl", slow_manifests(10_000, 0.1))
    run, processes = under_way(airflow, "not_retried", site)
    run.signal("render", signal.SIGTERM)
    assert_stopped_cleanly(site, run, processes)


def test_execution_timeout_checkpoints_and_fails(airflow, site):
    site.write("a.jsonl", slow_manifests(10_000, 0.1))
    run, processes = under_way(airflow, "timed", site)
    assert_stopped_cleanly(site, run, processes)
    assert "Timeout" in run.log("render")


def test_fix_it_and_press_clear(airflow, site, statsd, tmp_path):
    outage = tmp_path / "outage"
    outage.touch()
    site.write("a.jsonl", [manifest(1), manifest(2, data={"fail_while": str(outage)})])
    site.write("b.jsonl", [manifest(3), b"{broken"])
    metrics_sent(statsd)
    run = airflow.trigger("retried", {"root": site.root})

    assert run.wait() == "failed"
    assert run.task("render")["try_number"] == 1
    assert run.xcom("render")["totals"]["open_dead_letters"] == 2
    assert "a secret from the document" not in run.log("render")
    assert "airflow.nextstream.open_dead_letters:2|g" in (sent := metrics_sent(statsd))
    assert sum(int(it.split(":")[1].removesuffix("|c")) for it in sent if ".committed:" in it) == 2
    before = site.published()

    outage.unlink()
    site.write("b.jsonl", [manifest(3), manifest(4)])
    site.write("c.jsonl", [manifest(5)])
    run.clear("render")

    assert run.wait() == "success"
    assert sorted(site.published()) == [f"{number}.pdf" for number in range(1, 6)]
    assert before.items() <= site.published().items()
    assert run.xcom("render")["commit_receipts"] == 3


def metrics_sent(statsd):
    lines = []
    with suppress(BlockingIOError):
        while True:
            lines.append(statsd.recv(65536).decode())
    return lines


def test_mapping_over_a_bare_range_fails_without_retry(airflow, site):
    site.write("a.jsonl", [manifest(1)])
    run = airflow.trigger("bare_range", {"root": site.root})

    assert run.wait() == "failed"
    assert {(task["state"], task["try_number"]) for task in run.tasks()} == {("failed", 1)}
    assert "list(range(3))" in run.log("render", map_index=0)
    assert not site.published()


def test_a_rescheduled_sensor_starts_a_mapped_task_group_whose_copies_keep_apart(airflow, site):
    site.write("a.jsonl", [manifest(1)])
    run = airflow.trigger("tenants", {"root": site.root})
    wait_until(lambda: run.task("exported")["state"] == "up_for_reschedule", "the sensor to reschedule", PATIENCE, 0.5)
    site.write("_SUCCESS", b"")

    assert run.wait() == "success"
    for index in range(2):
        assert run.xcom("tenant.mail", "nextstream", index)["run_id"] == f"tenants/tenant.render/{run.run_id}/{index}"
        assert run.xcom("tenant.mail", map_index=index)["delivered"] == 1


def test_pdf_options(airflow, site, tmp_path):
    options = {
        "archival": {"conformance": "PDF/A-3b", "attachments": [{"name": "lines.csv", "content": "a,b"}]},
        "locked": {"password": "customer secret"},
        "signed": {"signature": True},
        "linear": {"linearize": True},
    }
    for name, content in starter_files().items():
        site.write(name, content, site.templates)
    invoices = zip(invoice_manifests(4), options.items(), strict=True)
    site.write("a.jsonl", [invoice | fields | {"output": f"{name}.pdf"} for invoice, (name, fields) in invoices])
    run = airflow.trigger("pdf_options", {"root": site.root})
    assert run.wait() == "success", run.log("render")

    pdfs = {name: site.target.read(f"{name}.pdf").data for name in options}
    for name, data in pdfs.items():
        (tmp_path / f"{name}.pdf").write_bytes(data)
        text = PdfReader(BytesIO(data), password=options[name].get("password")).pages[0].extract_text()
        assert "DRAFT" in text and "INV-2026-" in text
    assert PdfReader(BytesIO(pdfs["locked"])).is_encrypted
    assert PdfReader(BytesIO(pdfs["archival"])).attachments["lines.csv"] == [b"a,b"]
    assert "Signature is Valid" in signature_report(tmp_path / "signed.pdf")
    assert "no linearization errors" in judged("qpdf", "--check-linearization", tmp_path / "linear.pdf")
    assert judged("verapdf", "--flavour", "3b", "--format", "text", tmp_path / "archival.pdf").startswith("PASS")

    told = "".join(path.read_text() for path in (airflow.home / "logs" / "dag_id=pdf_options").rglob("*.log"))
    told += json.dumps([run.xcom("render"), run.task("render")])
    for secret in ("customer secret", PASSPHRASE, b64encode(signing_key().pkcs12).decode()[:80]):
        assert secret not in told


def judged(program, *arguments):
    return subprocess.run([need_program(program), *arguments], capture_output=True, text=True).stdout


def test_the_airflow_command_uses_a_stored_connection_and_the_configured_state(airflow, site, monkeypatch):
    monkeypatch.setitem(airflow.environment, "AIRFLOW__NEXTSTREAM__STATE_URI", f"{site.root}/state/")
    site.write("a.jsonl", [manifest(1), b"{broken"])
    places = [word for name in ("source", "target") for word in (f"--{name}", f"{site.root}/{name}/")]
    command = ["run", *places, "--run-id", "by hand", "--renderer", "tests.support.renderers:trivial", "--json"]

    done = airflow.cli("nextstream", *command, "--conn-id", "aws_default", check=False)
    assert done.returncode == 1, done.stderr
    assert json.loads(done.stdout)["commit_receipts"] == 1
    assert len(site.rows("by hand")) == 2

    done = airflow.cli("nextstream", "--conn-id", "aws_defualt", *command, check=False)
    assert (done.returncode, json.loads(done.stdout)["error"]) == (2, "SetupError")
    assert "no Airflow connection 'aws_defualt'" in done.stderr and "Traceback" not in done.stderr


def test_airflow_finds_the_provider_and_its_settings(airflow):
    providers = airflow.api.get("/providers").json()["providers"]
    assert "airflow-provider-nextstream" in [provider["package_name"] for provider in providers]
    assert airflow.cli("config", "get-value", "nextstream", "aws_conn_id").stdout.split()[-1] == "aws_default"
