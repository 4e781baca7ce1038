import gzip
import json
import tracemalloc
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.sources.formats import json_text
from tests.support.runs import json_lines, manifest
from tests.support.sources import Files

MANIFESTS = [manifest(number, data={"name": 'Zoë "}{" ]', "lines": [{"n": number}]}) for number in range(3)]
LINES = "".join(json.dumps(it, ensure_ascii=False) + "\n" for it in MANIFESTS)
LAYOUTS = {
    "lines": LINES,
    "no last newline": LINES.strip(),
    "CRLF": LINES.replace("\n", "\r\n"),
    "CR": LINES.replace("\n", "\r"),
    "blank lines": "\n" + LINES.replace("\n", "\n \n"),
    "byte-order marks": "\ufeff" + LINES.replace("\n", "\n\ufeff"),
    "run together": LINES.replace("\n", ""),
    "compact array": json.dumps(MANIFESTS),
    "array of lines": "[\n" + ",\n".join(LINES.splitlines()) + "\n]\n",
    "array that starts on its first line": "[" + ",\n".join(LINES.splitlines()) + "]",
    "pretty array": "\ufeff" + json.dumps(MANIFESTS, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
    "pretty objects": "\n".join(json.dumps(it, indent="\t") for it in MANIFESTS),
}


def summary(files):
    return [getattr(it, "job_id", None) or it.code for it in files.outcomes()]


@pytest.mark.parametrize("name", ["a.jsonl", "a.JSON", "part-00000", "a.json.gz"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_manifests(name, layout):
    content = LAYOUTS[layout].encode()
    files = Files({name: gzip.compress(content) if name.endswith("gz") else content, "z.jsonl": LINES})
    assert files.data() == [it["data"] for it in MANIFESTS] * 2
    files.assert_resumes_anywhere()


@pytest.mark.parametrize("bad", [b"{", b"[1]", b"[", b'{"job_id": "a",', b"\xff", b'"text"'])
def test_a_bad_first_line_costs_only_itself(bad):
    assert summary(Files({"a.jsonl": bad + b"\n" + LINES.encode()}))[1:] == ["inv-0", "inv-1", "inv-2"]


def test_an_entry_names_its_line_in_the_file():
    assert [entry.line for entry in Files({"a.jsonl": LAYOUTS["blank lines"]}).entries()] == [2, 4, 6]


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3))


@given(st.lists(VALUES, min_size=1, max_size=5), st.integers(1, 9), st.booleans())
def test_an_array_is_cut_right_wherever_the_reads_fall(values, chunk, as_ascii):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_text, "_CHUNK_BYTES", chunk)
        entries = Files({"a.json": json.dumps(values, ensure_ascii=as_ascii)}).entries()
    assert [json.loads(entry.data) for entry in entries] == values


@pytest.mark.parametrize("ending", ["", ",", ', {"job_id": "x"', " {}]", ",]", "] []"])
def test_a_broken_array_gives_what_was_whole_and_a_dead_letter(ending):
    files = Files({"a.json": json.dumps(MANIFESTS[:2])[:-1] + ending})
    assert summary(files) == ["inv-0", "inv-1", "SPEC-SOURCE-UNREADABLE"]
    files.assert_resumes_anywhere()


def test_numbers_in_rows_stay_exact():
    text = '[{"no": 12345678901234567890123, "sum": 0.10, "zip": "01234"}]'
    [row] = Files({"a.json": text}, output_key="{no}-{sum}-{zip}").outcomes()
    assert (row.output, row.data["sum"]) == ("12345678901234567890123-0.10-01234", Decimal("0.10"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(LINES.encode("utf-16"), "not UTF-8"), (b"PK\x03\x04zip", "zip or Excel"), (b"[" * 100_000, "nested")],
    ids=["utf-16", "zip", "deep"],
)
def test_a_file_that_cannot_be_read_is_one_dead_letter(content, cause):
    [error] = Files({"a.json": content}).outcomes()
    assert cause in error.message


def test_a_flipped_bit_in_a_gzip_publishes_nothing():
    packed = gzip.compress(json_lines([manifest(1, data={"total": 100}), manifest(2)]), compresslevel=0)
    for damaged in (packed.replace(b"100", b"900"), packed[:-9], packed + b"rubbish"):
        assert summary(Files({"a.jsonl.gz": damaged, "b.jsonl": json_lines([manifest(3)])})) == [
            "SPEC-SOURCE-UNREADABLE",
            "inv-3",
        ]


def test_joined_gzips_are_read_whole():
    assert len(Files({"a.jsonl.gz": gzip.compress(LINES.encode()) * 2}).data()) == 6


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("line.jsonl", ["inv-1", "SPEC-LIMIT-EXCEEDED", "inv-2"]),
        ("array.json", ["inv-1", "SPEC-LIMIT-EXCEEDED"]),
        ("bomb.jsonl.gz", ["SPEC-LIMIT-EXCEEDED"]),
    ],
)
def test_past_a_limit_comes_a_dead_letter_in_little_memory(monkeypatch, name, expected):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", limits.MIB)
    lines = json_lines([manifest(1), manifest(9, data="x" * 30 * limits.MIB), manifest(2)])
    packing = {"line.jsonl": bytes, "array.json": lambda it: b"[%s]" % it.strip().replace(b"\n", b",")}
    files = Files({name: packing.get(name, gzip.compress)(lines)})
    tracemalloc.start()
    try:
        assert summary(files) == expected
        assert tracemalloc.get_traced_memory()[1] < 16 * limits.MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("number", ["nan", "inf", "-inf"])
def test_what_python_writes_for_a_missing_number_is_named(number):
    [error] = Files({"a.jsonl": json_lines([manifest(1, data=float(number))])}).outcomes()
    assert "Write null" in error.message
