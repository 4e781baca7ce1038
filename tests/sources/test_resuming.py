import pytest

from airflow_provider_nextstream.model.errors import ObjectChangedError
from airflow_provider_nextstream.model.limits import MIB
from airflow_provider_nextstream.sources.files import FileSource
from tests.support.runs import json_lines, manifest
from tests.support.sources import Files


def three_files():
    return Files({f"{name}.jsonl": json_lines([manifest(f"{name}1"), manifest(f"{name}2")]) for name in "abc"})


def test_finished_files_are_not_opened_again():
    files = three_files()
    end_of_b = files.entries()[3].position
    files.store.delete("a.jsonl")
    files.store.delete("b.jsonl")
    assert [(entry.file, entry.error) for entry in files.entries(end_of_b)] == [("c.jsonl", None)] * 2


def test_progress_is_the_share_of_the_bytes():
    assert [it.position.fraction for it in three_files().entries()] == pytest.approx([n / 6 for n in range(1, 7)])


def test_a_resume_seeks_past_what_is_done(monkeypatch):
    files = Files({"a.jsonl": json_lines(manifest(number, data="x" * MIB) for number in range(20))})
    position = files.entries()[-2].position
    read_range, lengths = files.store.read_range, []
    monkeypatch.setattr(files.store, "read_range", lambda *args: lengths.append(args[-1]) or read_range(*args))
    assert [entry.line for entry in files.entries(position)] == [20]
    assert sum(lengths) < 6 * MIB


def test_a_file_replaced_after_pinning_is_not_read():
    files = three_files()
    files.store.replace("b.jsonl", json_lines([manifest(9)]), files.store.stat("b.jsonl").version)
    with pytest.raises(ObjectChangedError):
        files.entries()


def test_between_attempts_an_emptied_file_is_replaced_and_a_removed_one_is_missed():
    files = three_files()
    files.store.replace("a.jsonl", b"", files.store.stat("a.jsonl").version)
    files.store.delete("b.jsonl")
    files.plan = FileSource(files.store, files.settings).pin(files.plan, missing=frozenset(), reissue=False).plan
    assert [(entry.file, entry.error and entry.error.code) for entry in files.entries()] == [
        ("b.jsonl", "SPEC-SOURCE-MISSING"),
        ("c.jsonl", None),
        ("c.jsonl", None),
    ]
