"""Orders of events in which a target could be left stale, or a dead letter closed, with nobody told."""

import shutil

import pytest

from airflow_provider_nextstream.engine.in_process import InProcessEngine
from airflow_provider_nextstream.model.errors import FencedError, StreamProcessorError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.run.execution import Run
from tests.support.runs import Site, manifest


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def version(name, **data):
    return manifest(1, job_id=name, template="t.html", overwrite=True, data={"version": name, **data})


def holds(site, name):
    return f"'version': '{name}'".encode().hex().encode() in site.target.read("1.pdf").data


def edit_templates(site, text):
    site.write("t.html", f"<p>{text} {{{{ version }}}}</p>".encode(), site.templates)
    return {"template_uri": str(site.templates.location), "renderer": None}


def test_a_redrive_does_not_undo_a_later_line_that_was_skipped(site, tmp_path):
    (tmp_path / "fault").touch()
    site.write("a.jsonl", [version("a"), version("b", fail_while=str(tmp_path / "fault")), version("a")])
    site.run()
    (tmp_path / "fault").unlink()

    assert site.run().faults == []
    assert holds(site, "a")


def test_a_reissue_does_not_close_a_later_lines_conflict(site):
    site.write("a.jsonl", [version("a"), manifest(1, job_id="rival", html="<p>Rival</p>")])
    site.run(**edit_templates(site, "first"))

    site.run(**edit_templates(site, "second"))

    assert [(it.job_id, it.last_error_code) for it in site.dead_letters()] == [("rival", "SPEC-COMMIT-409")]


def test_a_reissue_does_not_bring_back_a_version_that_was_overwritten(site):
    site.write("a.jsonl", [version("a"), version("b")])
    site.run(**edit_templates(site, "first"))

    site.run(**edit_templates(site, "second"))

    assert [row.job_id for row in site.rows()] == ["a", "b", "b"]


def test_a_reissue_that_fails_stays_a_dead_letter_until_it_is_published(site):
    site.write("a.jsonl", [version("a")])
    site.run(**edit_templates(site, "first"))
    broken = edit_templates(site, "{{ undefined_name }}")

    assert site.run(**broken).faults
    assert site.run(**broken).faults
    assert site.run(**edit_templates(site, "mended")).faults == []
    assert [row.status for row in site.rows()] == ["committed", "dead_lettered", "committed"]


def test_a_replay_that_cannot_be_rendered_does_not_settle_for_the_old_templates(site):
    def die(row, manifest, state):
        raise OSError

    site.write("a.jsonl", [version("a")])
    with pytest.raises(StreamProcessorError):
        Run(site.settings(**edit_templates(site, "first")), on_outcome=die).execute()

    site.run(**edit_templates(site, "{{ undefined_name }}"))

    assert list(site.published()) == ["1.pdf"]
    assert [row.status for row in site.rows()] == ["dead_lettered"]


def test_a_changed_row_pattern_reissues_under_overwrite(site):
    site.write("a.csv", b"number,version\n1,a\n")
    site.write("new.html", b"<p>New {{ version }}</p>", site.templates)
    templates = edit_templates(site, "Old")

    for name in ("t.html", "new.html", "new.html"):
        site.run(**templates, overwrite=True, rows=RowSettings(output_key="{number}.pdf", template=name))

    assert [(row.status, row.repeat) for row in site.rows()] == [("committed", False), ("committed", True)]


def test_a_run_id_used_again_with_fresh_state_is_another_writer(site, tmp_path):
    site.write("a.jsonl", [manifest(2), version("a")])
    site.run()
    shutil.rmtree(tmp_path / "state")
    site.write("a.jsonl", [version("b"), manifest(2)])

    site.run()

    assert holds(site, "b")


def test_an_attempt_that_was_taken_over_does_not_replace_another_runs_document(site, monkeypatch):
    site.write("a.jsonl", [version("old")])
    render_batch = InProcessEngine.render_batch

    def render_late(engine, manifests):
        monkeypatch.undo()
        site.run()
        site.write("a.jsonl", [version("corrected")])
        site.run(run_id="correction")
        return render_batch(engine, manifests)

    monkeypatch.setattr(InProcessEngine, "render_batch", render_late)

    with pytest.raises(FencedError):
        site.run()
    assert holds(site, "corrected")


def test_a_reissue_names_a_file_that_has_gone_and_finishes_when_it_is_back(site):
    site.write("a.jsonl", [version("a")])
    site.run(**edit_templates(site, "first"))
    site.source.delete("a.jsonl")
    templates = edit_templates(site, "second")

    assert site.run(**templates).faults
    site.write("a.jsonl", [version("a")])

    assert site.run(**templates).faults == []
    assert [row.error_code or row.status for row in site.rows()] == ["committed", "SPEC-SOURCE-MISSING", "committed"]
