import csv
import io
import os
import time
from pathlib import Path

import pytest

from airflow_provider_nextstream.model.errors import StateCorruptError, StoreError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.outbox import report as reports
from airflow_provider_nextstream.outbox.audit import objects, worksheet
from airflow_provider_nextstream.outbox.reconcile import reconcile
from airflow_provider_nextstream.outbox.relay import Relay
from airflow_provider_nextstream.outbox.sinks.protocol import EventRefusedError
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from tests.support.outbox import Counting, relayed, run_without_checkpointing
from tests.support.runs import Site, manifest


def found(site, run_id="run", **options):
    report = reconcile(site.state, run_id, site.opener, **options)
    totals = report.totals
    assert totals.objects_expected == totals.intact + totals.overwritten + totals.missing + totals.altered
    assert totals.ledger_rows == totals.committed + totals.skipped + totals.dead_lettered
    return report, sorted((it.kind, it.target.rpartition("/")[2]) for it in report.findings if it.target)


class CountingOpener:
    def __init__(self, site):
        self._site, self.target = site, Counting(site.target)

    def open(self, folder, upload=None):
        is_target = str(folder).rstrip("/").endswith("/target")
        return self.target if is_target else self._site.opener.open(folder, upload)


def corrected(number, version):
    return manifest(number, data={"version": version}, overwrite=True)


def test_a_healthy_run_costs_one_listing_and_no_download(site):
    site.write("a.jsonl", [*map(manifest, range(20)), manifest(3)])
    site.run()
    site.write("stranger.pdf", b"not ours", site.target)
    opener = CountingOpener(site)

    report = reconcile(site.state, "run", opener)

    assert (report.ok, report.totals.intact, report.totals.skipped) == (True, 20, 1)
    assert report.totals.bytes_expected == sum(len(site.target.read(f"{n}.pdf").data) for n in range(20))
    assert opener.target.requests == [("list", "")]


@pytest.mark.parametrize("deep", [False, True])
def test_every_kind_of_damage_to_a_bucket_is_found(s3, deep):
    site, client = Site(s3.uri()), s3.server.client
    site.write("a.jsonl", map(manifest, range(10)))
    site.run()
    old, old_stamp = s3.get("target/6.pdf"), s3.head("target/6.pdf")["Metadata"]
    site.write("b.jsonl", [corrected(6, 2)])
    site.run()
    site.write("c.jsonl", [manifest(10)])
    run_without_checkpointing(site)

    def put(key, data, metadata):
        client.put_object(Bucket=s3.name, Key=f"target/{key}", Body=data, Metadata=metadata)

    s3.delete("target/0.pdf")
    put("1.pdf", b"something else", {})
    put("2.pdf", b"", s3.head("target/2.pdf")["Metadata"])
    put("3.pdf", s3.get("target/3.pdf").replace(b"%PDF", b"%PDX"), s3.head("target/3.pdf")["Metadata"])
    client.copy_object(Bucket=s3.name, Key="target/4.pdf", CopySource=f"{s3.name}/target/9.pdf")
    client.copy_object(Bucket=s3.name, Key="target/moved.pdf", CopySource=f"{s3.name}/target/5.pdf")
    s3.delete("target/5.pdf")
    put("6.pdf", old, old_stamp)
    put("7.pdf", s3.get("target/7.pdf"), {})  # the right bytes without their stamp are no damage
    put("odd//key.pdf", b"a stranger's", {})

    report, findings = found(site, deep=deep)

    altered = [("altered", f"{number}.pdf") for number in (1, 2, 3, 4, 6)]
    assert findings == [*altered, ("missing", "0.pdf"), ("missing", "5.pdf"), ("unrecorded", "10.pdf")]
    assert (report.ok, report.totals.intact, report.totals.lines_not_reached) == (False, 3, 1)


def test_only_deep_sees_decay_that_the_listing_hides(site, tmp_path):
    site.write("a.jsonl", [manifest(1), manifest(2)])
    site.run()
    path = tmp_path / "target/1.pdf"
    before = path.stat()
    with path.open("r+b") as file:
        file.write(b"X")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    os.utime(tmp_path / "target/2.pdf")  # another ETag for the same bytes

    assert found(site)[1] == []
    assert found(site, deep=True)[1] == [("altered", "1.pdf")]


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("overwriter", ["same run", "another run", "not checkpointed", "other state"])
def test_a_rightful_overwrite_is_not_altered(site, overwriter, deep):
    site.write("first/a.jsonl", [manifest(1), manifest(2)])
    site.run(source_uri=f"{site.root}/source/first/")
    site.write("first/b.jsonl" if overwriter == "same run" else "second/b.jsonl", [corrected(1, 2)])
    second = {"source_uri": f"{site.root}/source/second/", "run_id": "second"}
    if overwriter == "same run":
        site.run(source_uri=f"{site.root}/source/first/")
    elif overwriter == "not checkpointed":
        run_without_checkpointing(site, **second)
    else:
        site.run(**second, state_uri=f"{site.root}/{'state' if overwriter == 'another run' else 'other'}/")

    report, _ = found(site, deep=deep)

    assert (report.faults, report.totals.overwritten) == ([], overwriter != "same run")


