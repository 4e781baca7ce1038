"""Running a finished run again, as Clear does."""

import gzip
from datetime import timedelta

import pytest

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.outbox.pruning import prune
from airflow_provider_nextstream.run.execution import Run, stored_settings
from airflow_provider_nextstream.stores.local import LocalStore
from tests.support.runs import Site, json_lines, manifest
from tests.support.tiny_pdf import tiny_pdf


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def outcomes(rows):
    return [(row.job_id, row.status) for row in rows]


def test_a_prefix_is_published_once_on_s3_by_workers(s3):
    site = Site(s3.uri())
    site.write("a.jsonl", map(manifest, range(30)))
    site.write("b.jsonl.gz", gzip.compress(json_lines(map(manifest, range(30, 45)))))

    first = site.run(workers=2)
    published = site.published()
    second = site.run(run_id="another")

    assert (first.summary.commit_receipts, first.faults) == (45, [])
    assert [(row.source_offset, row.job_id) for row in site.rows()] == [(n + 1, f"inv-{n}") for n in range(45)]
    assert set(published) == {f"{n}.pdf" for n in range(45)}
    assert s3.head("target/0.pdf")["ContentType"] == "application/pdf"
    assert (second.summary.skipped_by_idempotency, second.summary.render_batch_calls) == (45, 0)
    assert site.published() == published


def test_nothing_changed_records_nothing(site):
    site.write("a.jsonl", [manifest(1), b"{broken", manifest(2, data={"fail": True})])
    site.run()
    rows = site.rows()

    result = site.run()

    assert site.rows() == rows
    assert "2 dead letters are open" in result.faults[0]


def test_a_mended_cause_closes_its_dead_letter(site, tmp_path):
    (tmp_path / "fault").touch()
    site.write("a.jsonl", [manifest(1, data={"fail_while": str(tmp_path / "fault")}), manifest(2)])
    site.run()
    (tmp_path / "fault").unlink()

    [settings] = stored_settings(site.state, "run")
    result = Run(settings).redrive()

    assert result.faults == []
    assert outcomes(site.rows()) == [("inv-1", "dead_lettered"), ("inv-2", "committed"), ("inv-1", "committed")]
    assert site.rows()[-1].supersedes == (1,)
    assert [it.resolution.kind for it in site.dead_letters(include_resolved=True)] == ["redriven"]


def test_a_replaced_file_joins_the_end_and_supersedes_its_dead_letters(site):
    site.write("a.jsonl", [manifest(1), b"{broken"])
    site.write("b.jsonl", [manifest(3)])
    site.run()
    site.write("a.jsonl", [manifest(1), manifest(2)])
    site.write("0-new.jsonl", [manifest(0)])

    result = site.run(expected_count=4)

    assert outcomes(site.rows()[3:]) == [("inv-0", "committed"), ("inv-1", "skipped"), ("inv-2", "committed")]
    assert result.faults == []


def test_a_later_success_for_the_target_supersedes_a_dead_letter(site):
    site.write("a.jsonl", [manifest(1, typo=1), manifest(1)])

    assert site.run().faults == []
    assert [it.resolution.kind for it in site.dead_letters(include_resolved=True)] == ["superseded"]


def test_a_corrected_invoice_is_a_conflict_until_overwrite_is_set(site):
    site.write("a.jsonl", [manifest(1, idempotency_key="k")])
    site.run()
    site.write("a.jsonl", [manifest(1, idempotency_key="k", data={"total": 2})])

    site.run()
    assert [it.last_error_code for it in site.dead_letters()] == ["SPEC-COMMIT-409"]

    assert site.run(overwrite=True).faults == []
    assert site.target.read("1.pdf").data == tiny_pdf(ascii({"total": 2}))
    assert len({row.publication_id for row in site.rows() if row.publication_id}) == 2


def test_changed_templates_reissue_only_under_overwrite(site):
    site.write("a.jsonl", [manifest(1, template="t.html"), manifest(2, template="t.html", overwrite=True)])
    html = {"renderer": None, "template_uri": str(site.templates.location)}
    site.write("t.html", b"<p>First {{ number }}</p>", site.templates)
    site.run(**html)
    site.write("t.html", b"<p>Second {{ number }}</p>", site.templates)

    site.run(**html)
    assert outcomes(site.rows()[2:]) == [("inv-2", "committed")]

    site.run(**html, overwrite=True)
    site.run(**html, overwrite=True)
    assert outcomes(site.rows()[3:]) == [("inv-1", "committed")]


def test_a_run_cannot_move_to_another_target(site, tmp_path):
    site.write("a.jsonl", [manifest(1)])
    site.run()

    with pytest.raises(SetupError, match="began with target_uri"):
        site.run(target_uri=str(tmp_path / "elsewhere"))


def test_another_count_than_expected_is_a_fault(site):
    site.write("a.jsonl", map(manifest, range(3)))

    assert "holds 3 documents, and 4 were expected" in site.run(expected_count=4).faults[0]


def test_a_probe_left_by_a_kill_is_cleared(site, monkeypatch):
    site.write("a.jsonl", [manifest(1)])
    with monkeypatch.context() as killed:
        killed.setattr(LocalStore, "delete", lambda store, key: None)
        site.run()
    assert len(site.published()) == 2

    site.run()

    assert list(site.published()) == ["1.pdf"]


