from datetime import timedelta

import pytest

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.model.settings import UploadOptions
from airflow_provider_nextstream.outbox.pruning import prune
from airflow_provider_nextstream.outbox.reconcile import reconcile
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.status import load_statuses
from tests.support.outbox import relayed, run_without_checkpointing
from tests.support.runs import Site, manifest


def repair(site, run_id="run", **options):
    return reconcile(site.state, run_id, site.opener, repair=True, **options)


def test_a_restored_document_keeps_its_bytes_and_publication_id(site):
    site.write("a.jsonl", [manifest(number, metadata={"to": number}) for number in range(8)])
    for index in range(2):
        site.run(shard=Shard(index, 2))
    first = {it.job_id: (it.publication_id, it.metadata, it.receipt.sha256) for it in relayed(site.state)}
    for key in site.published():
        site.target.delete(key)

    report = repair(site, deep=True)

    assert (report.faults, report.totals.restored, report.totals.intact) == ([], 8, 8)
    assert {it.job_id: (it.publication_id, it.metadata, it.receipt.sha256) for it in relayed(site.state)} == first
    [status] = load_statuses(site.state, "run")
    assert (status.complete, status.totals.documents) == (True, 8)
    assert site.run(run_id="again").summary.skipped_by_idempotency == 8


def test_a_document_whose_bytes_cannot_be_repeated_is_restored_under_its_id(site):
    site.write("a.jsonl", [manifest(1, password="sample")])
    site.run(run_id="earlier")
    site.run()
    site.target.delete("1.pdf")

    assert repair(site).faults == []
    assert len({it.publication_id for it in relayed(site.state)}) == 1
    assert reconcile(site.state, "earlier").faults == []


def test_unrecorded_documents_get_their_events_and_are_not_announced_again(site):
    site.write("a.jsonl", [manifest(number, metadata={"to": number}) for number in range(3)])
    run_without_checkpointing(site)
    published = site.published()
    with pytest.raises(SetupError, match="seems to be at work"):
        repair(site)

    report = repair(site, take_over=True)

    assert (report.totals.recorded, report.totals.unrecorded, report.ok) == (3, 0, False)
    assert [it.metadata for it in relayed(site.state)] == [{"to": 0}, {"to": 1}, {"to": 2}]
    assert site.run(expected_count=3).faults == []
    assert (relayed(site.state), site.published()) == ([], published)
    assert reconcile(site.state, "run").ok


def test_an_altered_object_is_left_as_it_is(site):
    site.write("a.jsonl", [manifest(1), manifest(2)])
    site.run()
    site.write("1.pdf", b"evidence", site.target)
    site.target.delete("2.pdf")

    report = repair(site)

    assert (report.totals.altered, report.totals.restored, site.target.read("1.pdf").data) == (1, 1, b"evidence")


@pytest.mark.parametrize(
    ("lines", "why"),
    [([manifest(1, data={"total": 9})], "has changed since"), ([manifest(2)], "No line"), (None, "No line")],
)
def test_a_changed_source_restores_nothing(site, lines, why):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    site.target.delete("1.pdf")
    if lines:
        site.write("a.jsonl", lines)
    else:
        site.source.delete("a.jsonl")

    report = repair(site)

    assert why in report.findings[0].not_repaired
    assert site.published() == {}
    assert load_statuses(site.state, "run")[0].complete


def test_the_last_of_several_versions_is_restored(site):
    site.write("a.jsonl", [manifest(1, data={"version": version}, overwrite=True) for version in (1, 2, 3)])
    site.run()
    last = site.target.read("1.pdf").data
    site.target.delete("1.pdf")

    assert (repair(site).faults, site.target.read("1.pdf").data) == ([], last)


def test_a_version_that_another_run_has_corrected_is_not_brought_back(site):
    site.write("old/a.jsonl", [manifest(1)])
    site.run(source_uri=f"{site.root}/source/old/")
    site.write("new/a.jsonl", [manifest(1, data={"total": 9}, overwrite=True)])
    site.run(source_uri=f"{site.root}/source/new/", run_id="correction")
    site.target.delete("1.pdf")

    assert "'correction'" in repair(site).findings[0].not_repaired
    assert site.published() == {}
    assert repair(site, "correction").ok
    assert reconcile(site.state, "run").ok