def test_going_back_to_an_earlier_runs_version_is_altered(s3):
    site = Site(s3.uri())
    site.write("a.jsonl", [corrected(1, 1)])
    site.run(run_id="earlier")
    old, stamp = s3.get("target/1.pdf"), s3.head("target/1.pdf")["Metadata"]
    site.write("a.jsonl", [corrected(1, 2)])
    site.run()
    s3.server.client.put_object(Bucket=s3.name, Key="target/1.pdf", Body=old, Metadata=stamp)

    assert found(site)[1] == [("altered", "1.pdf")]


def test_the_receipts_of_skipped_rows_are_checked_wherever_they_point(site, tmp_path):
    site.write("a.jsonl", [manifest(number, idempotency_key=f"key-{number}") for number in range(4)])
    site.run(run_id="earlier")
    site.run(target_uri=f"{site.root}/elsewhere/")
    assert found(site)[0].totals.intact == 4

    site.target.delete("2.pdf")
    (tmp_path / "target/3.pdf").write_bytes(b"changed")

    assert found(site)[1] == [("altered", "3.pdf"), ("missing", "2.pdf")]


def test_an_object_whose_line_was_withdrawn_after_a_crash_is_found(site):
    site.write("a.jsonl", [manifest(1), manifest(2)])
    run_without_checkpointing(site)
    site.write("a.jsonl", [manifest(1)])
    site.run()

    assert found(site)[1] == [("unrecorded", "2.pdf")]


def test_what_another_run_has_adopted_is_recorded(site):
    site.write("a.jsonl", [manifest(1)])
    run_without_checkpointing(site)
    site.run(run_id="second")

    assert found(site)[1] == []


def test_older_objects_and_those_of_other_runs_cost_no_request(site, tmp_path):
    site.write("last year.pdf", b"old", site.target)
    os.utime(tmp_path / "target/last year.pdf", (0, time.time() - 3600))
    site.write("a.jsonl", [manifest(1)])
    run_without_checkpointing(site)
    site.run()
    site.write("other/a.jsonl", [manifest(2)])
    site.run(run_id="other", source_uri=f"{site.root}/source/other/")
    opener = CountingOpener(site)

    assert reconcile(site.state, "run", opener).totals.unrecorded == 0
    assert opener.target.requests == [("list", "")]


def test_a_small_run_in_a_huge_folder_is_not_listed_to_the_end(site, monkeypatch):
    monkeypatch.setattr(objects, "_ALWAYS_LISTED", 2)
    monkeypatch.setattr(objects, "_LISTED_PER_ROW", 0)
    site.write("a.jsonl", map(manifest, range(6)))
    site.run()
    site.target.delete("4.pdf")

    report, findings = found(site)

    assert (findings, report.totals.intact) == ([("missing", "4.pdf")], 5)


def test_a_shard_that_never_ran_or_missed_a_file_is_named(site):
    site.write("a.jsonl", map(manifest, range(30)))
    site.run(shard=Shard(0, 3))
    site.write("b.jsonl", map(manifest, range(30, 60)))
    site.run(shard=Shard(1, 3))

    report, _ = found(site)

    assert (report.ok, report.missing_shards, report.stale_shards) == (False, [2], [0])
    assert report.totals.lines_not_reached == 60 - len(site.published())

    for index in (0, 2):
        site.run(shard=Shard(index, 3))
    report, _ = found(site)
    assert (report.faults, report.totals.intact) == ([], 60)


def test_changing_the_number_of_shards_counts_each_object_once(site):
    site.write("a.jsonl", map(manifest, range(12)))
    for shard in (Shard(0, 3), Shard(0, 2), Shard(1, 2)):
        site.run(shard=shard)

    report, _ = found(site)

    assert (report.faults, report.totals.objects_expected) == ([], 12)


def test_grouped_rows_reconcile_and_are_repaired(site):
    site.write("a.csv", b"no,item\n1,a\n2,b\n1,c\n")
    site.run(rows=RowSettings(output_key="{no}.pdf", group_by="no"))
    before = site.target.read("1.pdf").data
    site.target.delete("1.pdf")

    report, findings = found(site, repair=True)

    assert (report.faults, findings, site.target.read("1.pdf").data) == ([], [("restored", "1.pdf")], before)


def test_a_source_that_was_archived_is_no_fault(site):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    site.source.delete("a.jsonl")

    assert found(site)[0].faults == []


def test_lag_is_reported_for_all_and_is_a_fault_for_those_named(site):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    relayed(site.state)
    site.write("b.jsonl", [manifest(2), manifest(3)])
    site.run()

    report, _ = found(site)
    assert (report.ok, report.undelivered) == (True, {"mailer": 2})
    report, _ = found(site, consumers=["mailer", "never relayed"])
    assert (len(report.faults), report.undelivered) == (2, {"mailer": 2, "never relayed": 3})