def rows_with_a_bad_template(site, rows, group_by):
    """Every row is a dead letter, and the template has been mended since."""
    settings = site.settings(
        renderer=None,
        template_uri=str(site.templates.location),
        rows=RowSettings(output_key="{no}.pdf", template="t.html", group_by=group_by),
    )
    site.write("t.html", b"<p>{{ typo }}</p>", site.templates)
    site.write("a.jsonl", rows)
    Run(settings).execute()
    site.write("t.html", b"<p>{{ no }}</p>", site.templates)
    return Run(settings)


@pytest.mark.parametrize(("group_by", "changed"), [(None, "a.jsonl"), ("no", "a.jsonl"), ("no", "late.jsonl")])
def test_a_redrive_publishes_no_line_that_the_source_has_since_changed(site, group_by, changed):
    run = rows_with_a_bad_template(site, [{"no": 1, "amount": 1}], group_by)
    site.write(changed, [{"no": 1, "amount": 20}])

    with pytest.raises(SetupError, match="out of date"):
        run.redrive()

    assert site.published() == {}
    assert run.execute().faults == []


@pytest.mark.parametrize("group_by", [None, "no"])
def test_a_redrive_keeps_source_order_and_needs_no_source_file(site, group_by):
    run = rows_with_a_bad_template(site, [{"no": 2}, {"no": 1}], group_by)
    site.source.delete("a.jsonl")

    assert run.redrive().faults == []
    assert outcomes(site.rows()[2:]) == [("2.pdf", "committed"), ("1.pdf", "committed")]


def test_the_count_of_documents_outlasts_prunes(site):
    site.write("a.jsonl", [manifest(1), manifest(2)])
    site.write("b.jsonl", [manifest(3)])
    site.run()
    for count in (4, 5):
        assert prune(site.state, timedelta(), delete=True)[0].objects
        site.write("b.jsonl", map(manifest, range(3, count + 1)))
        assert site.run(expected_count=count).faults == []


@pytest.mark.parametrize(
    "line",
    [
        b'{"job_id": "a", "output": "1.pdf", "output": "2.pdf"}',
        b'{"job_id": "a", "output": "1.pdf", "data": {"lines": [{"at": "9:30", "total": 1.5, "total": 2}]}}',
        b'{"job_id": "\\u003a", "output": "1.pdf", "data": {"Wanda Sample": 1, "\\u0057anda Sample": 2}}',
    ],
)
def test_a_repeated_key_is_a_dead_letter(site, line):
    site.write("a.jsonl", [line, b'{"job_id": "\\u003a", "output": "3.pdf", "data": {"a": {"a": 1}, "A": 1}}'])

    site.run()

    [letter] = site.dead_letters()
    assert "more than once" in letter.last_error_message
    assert "Wanda" not in letter.last_error_message
    assert list(site.published()) == ["3.pdf"]


def test_a_setting_of_the_wrong_type_does_not_spoil_the_run(site):
    site.write("a.jsonl", [manifest(1)])

    with pytest.raises(SetupError, match="overwrite"):
        site.run(overwrite="false")

    assert site.run().summary.commit_receipts == 1


@pytest.mark.parametrize("shard", [None, Shard(0, 2)])
@pytest.mark.parametrize("rows", [None, RowSettings(output_key="{no}.pdf", group_by="no")])
def test_a_mistyped_source_leaves_no_run(site, tmp_path, shard, rows):
    with pytest.raises(SetupError, match="matches no source file"):
        site.run(source_uri=str(tmp_path / "typo"), shard=shard, rows=rows)

    assert list(site.state.list()) == []


def test_an_export_under_new_names_is_counted_once(site):
    site.write("part-1.jsonl", map(manifest, range(3)))
    site.run()
    site.source.delete("part-1.jsonl")
    site.write("part-2.jsonl", map(manifest, range(3)))

    assert "holds 3 documents, and 6 were expected" in site.run(expected_count=6).faults[0]
    assert site.run(expected_count=3).faults == []

    site.write("part-1.jsonl", map(manifest, range(3)))
    assert "holds 6 documents" in site.run(expected_count=3).faults[0]


def test_a_source_that_is_cleared_away_keeps_its_count(site):
    site.write("a.jsonl", map(manifest, range(3)))
    site.run()
    site.source.delete("a.jsonl")

    assert site.run(expected_count=3).faults == []


@pytest.mark.parametrize(("first", "then"), [(None, None), (Shard(0, 2), Shard(1, 2))])
def test_the_files_of_a_mistaken_source_are_not_missed(site, tmp_path, first, then):
    rows, other = RowSettings(output_key="{no}.pdf"), Site(tmp_path / "other")
    other.write("prices.csv", b"item,price\n1,2\n")
    site.write("a.csv", b"no,item\n1,2\n")
    with pytest.raises(SetupError, match="no header"):
        site.run(source_uri=other.settings().source_uri, rows=rows, shard=first)
    with pytest.raises(SetupError, match="matches no source file"):
        site.run(source_uri=str(tmp_path / "typo"), rows=rows, shard=first)

    assert [site.run(rows=rows, shard=it, expected_count=1).faults for it in (then, first)] == [[], []]
    assert outcomes(site.rows()) == [("1.pdf", "committed")]
