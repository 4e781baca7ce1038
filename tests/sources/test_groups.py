import gzip
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import RunInterruptedError, SetupError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.source import SourcePosition
from airflow_provider_nextstream.run.execution import Run, stored_settings
from tests.support.runs import Site, json_lines
from tests.support.sources import Files, text_of

BY_NUMBER = RowSettings(output_key="{no}.pdf", group_by="no")
GOOD = "no,item,price\n1,a,10\n2,b,20\n"


def grouped(files, **options):
    return Files(files, **{"output_key": "{no}.pdf", "group_by": "no"} | options)


def items(document):
    return [row["item"] for row in document["rows"]]


@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=6), min_size=1, max_size=3))
def test_scattered_rows_make_whole_documents_in_source_order(parts):
    files, expected = {}, {}
    for part, numbers in enumerate(parts):
        rows = [{"no": number, "item": f"{part}-{line}"} for line, number in enumerate(numbers)]
        files[f"{part}.jsonl"] = json_lines(rows)
        for row in rows:
            expected.setdefault(row["no"], []).append(row["item"])
    source = grouped(files)
    assert [(it["no"], items(it)) for it in source.data()] == list(expected.items())
    assert [(it.file, it.line) for it in source.entries()] == [
        (f"{first[0]}.jsonl", int(first[2]) + 1) for first, *_ in expected.values()
    ]
    source.assert_resumes_anywhere()


def test_a_column_with_one_value_is_a_variable_and_one_with_several_is_not():
    [document] = grouped({"a.csv": "no,name,item,note\n1,,a,\n1,Ada,b,\n1,,c,\n"}).data()
    assert {name: value for name, value in document.items() if name != "rows"} == {"no": "1", "name": "Ada", "note": ""}


def test_a_pattern_needs_one_value():
    [error] = grouped({"a.csv": "no,customer\n1,acme\n1,globex\n"}, output_key="{customer}/{no}.pdf").outcomes()
    assert "'customer' differs between the rows" in error.message


def test_a_group_may_have_several_columns():
    source = grouped({"a.csv": "site,no,item\nx,1,a\ny,1,b\nx,1,c\n"}, group_by=["Site", "no"])
    assert [items(it) for it in source.data()] == [["a", "c"], ["b"]]


def test_one_number_written_three_ways_is_one_document():
    lines = '{"no": 10, "item": "a"}\n{"no": 10.0, "item": "b"}\n'
    [document] = grouped({"a.jsonl": lines, "b.csv": "no,item\n10,c\n"}).outcomes()
    assert (document.output, items(document.data)) == ("10.pdf", ["a", "b", "c"])


@pytest.mark.parametrize("row", [b"1,Smith, John,10", b"1,cut", b"1,Zo\xeb,10"])
def test_a_group_with_an_unreadable_row_is_a_dead_letter(row):
    error, other = grouped({"a.csv": GOOD, "b.csv": b"no,item,price\n" + row}).outcomes()
    assert "(b.csv, line 2)" in error.message and items(other.data) == ["b"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("z.csv", "no,item,price\n,c,30\n"),
        ("z.csv", "no,item,price\n1"),
        ("z.csv", "no,item,price\nc,30\n"),
        ("z.csv", "no,item,price\n1,c,302,d,40\n"),
        ("z.csv", "item,no,price\nc,1,2,30\n"),
        ("z.csv", 'no,item,price\n1,"c,30\n2,d,40\n'),
        ("z.csv", "no,item,price\n1.23457E+11,c,30\n"),
        ("z.jsonl", '{"no": 1, "item": "c'),
        ("z.jsonl", '{"item": "c"}'),
        ("z.jsonl", "[1]\n{}"),
        ("z.csv.gz", gzip.compress(GOOD.encode(), mtime=0)[:-4]),
    ],
)
def test_a_row_of_no_known_group_stops_everything(name, content):
    source = grouped({"a.csv": GOOD, name: content})
    with pytest.raises(SetupError, match=rf"{name}, line \d: cannot tell which group"):
        next(source.source.entries(source.plan, SourcePosition()))


def test_a_part_in_an_unreadable_format_stops_everything():
    assert len(grouped({"a.csv": GOOD, "a.csv.metadata": "x", "b.csv.zst": b""}).data()) == 2
    with pytest.raises(SetupError, match=r"b\.csv\.zst cannot be read"):
        grouped({"a.csv": GOOD, "b.csv.zst": b"x"})


def test_a_group_past_the_limit_is_a_dead_letter(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    error, other = grouped({"a.csv": GOOD + "1,a,10\n" * 100}).outcomes()
    assert error.code == "SPEC-LIMIT-EXCEEDED" and other.output == "2.pdf"


def test_a_late_row_is_a_conflict_and_with_overwrite_a_new_edition(tmp_path):
    site = Site(tmp_path)
    site.write("a.csv", GOOD.encode())
    site.run(rows=BY_NUMBER)
    site.write("b.csv", b"no,item,price\n2,late,1\n3,new,1\n")
    site.run(rows=BY_NUMBER)
    assert [(it.job_id, it.last_error_code) for it in site.dead_letters()] == [("2.pdf", "SPEC-COMMIT-409")]
    assert not site.run(rows=BY_NUMBER, overwrite=True).faults
    assert "late" in text_of(site, "2.pdf") and len(site.published()) == 3


def test_a_group_is_redriven_whole_without_its_source(tmp_path):
    site, obstacle = Site(tmp_path), tmp_path / "obstacle"
    obstacle.touch()
    site.write("a.csv", f"no,item,fail_while\n1,first,{obstacle}\n2,b,\n1,second,\n".encode())
    assert site.run(rows=BY_NUMBER).faults
    obstacle.unlink()
    site.source.delete("a.csv")
    assert not Run(*stored_settings(site.state, "run")).redrive().faults
    assert all(item in text_of(site, "1.pdf") for item in ("first", "second"))


def test_a_vanished_file_never_gives_half_a_document(tmp_path):
    site, stop = Site(tmp_path), threading.Event()
    for name in "ab":
        site.write(f"{name}.jsonl", [{"no": number, "item": f"from-{name}"} for number in range(40)])
    with pytest.raises(RunInterruptedError):
        Run(site.settings(rows=BY_NUMBER, window_size=1), on_outcome=lambda *_: stop.set(), stop=stop).execute()
    site.source.delete("b.jsonl")
    for _ in ("as it is", "with a new file"):
        with pytest.raises(SetupError, match=r"b\.jsonl has vanished"):
            site.run(rows=BY_NUMBER)
        site.write("c.jsonl", [{"no": 99, "item": "from-c"}])
    assert all("from-b" in text_of(site, key) for key in site.published())
    site.write("b.jsonl", b"")
    site.run(rows=BY_NUMBER)
    assert len(site.published()) == 41


def test_a_finished_run_needs_no_files_and_follows_a_new_export(tmp_path):
    site = Site(tmp_path)
    site.write("a.csv", GOOD.encode())
    site.run(rows=BY_NUMBER)
    site.source.delete("a.csv")
    assert site.run(rows=BY_NUMBER).summary.source_read == 0
    site.write("b.csv", f"{GOOD}3,c,30\n".encode())
    site.run(rows=BY_NUMBER)
    assert [row.status for row in site.rows()[2:]] == ["skipped", "skipped", "committed"]