def test_a_correction_whose_ledger_is_pruned_is_neither_altered_nor_undone(site):
    site.write("old/a.jsonl", [manifest(1)])
    site.run(source_uri=f"{site.root}/source/old/")
    site.write("new/a.jsonl", [manifest(1, data={"total": 9}, overwrite=True)])
    site.run(source_uri=f"{site.root}/source/new/", run_id="correction")
    prune(site.state, timedelta(), run_id="correction", delete=True)
    assert reconcile(site.state, "run").totals.overwritten == 1

    site.target.delete("1.pdf")

    assert "has been pruned" in repair(site).findings[0].not_repaired
    assert site.published() == {}


def test_changed_templates_restore_only_the_same_bytes(site):
    for folder in ("templates", "archive"):
        for name in ("a", "b"):
            site.write(f"{name}.html", b"<p>Invoice {{ number }}</p>", site.opener.open(f"{site.root}/{folder}/"))
    site.write("a.jsonl", [manifest(1, template="a.html"), manifest(2, template="b.html")])
    site.run(renderer=None, template_uri=f"{site.root}/templates/")
    for key in site.published():
        site.target.delete(key)
    site.write("b.html", b"<p>New design {{ number }}</p>", site.templates)

    assert "templates have changed" in repair(site).findings[0].not_repaired
    assert list(site.published()) == ["1.pdf"]
    assert repair(site, template_uri=f"{site.root}/archive/").ok


def test_a_repair_that_died_before_its_checkpoint_is_completed(site, monkeypatch):
    site.write("a.jsonl", [manifest(1, password="sample")])
    site.run()
    site.target.delete("1.pdf")
    save = RunJournal.save
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(RunJournal, "save", lambda it, rows=(), *_, **fields: 1 / 0 if rows else save(it, **fields))
        repair(site)

    assert repair(site).faults == []
    assert len({it.publication_id for it in relayed(site.state)}) == 1


def test_a_repair_keeps_the_runs_encryption(s3):
    site = Site(s3.uri())
    site.write("a.jsonl", [manifest(1)])
    site.run(upload=UploadOptions(kms_key_id="sample-key"))
    site.target.delete("1.pdf")

    assert repair(site).ok
    written = [*s3.etags("state/"), "target/1.pdf"]
    assert {s3.head(key).get("SSEKMSKeyId") for key in written} == {"sample-key"}


def test_a_runs_own_pruned_correction_is_not_undone(site):
    site.write("a.jsonl", [manifest(1)])
    site.write("b.jsonl", [manifest(1, data={"total": 9}, overwrite=True)])
    site.run()
    prune(site.state, timedelta(), delete=True)
    site.write("a.jsonl", [manifest(1), manifest(2)])
    site.run()
    for key in site.published():
        site.target.delete(key)

    assert "has been pruned" in repair(site).findings[0].not_repaired
    assert list(site.published()) == ["2.pdf"]


@pytest.mark.parametrize("mending", ["restored", "recorded"])
def test_an_older_document_does_not_close_the_dead_letter_of_its_reissue(site, mending):
    site.write("a.html", b"<p>Invoice {{ number }}</p>", site.opener.open(f"{site.root}/archive/"))
    site.write("a.html", b"<p>Invoice {{ undefined }}</p>", site.templates)
    site.write("a.jsonl", [manifest(1, template="a.html", overwrite=True)])
    old = {"renderer": None, "template_uri": f"{site.root}/archive/"}
    if mending == "restored":
        site.run(**old)
    else:
        run_without_checkpointing(site, **old)
    site.run(renderer=None, template_uri=f"{site.root}/templates/")
    if mending == "restored":
        site.target.delete("1.pdf")

    report = repair(site, template_uri=old["template_uri"])

    assert [it.kind for it in report.findings] == ["dead_letter", mending]
    assert not report.ok


def test_a_recorded_document_closes_the_dead_letter_that_it_answers(site, tmp_path):
    (tmp_path / "outage").touch()
    site.write("a.jsonl", [manifest(1, data={"fail_while": str(tmp_path / "outage")})])
    site.run()
    (tmp_path / "outage").unlink()
    run_without_checkpointing(site)

    report = repair(site, take_over=True)

    assert (report.totals.recorded, report.totals.open_dead_letters) == (1, 0)
