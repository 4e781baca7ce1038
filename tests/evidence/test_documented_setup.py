"""The manual's IAM policy, lifecycle rules and stored fields, held against a real server and the code."""

import json
import re
from pathlib import Path

import pytest

from airflow_provider_nextstream.cli import main
from airflow_provider_nextstream.model.checkpoint import SCHEMA_VERSION, RunCheckpoint
from airflow_provider_nextstream.model.records import JobTerminalEvent
from tests.support.runs import Site, json_lines, manifest

DOCS = Path(__file__).parents[2] / "docs"


def json_in(page):
    return re.search(r"```json\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


@pytest.fixture
def acme(minio):
    minio.put("templates/note.html", b"<p>{{ number }}</p>")
    minio.put("manifests/a.jsonl", json_lines(manifest(n, template="note.html") for n in range(3)))
    return minio


def keep_to_the_policy(bucket, monkeypatch, without=None):
    policy = json.loads(json_in("aws.md").replace(":::acme", f":::{bucket.name}"))
    for statement in policy["Statement"]:
        statement["Action"] = [it for it in statement["Action"] if (statement["Sid"], it) != without]
    policy["Statement"] = [statement for statement in policy["Statement"] if statement["Action"]]
    session = bucket.server.client_for("sts").assume_role(
        RoleArn="arn:aws:iam::123456789012:role/billing", RoleSessionName="billing", Policy=json.dumps(policy)
    )["Credentials"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", session["AccessKeyId"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", session["SecretAccessKey"])
    monkeypatch.setenv("AWS_SESSION_TOKEN", session["SessionToken"])


def command(bucket, name, *options):
    if name == "run":
        places = {"source": "manifests/", "templates": "templates/", "target": "invoices/"}
        options = (*options, "--workers=0", *(f"--{place}={bucket.uri(key)}" for place, key in places.items()))
    return main([name, f"--state={bucket.uri('nextstream/')}", "--run-id=july", *options])


def test_the_least_policy_is_enough(acme, monkeypatch):
    keep_to_the_policy(acme, monkeypatch)

    assert command(acme, "run") == 0
    assert command(acme, "run", "--overwrite", "--watermark=COPY") == 0
    acme.delete("invoices/1.pdf")
    assert command(acme, "reconcile", "--repair") == 0
    assert command(acme, "relay", "--consumer=mailer") == 0
    assert command(acme, "redrive") == 0
    assert set(acme.etags("invoices/")) == {f"invoices/{n}.pdf" for n in range(3)}


@pytest.mark.parametrize(
    ("without", "status"),
    [
        (("List", "s3:ListBucket"), 2),
        (("ReadInput", "s3:GetObject"), 2),
        (("Publish", "s3:GetObject"), 2),
        (("Publish", "s3:PutObject"), 2),
        (("RemoveProbes", "s3:DeleteObject"), 0),
    ],
    ids=str,
)
def test_only_the_removal_of_probes_can_be_left_out(acme, monkeypatch, capsys, without, status):
    keep_to_the_policy(acme, monkeypatch, without)

    assert command(acme, "run") == status

    assert ("Grant s3:" in capsys.readouterr().err) == bool(status)
    assert ("invoices/0.pdf" in acme.etags()) != bool(status)


def test_the_lifecycle_rules_expire_marks_and_nothing_else(acme):
    command(acme, "run")
    rules = json.loads(json_in("stored-format.md"))

    acme.server.client.put_bucket_lifecycle_configuration(Bucket=acme.name, LifecycleConfiguration=rules)

    expiring = [key for key in acme.etags() if "Expiration" in acme.head(key)]
    assert len(expiring) == 3
    assert expiring == list(acme.etags("nextstream/marks/"))


def test_what_expired_marks_cost(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", [manifest(1), manifest(2), manifest(3, idempotency_key="k")])
    site.run()
    for mark in list(site.state.list("marks/")):
        site.state.delete(mark.key)
    site.target.delete("2.pdf")
    site.write("a.jsonl", [manifest(1), manifest(2), manifest(4, idempotency_key="k")])

    site.run(run_id="later")

    known = {row.publication_id for row in site.rows()}
    outcomes = [(row.status, row.publication_id in known) for row in site.rows("later")]
    assert outcomes == [("committed", True), ("committed", False), ("committed", False)]


def test_every_stored_field_is_documented():
    page = (DOCS / "stored-format.md").read_text()
    fields = RunCheckpoint.__struct_fields__ + JobTerminalEvent.__struct_fields__

    assert f"**{SCHEMA_VERSION}**" in page
    assert [name for name in fields if f"`{name}`" not in page] == []
