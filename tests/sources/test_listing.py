import gzip
import logging

import pytest

from airflow_provider_nextstream.model.errors import DocumentError, SetupError
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.stores.opener import StoreOpener
from tests.support.runs import Site, json_lines, manifest
from tests.support.sources import Files, text_of

LINE = json_lines([manifest(1)])


def files_read(uri, opener):
    source = open_source(RunSettings(source_uri=uri, target_uri="t", state_uri="s", run_id="run"), opener)
    plan = source.pin(SourcePlan(), missing=frozenset(), reissue=False).plan
    return [(entry.file, entry.error) for entry in source.entries(plan, SourcePosition())]


def test_files_are_read_in_key_order_whatever_their_case_or_extension():
    names = ["000000_0", "A.JSONL", "b.ndjson", "c/part-00000-9f.c000", "d.json", "e.2026-07-01", "f.JSONL.GZ", "g.gz"]
    files = {name: gzip.compress(LINE) if name.lower().endswith("gz") else LINE for name in reversed(names)}
    assert [(entry.file, entry.error) for entry in Files(files).entries()] == [(name, None) for name in names]


def test_markers_are_passed_over_and_every_other_unread_file_is_named(caplog):
    quiet = {"_SUCCESS": b"{}", "x/_committed_12": b"{}", ".a.jsonl.crc": b"1", ".git/a.json": LINE, "x/": b""}
    quiet |= {"empty.jsonl": b"", "x_$folder$": b"", "~$book.csv": b"1"}
    named = {"rows.csv": b"a", "b.jsonl.zst": b"1", "README": b"text", "_late.jsonl": LINE}
    with caplog.at_level(logging.INFO):
        files = Files({"a.jsonl": LINE, "_data/1.json": b"{}", "_data/2.json": b"{}", **quiet, **named})
    assert [entry.file for entry in files.entries()] == ["a.jsonl"]
    assert sorted(record.args[0] for record in caplog.records) == sorted([*named, "_data/"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [({"_SUCCESS": b""}, "Check the location"), ({"a.jsonl": b""}, "it is empty"), ({"a.csv": b"a"}, "--output-key")],
)
def test_a_source_that_matches_no_file_is_refused(files, cause):
    with pytest.raises(SetupError, match=f"matches no source file.*{cause}"):
        Files(files)


def test_text_files_are_read_once_a_delimiter_says_they_are_tables():
    files = {"a.csv": "no\n1\n", "b.txt": "no\n2\n"}
    assert Files(files, output_key="{no}").data() == [{"no": "1"}]
    assert Files(files, output_key="{no}", delimiter="tab").data() == [{"no": "1"}, {"no": "2"}]


def test_a_location_is_an_object_or_a_folder_on_s3(s3):
    site = Site(s3.uri())
    odd_names = ["july/a b%20+#?.jsonl", "july/x//y.jsonl", "july/é.jsonl"]
    for name in [*odd_names, "july-old/b.jsonl", "spark.json/part-0", "one.log"]:
        s3.put(f"source/{name}", LINE)
    for uri in ("july", "july/"):
        assert files_read(f"{site.source.location}{uri}", site.opener) == [(name[5:], None) for name in odd_names]
    assert files_read(f"{site.source.location}spark.json", site.opener) == [("part-0", None)]
    assert files_read(f"{site.source.location}one.log", site.opener) == [("one.log", None)]


class Fenced(StoreOpener):
    """Refuses whatever lies outside one prefix, as a narrow policy does."""

    def __init__(self, allowed, may_list):
        super().__init__()
        self.allowed, self.may_list = allowed, may_list

    def open(self, folder, upload=None):
        store = super().open(folder)

        def guard(method, permitted):
            def guarded(key="", *rest):
                if not (permitted and f"{store.location}{key}".startswith(self.allowed)):
                    raise SetupError("AccessDenied")
                return method(key, *rest)

            return guarded

        store.list = guard(store.list, self.may_list)
        store.stat, store.read = guard(store.stat, True), guard(store.read, True)
        return store


def test_the_source_needs_no_permission_outside_itself(tmp_path):
    Site(tmp_path).write("july/a.jsonl", LINE)
    folder = f"{tmp_path}/source/july"
    assert files_read(folder, Fenced(f"{folder}/", may_list=True)) == [("a.jsonl", None)]
    assert files_read(f"{folder}/a.jsonl", Fenced(f"{folder}/a.jsonl", may_list=False)) == [("a.jsonl", None)]
    with pytest.raises(SetupError, match="AccessDenied"):
        files_read(f"{folder}/a.jsonl", Fenced("elsewhere", may_list=False))


def test_data_files_have_a_folder_of_their_own(tmp_path):
    site = Site(tmp_path)
    uris = ["_data/1.json", f"{site.source.location}_data/1.json", "../state/x.json", "_data/absent.json"]
    site.write("a.jsonl", [manifest(number, data=None, data_uri=uri) for number, uri in enumerate(uris)])
    site.write("_data/1.json", b'{"name": "Ada"}')
    site.write("stray.json", b'{"name": "Ada"}')
    site.run()
    assert sorted(site.published()) == ["0.pdf", "1.pdf"] and "Ada" in text_of(site, "0.pdf")
    outside, absent, stray = site.dead_letters()
    assert outside.last_error_code == absent.last_error_code == "SPEC-DATA-UNAVAILABLE"
    assert "_data/" in stray.last_error_message


def test_a_manifest_reaches_neither_the_output_nor_through_a_link_nor_past_its_permissions(tmp_path):
    home = tmp_path / "home"
    for name in ("home/target/1.pdf", "home/state/x.json", "elsewhere.json", "home/denied.json", "home/a.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(LINE)
    (home / "link.json").symlink_to(tmp_path / "elsewhere.json")
    settings = Site(home).settings(source_uri=f"{home}/a.jsonl")
    source = open_source(settings, StoreOpener())
    assert source.fetch("denied.json") == LINE
    for uri in ("target/1.pdf", "state/x.json", "link.json", str(tmp_path / "elsewhere.json")):
        with pytest.raises(DocumentError, match="lies outside"):
            source.fetch(uri)
    with pytest.raises(DocumentError, match="no permission"):
        open_source(settings, Fenced(f"{home}/a.jsonl", may_list=False)).fetch("denied.json")
