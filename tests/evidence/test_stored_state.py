"""State written by format 1.0 must open and resume. If this fails, change the code and not the fixture."""

import json
from pathlib import Path

import pytest

from airflow_provider_nextstream.cli import main
from airflow_provider_nextstream.outbox.report import last_report
from tests.support.runs import Site, json_lines, manifest
from tests.support.stored_state import BUCKET, INVOICES, JULY, STATE, STATEMENTS, restore

FIXTURE = Path(__file__).parents[1] / "fixtures" / "state-v1"


@pytest.fixture
def bucket(moto_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_server.endpoint)
    bucket = moto_server.new_bucket(BUCKET)
    restore(FIXTURE, bucket)
    yield bucket
    for key in bucket.etags():
        bucket.delete(key)
    moto_server.client.delete_bucket(Bucket=BUCKET)


@pytest.fixture
def printed(capsys):
    def run(*arguments):
        capsys.readouterr()
        assert main(arguments) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_it_reads_as_it_was_written(bucket, printed):
    written = [json.loads(line) for line in (FIXTURE / "ledger.jsonl").read_text().splitlines()]
    site = Site(bucket.uri())

    rows = printed("ledger", STATE)

    assert [{name: row[name] for name in old} for row, old in zip(rows, written, strict=True)] == written
    letters = site.dead_letters("billing/2026-07", include_resolved=True)
    assert [(it.source_offset, it.resolution and it.resolution.kind) for it in letters] == [(3, None), (4, "dismissed")]
    assert last_report(site.state, "billing/2026-07").totals.open_dead_letters == 1


def test_the_stopped_run_resumes_and_its_consumer_hears_only_the_rest(bucket, printed):
    published = bucket.etags("target/")
    stamp = bucket.head("target/7.pdf")["Metadata"]["nextstream"]
    bucket.put("templates/late.html", b"<p>Reminder {{ number }}</p>")
    bucket.put("templates/invoice.html", b"<p>Other bytes for {{ number }}</p>")

    [summary] = printed(*INVOICES, JULY, "--json")
    events = printed("relay", STATE, "--consumer=mailer", "--status=committed")

    assert (summary["fast_forwarded_by_checkpoint"], summary["source_read"]) == (7, 3)
    assert [event["job_id"] for event in events] == ["inv-4", "inv-5", "inv-6", "inv-7", "inv-3"]
    assert events[3]["receipt"]["idempotent_reuse"]
    assert events[3]["publication_id"] in stamp
    assert bucket.etags("target/").items() > published.items()
    assert main(["reconcile", STATE, JULY, "--deep", "--consumer=mailer"]) == 0
    assert printed(*INVOICES, "--run-id=again", "--max-dead-letters=1", "--json")[0]["skipped_by_idempotency"] == 8


def test_its_stamps_tell_reconcile_what_went_unrecorded(bucket):
    main(["reconcile", STATE, JULY])

    findings = last_report(Site(bucket.uri()).state, "billing/2026-07").findings
    assert [it.target for it in findings if it.kind == "unrecorded"] == [bucket.uri("target/7.pdf")]


def test_its_settings_are_enough_to_redrive(bucket, printed):
    bucket.put("templates/late.html", b"<p>Reminder {{ number }}</p>")

    [summary] = printed("redrive", STATE, JULY, "--json")

    assert (summary["commit_receipts"], summary["totals"]["open_dead_letters"]) == (1, 0)


def test_its_marks_hold_an_explicit_key(bucket, printed):
    bucket.put("later/a.jsonl", json_lines([manifest(99, idempotency_key="2", template="invoice.html")]))

    [summary] = printed(*INVOICES, f"--source={bucket.uri('later/')}", "--run-id=later", "--json")

    assert summary["skipped_by_idempotency"] == 1


@pytest.mark.parametrize("shard", ["0/2", "1/2"])
def test_shards_of_grouped_rows_keep_their_place_and_their_keys(bucket, printed, shard):
    [resumed] = printed(*STATEMENTS, "--run-id=statements", f"--shard={shard}", "--json")
    [afresh] = printed(*STATEMENTS, "--run-id=again", f"--shard={shard}", "--json")

    assert resumed["source_read"] == 0
    assert afresh["skipped_by_idempotency"] == afresh["source_read"] == resumed["final_committed_offset"] > 0
