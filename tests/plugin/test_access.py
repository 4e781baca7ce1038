"""Who may see what, against a real API server."""

import re
from hashlib import sha256
from html import unescape

import pytest

from tests.support.runs import manifest
from tests.support.ui import route

pytestmark = pytest.mark.slow

PARTS = ("progress", "attempts", "dead-letters", "dead-letters.csv", "report", "lookup", "pdf")
FIRST_ROW = {"text": "inv-1", "segment": 1, "offset": 1}


def codes(stage, user, run, names=PARTS, **query):
    return {stage.get(user, route(run, name, **FIRST_ROW | query)).status_code for name in names}


def pdf_link(stage, run, text, **query):
    found = stage.get("admin", route(run, "lookup", text=text, **query)).text
    return unescape(re.search(r'href="([^"]*/pdf\?[^"]*)"', found)[1])


def test_every_route_needs_a_login(stage, invoices):
    assert codes(stage, "admin", invoices, ("task", *PARTS)) == {200}
    assert codes(stage, None, invoices, ("task", *PARTS)) == {401}
    for path in ("/runs", "/static/ui.js", "/static/ui.css"):
        assert [stage.get(user, f"/nextstream{path}").status_code for user in (None, "viewer")] == [401, 200]
    for path in ("/docs", "/redoc", "/openapi.json"):
        assert stage.get(None, f"/nextstream{path}").status_code == 404


def test_every_route_needs_the_right_to_that_dag(stage, invoices, payroll):
    shard = {"shards": 2, "map_index": 0}
    assert codes(stage, "editor", payroll, ("task", *PARTS), **shard) == {200}
    assert codes(stage, "outsider", payroll, ("task", *PARTS), **shard) == {403}
    assert codes(stage, "outsider", invoices) == {200}


def test_the_list_holds_only_the_dags_that_the_user_may_see(stage, invoices, payroll):
    assert stage.get("viewer", "/nextstream/runs").text.count("/dags/payroll/") == 1
    listed = stage.get("outsider", "/nextstream/runs").text
    assert "/dags/invoices/" in listed and "payroll" not in listed


def test_a_pdf_needs_more_than_a_viewers_rights_and_is_audited(stage, invoices):
    link = pdf_link(stage, invoices, "inv-7")
    assert stage.get("viewer", link).status_code == 403
    answer = stage.get("editor", link)
    assert answer.content == stage.bucket.get("invoices/target/7.pdf")
    assert (answer.headers["Content-Type"], answer.headers["Cache-Control"]) == ("application/pdf", "no-store")
    audit = stage.airflow.api.get("/eventLogs", params={"event": "nextstream.open_pdf"}).json()["event_logs"]
    digest = sha256(answer.content).hexdigest()
    assert [(entry["owner"], entry["dag_id"]) for entry in audit if digest in entry["extra"]] == [
        ("editor", "invoices")
    ]


def test_a_request_cannot_name_a_location(stage, invoices, payroll):
    elsewhere = {"state_uri": stage.bucket.uri("payroll/state/"), "aws_conn_id": "other", "dag_id": "payroll"}
    shown = stage.get("outsider", route(invoices, "progress", **elsewhere)).text
    assert "invoices/target" in shown and "payroll" not in shown


def test_a_forged_record_opens_no_other_dags_run(stage, payroll):
    forged = stage.point_at(stage.site("payroll"), f"payroll/render/{payroll.run_id}")
    assert codes(stage, "editor", forged, task_id="point", shards=2) == {200}
    assert codes(stage, "outsider", forged, task_id="point", shards=2) == {403}
    assert "Restricted" in stage.get("outsider", "/nextstream/runs").text
    assert "/dags/payroll/" in stage.get("editor", "/nextstream/runs").text


def test_a_run_from_outside_airflow_is_for_those_who_hold_the_connection(stage):
    site = stage.site("by-hand")
    site.write("a.jsonl", [manifest(1)])
    site.run()
    pointer = stage.point_at(site, "run")
    assert codes(stage, "admin", pointer, task_id="point") == {200}
    assert codes(stage, "editor", pointer, task_id="point") == {403}

    # Whatever lies where a checkpoint should be is reported, and never shown.
    [checkpoint] = site.state.list("checkpoints/")
    site.write(checkpoint.key, b'{"schema_version": "1.0", "run_id": ["a secret"]}', site.state)
    answer = stage.get("admin", route(pointer, "progress", task_id="point"))
    assert answer.status_code == 502 and "is damaged" in answer.text and "a secret" not in answer.text
    assert "Unreadable" in stage.get("admin", "/nextstream/runs").text