def test_parked_events_and_open_dead_letters_are_faults(site):
    def refuse(event):
        raise EventRefusedError("No.")

    site.write("a.jsonl", [manifest(1), manifest(2, data={"fail": True})])
    site.run()
    assert found(site, max_dead_letters=1)[0].ok
    Relay(site.state, "mailer", CallableSink(refuse), statuses=["committed"], park=True).deliver()

    report, findings = found(site)

    assert (findings, len(report.faults)) == ([("dead_letter", "2.pdf"), ("parked", "1.pdf")], 2)


def test_the_stored_tables_hold_every_finding_as_text(site, monkeypatch):
    monkeypatch.setattr(reports, "_FINDINGS_IN_CSV", 2)
    job_ids = ["=1+1", "007", 'Müller;=2\n"x"']
    site.write("a.jsonl", [manifest(number, job_id=job_id) for number, job_id in enumerate(job_ids)])
    site.run()
    for key in site.published():
        site.target.delete(key)

    report, _ = found(site)

    stored, totals, *parts = (Path(uri).read_bytes() for uri in report.files)
    assert reports.Report.from_json(stored) == reports.last_report(site.state, "run") == report
    assert ["missing", "3"] in csv.reader(io.StringIO(totals.decode("utf-8-sig")))
    rows = [row for part in parts for row in csv.DictReader(io.StringIO(part.decode("utf-8-sig")))]
    assert (len(parts), [row["job_id"] for row in rows]) == (2, ["'=1+1", "'007", job_ids[2]])


def test_a_reader_without_the_right_to_write_can_reconcile(site):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    state = Counting(site.state)

    assert reconcile(state, "run", store_report=False).ok
    assert {method for method, _ in state.requests} == {"list", "read"}


def test_a_full_disk_is_explained(site, monkeypatch):
    monkeypatch.setattr(worksheet, "_SCHEMA", worksheet._SCHEMA + "PRAGMA max_page_count = 1;")
    site.write("a.jsonl", [manifest(1)])
    site.run()

    with pytest.raises(StoreError, match=r"disk is full.*TMPDIR"):
        reconcile(site.state, "run")


def test_a_late_file_that_cannot_be_read_is_not_reached(tmp_path):
    site = Site(tmp_path)
    site.write("a.csv", b"no,item\n1,Widget\n")
    site.run(rows=RowSettings(output_key="{no}.pdf", group_by="no"))
    site.write("late.csv", b"no,item\n1,Delivery\n,Service\n")

    report = reconcile(site.state, "run")

    assert not report.ok
    assert [(it.kind, it.detail[:16]) for it in report.findings] == [("not_reached", "late.csv, line 3")]


@pytest.mark.parametrize(("late", "removed"), [("c.csv", "a.csv"), ("c.csv.zst", None)])
def test_late_rows_that_a_grouped_run_would_refuse_are_not_reached(site, late, removed):
    site.write("a.csv", b"no,item\n1,Widget\n")
    site.write("b.csv", b"no,item\n2,Widget\n")
    site.run(rows=RowSettings(output_key="{no}.pdf", group_by="no"))
    if removed:
        site.source.delete(removed)
        assert found(site)[0].ok
    site.write(late, b"no,item\n3,Widget\n")

    report, _ = found(site)

    assert (report.ok, [it.kind for it in report.findings]) == (False, ["not_reached"])


def test_an_export_that_was_packed_where_it_lay_is_no_fault(site):
    site.write("a.csv", b"no,item\n1,Widget\n")
    site.run(rows=RowSettings(output_key="{no}.pdf", group_by="no"))
    site.write("a.zip", b"packed")
    site.source.delete("a.csv")

    assert found(site)[0].ok


def test_the_lines_of_a_vanished_file_that_is_back_are_not_reached(site, tmp_path):
    site.write("a.jsonl", map(manifest, range(7)))
    site.write("b.jsonl", [manifest(7)])
    run_without_checkpointing(site)
    for key in site.published():
        site.target.delete(key)
    (tmp_path / "source/a.jsonl").rename(tmp_path / "away")
    site.run()
    assert found(site, max_dead_letters=1)[0].ok
    (tmp_path / "away").rename(tmp_path / "source/a.jsonl")

    report, _ = found(site, max_dead_letters=1)

    assert (report.ok, report.totals.lines_not_reached) == (False, 7)
    site.run()
    assert found(site)[0].ok


def test_a_damaged_list_of_pinned_files_does_not_reconcile(site, tmp_path):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    [plan] = tmp_path.glob("state/runs/*/attempts/*.files.json.gz")
    plan.write_bytes(b"decayed")

    with pytest.raises(StateCorruptError, match="damaged"):
        found(site)
