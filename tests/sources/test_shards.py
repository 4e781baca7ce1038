import gzip
import threading
from collections import Counter

import pytest

from airflow_provider_nextstream.model.errors import RunInterruptedError, SetupError, StoreError, StreamProcessorError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.run.execution import Run, stored_settings
from airflow_provider_nextstream.state.marks import Marks
from airflow_provider_nextstream.state.status import load_statuses
from tests.support.runs import Site, json_lines, manifest
from tests.support.sources import Files
from tests.support.tiny_pdf import tiny_pdf


def shard_of_each_line(files, count=4, **options):
    shards = {}
    for index in range(count):
        for entry in Files(files, Shard(index, count), **options).entries():
            assert shards.setdefault((entry.file, entry.line), index) == index
    assert len(shards) == len(Files(files, **options).entries())
    return [index for _, index in sorted(shards.items())]


def run_shards(site, count, **changes):
    return [site.run(shard=Shard(index, count), **changes) for index in range(count)]


def outcomes(site):
    return sorted((row.source_file, row.source_line, row.status, row.error_code) for row in site.rows())


def contents(site):
    return {key: site.target.read(key).data for key in site.published()}


def test_one_gzip_splits_evenly():
    shards = Counter(shard_of_each_line({"a.jsonl.gz": gzip.compress(json_lines(map(manifest, range(4000))))}))
    assert len(shards) == 4 and all(900 < size < 1100 for size in shards.values())


def test_lines_with_one_key_meet():
    lines = [manifest(number, idempotency_key="same") for number in range(20)]
    assert len(set(shard_of_each_line({"a.jsonl": json_lines(lines)}))) == 1


@pytest.mark.parametrize("in_line", [True, False])
def test_overwrites_of_one_target_meet_whatever_their_keys(in_line):
    lines = [manifest(1, idempotency_key=f"key-{number}", overwrite=in_line) for number in range(20)]
    assert len(set(shard_of_each_line({"a.jsonl": json_lines(lines)}, overwrite=not in_line))) == 1


def test_a_full_address_meets_its_relative_key():
    address = {"scheme": "s3", "container": "bucket"}
    full = [manifest(number, output=address | {"key": f"target/{number}.pdf"}) for number in range(20)]
    assert shard_of_each_line({"a.jsonl": json_lines(full)}) == shard_of_each_line(
        {"a.jsonl": json_lines(map(manifest, range(20)))}
    )


def test_what_has_no_route_goes_to_the_first_shard():
    files = {"a.jsonl": json_lines([b"{broken", {"job_id": "x"}, {"output": 7}]), "b.jsonl.gz": b"\x1f\x8b damaged"}
    assert shard_of_each_line(files) == [0, 0, 0, 0]


def test_a_group_goes_where_its_key_leads_even_if_its_first_row_leaves_it_blank():
    text = "no,customer\n" + "".join(f"{number},\n{number},acme\n" for number in range(20))
    shards = shard_of_each_line({"a.csv": text}, output_key="{no}.pdf", idempotency_key="{customer}", group_by="no")
    assert len(set(shards)) == 1 and Shard(shards[0], 4).keeps("acme")


@pytest.mark.parametrize("kind", ["manifests", "rows", "groups"])
def test_the_union_equals_an_unsharded_run(tmp_path, kind):
    lines = [manifest(number % 15) for number in range(20)] + [b"{broken", manifest(3, data={"other": 1})]
    lines += [manifest(100 + number, idempotency_key="once") for number in range(4)]
    lines += [manifest(200, data={"edition": number}, overwrite=True) for number in range(3)]
    table = "no,item,unit\n" + "".join(f"{number % 15},{number % 30},kg\n" for number in range(40)) + "3,a,b,kg\n"
    rows = RowSettings(output_key="{no}.pdf", group_by="no" if kind == "groups" else None)
    whole, sharded = Site(tmp_path / "whole"), Site(tmp_path / "sharded")
    for site in (whole, sharded):
        site.write(*(("a.jsonl", lines) if kind == "manifests" else ("a.csv", table.encode())))
    whole.run(rows=None if kind == "manifests" else rows)
    run_shards(sharded, 3, rows=None if kind == "manifests" else rows)
    assert len(contents(whole)) >= 14
    assert contents(sharded) == contents(whole)
    assert outcomes(sharded) == outcomes(whole)


def test_changing_the_count_loses_and_repeats_nothing(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", map(manifest, range(90)))
    site.run(shard=Shard(0, 2))
    stop = threading.Event()
    settings = site.settings(shard=Shard(1, 2), window_size=1, checkpoint_interval_jobs=2)
    with pytest.raises(RunInterruptedError):
        Run(settings, on_outcome=lambda *_: stop.set(), stop=stop).execute()
    before = site.published()
    run_shards(site, 3)
    assert len(before) < 90 == len(site.published())
    assert before.items() <= site.published().items()
    assert Counter(row.job_id for row in site.rows() if row.status == "committed") == {f"inv-{n}": 1 for n in range(90)}


def test_a_new_count_writes_the_marks_that_the_old_one_owed(tmp_path, monkeypatch):
    def fail(marks, mark):
        raise StoreError("The store is down.")

    site = Site(tmp_path)
    site.write("a.jsonl", map(manifest, range(20)))
    with monkeypatch.context() as broken, pytest.raises(StreamProcessorError):
        broken.setattr(Marks, "write", fail)
        site.run(shard=Shard(0, 2))
    assert site.rows()

    run_shards(site, 3)

    assert Counter(row.job_id for row in site.rows() if row.status == "committed") == {f"inv-{n}": 1 for n in range(20)}


def test_lines_that_change_shard_with_the_settings_are_not_lost(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", [manifest(number, idempotency_key=f"key-{number}") for number in range(20)])
    site.run(shard=Shard(0, 2), overwrite=True)
    site.run(shard=Shard(1, 2))
    assert load_statuses(site.state, "run")[0].stale_shards == [0]
    site.run(shard=Shard(0, 2))
    assert len(site.published()) == 20 and load_statuses(site.state, "run")[0].complete


def test_every_shard_notes_a_vanished_file():
    for index in range(3):
        files = Files({"a.jsonl": json_lines(map(manifest, range(9)))}, Shard(index, 3))
        files.store.delete("a.jsonl")
        assert [entry.error.code for entry in files.entries()] == ["SPEC-SOURCE-MISSING"]


def is_complete(site):
    return load_statuses(site.state, "run")[0].complete


@pytest.mark.parametrize("history", ["never ran", "ran before it came", "read another version", "another count"])
def test_a_file_that_vanishes_between_shards_is_a_dead_letter(tmp_path, history):
    site, late = Site(tmp_path), list(map(manifest, range(10, 30)))
    site.write("a.jsonl", map(manifest, range(10)))
    if history == "read another version":
        site.write("b.jsonl", late[:2])
    if history in ("ran before it came", "read another version"):
        site.run(shard=Shard(1, 2))
    site.write("b.jsonl", late)
    site.run(shard=Shard(0, 2))
    site.source.delete("b.jsonl")
    site.run(shard=Shard(0, 2))
    assert not is_complete(site)
    count = 3 if history == "another count" else 2

    assert any(result.faults for result in run_shards(site, count))
    assert {(it.source_file, it.last_error_code) for it in site.dead_letters()} == {("b.jsonl", "SPEC-SOURCE-MISSING")}
    assert is_complete(site)

    site.write("b.jsonl", late)
    assert run_shards(site, count, expected_count=30)[-1].faults == []
    assert len(site.published()) == 30 and is_complete(site)


@pytest.mark.parametrize("shard", [Shard(1, 2), Shard(0, 3), None])
def test_no_shard_groups_rows_without_a_file_that_another_has_read(tmp_path, shard):
    site, rows = Site(tmp_path), RowSettings(output_key="{no}.pdf", group_by="no")
    for name in "ab":
        site.write(f"{name}.jsonl", [{"no": number, "item": name} for number in range(10)])
    site.run(shard=Shard(0, 2), rows=rows)
    before = site.published()
    site.source.delete("b.jsonl")

    with pytest.raises(SetupError, match=r"b\.jsonl has vanished"):
        site.run(shard=shard, rows=rows, overwrite=True)
    assert site.published() == before

    site.write("b.jsonl", b"")
    run_shards(site, 2, rows=rows, overwrite=True)
    assert len(site.published()) == 10 and is_complete(site)


@pytest.mark.parametrize(("count", "overwrite"), [(2, True), (3, True), (3, False)])
def test_a_correction_stands_when_shards_read_the_source_again(tmp_path, count, overwrite):
    site = Site(tmp_path)
    site.write("export.jsonl", [manifest(1, overwrite=not overwrite)])
    run_shards(site, 2)
    site.write("correction.jsonl", [manifest(1, data={"corrected": 1}, overwrite=True)])
    run_shards(site, 2)

    run_shards(site, count, overwrite=overwrite)

    assert contents(site) == {"1.pdf": tiny_pdf(ascii({"corrected": 1}))}


@pytest.mark.parametrize("shard", [Shard(1, 2), Shard(0, 3), None])
@pytest.mark.parametrize("place", ["source_uri", "target_uri"])
def test_no_shard_moves_the_run(tmp_path, shard, place):
    site, other = Site(tmp_path), Site(tmp_path / "other")
    for it in (site, other):
        it.write("a.jsonl", map(manifest, range(10)))
    site.run(shard=Shard(0, 2))

    with pytest.raises(SetupError, match=f"began with {place}"):
        site.run(shard=shard, **{place: getattr(other.settings(), place)})


@pytest.mark.parametrize(
    ("first", "then"),
    [(Shard(0, 2), Shard(0, 2)), (Shard(0, 2), Shard(1, 2)), (Shard(0, 2), None), (None, Shard(0, 2))],
)
def test_a_new_output_key_does_not_publish_a_sharded_run_twice(tmp_path, first, then):
    site = Site(tmp_path)
    site.write("a.jsonl", [{"no": number} for number in range(10)])
    site.run(shard=first, rows=RowSettings(output_key="{no}.pdf"))
    before = site.published()

    with pytest.raises(SetupError, match="has published under output_key"):
        site.run(shard=then, rows=RowSettings(output_key="new/{no}.pdf"))

    assert site.published() == before


@pytest.mark.parametrize(
    ("first_key", "idempotency_key", "overwrite", "published"),
    [("{typo}.pdf", None, False, 10), ("{no}.pdf", "{no}", False, 10), ("{no}.pdf", None, True, 20)],
)
def test_shards_take_a_new_output_key_where_that_equals_an_unsharded_run(
    tmp_path, first_key, idempotency_key, overwrite, published
):
    whole, sharded = Site(tmp_path / "whole"), Site(tmp_path / "sharded")
    for site in (whole, sharded):
        site.write("a.jsonl", [{"no": number} for number in range(10)])
    for key, replaces in ((first_key, False), ("new/{no}.pdf", overwrite), ("new/{no}.pdf", False)):
        rows = RowSettings(output_key=key, idempotency_key=idempotency_key)
        whole.run(rows=rows, overwrite=replaces)
        run_shards(sharded, 2, rows=rows, overwrite=replaces)

    assert contents(sharded) == contents(whole) and len(contents(whole)) == published


@pytest.mark.parametrize(("lasting", "faults"), [(0, 0), (9, 1)])
def test_a_redrive_is_judged_once_all_shards_have_had_it(tmp_path, lasting, faults):
    site, cause = Site(tmp_path), tmp_path / "cause"
    cause.touch()
    site.write("a.jsonl", [manifest(it, data={"fail_while": str(cause), "fail": it <= lasting}) for it in range(1, 10)])
    assert run_shards(site, 3, max_dead_letters=4)[-1].faults
    cause.unlink()

    results = [Run(settings).redrive() for settings in stored_settings(site.state, "run")]

    assert sum(len(result.faults) for result in results) == faults


def test_a_removed_file_is_missed_by_a_sharded_reissue_too(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", map(manifest, range(5)))
    site.write("b.jsonl", map(manifest, range(5, 10)))
    run_shards(site, 2)
    site.source.delete("b.jsonl")

    run_shards(site, 2, overwrite=True)

    assert [(it.source_file, it.last_error_code) for it in site.dead_letters()] == [
        ("b.jsonl", "SPEC-SOURCE-MISSING")
    ] * 2


def run_count(site, count, **changes):
    return run_shards(site, count, **changes) if count else [site.run(**changes)]


def editions(edition):
    return [manifest(number, data=edition) for number in range(8)]


def held(site):
    return set(contents(site).values())


@pytest.mark.parametrize(("count", "idempotency_key"), [(None, None), (2, "{no}")])
def test_an_output_key_that_has_published_nothing_is_not_taken_for_the_old_one(tmp_path, count, idempotency_key):
    site = Site(tmp_path)
    site.write("a.jsonl", [{"no": number} for number in range(10)])
    for key in ("{no}.pdf", "new/{no}.pdf"):
        run_count(site, count, rows=RowSettings(output_key=key, idempotency_key=idempotency_key))

    with pytest.raises(SetupError, match=r"has published under output_key '\{no"):
        run_shards(site, 2, rows=RowSettings(output_key="new/{no}.pdf"))

    assert (
        run_shards(site, 3, rows=RowSettings(output_key="{no}.pdf", idempotency_key=idempotency_key))[-1].faults == []
    )
    assert set(site.published()) == {f"{number}.pdf" for number in range(10)}


@pytest.mark.parametrize("changed", ["source", "renderer"])
def test_going_back_to_an_earlier_count_reads_the_source_again(tmp_path, changed):
    site = Site(tmp_path)
    site.write("a.jsonl", editions("first"))
    run_shards(site, 2, overwrite=True)
    if changed == "source":
        (tmp_path / "source/a.jsonl").rename(tmp_path / "kept")  # which keeps its version
        site.write("a.jsonl", editions("second"))
        run_shards(site, 3, overwrite=True)
        (tmp_path / "kept").replace(tmp_path / "source/a.jsonl")
    else:
        run_shards(site, 3, overwrite=True, renderer="tests.support.renderers:blank")
    assert held(site) != {tiny_pdf("'first'")}

    site.run(shard=Shard(0, 2), overwrite=True)
    assert load_statuses(site.state, "run")[0].stale_shards == [1]
    site.run(shard=Shard(1, 2), overwrite=True)

    assert held(site) == {tiny_pdf("'first'")} and is_complete(site)
    assert [it.summary.source_read for it in run_shards(site, 2, overwrite=True)] == [0, 0]


def test_a_refusal_to_group_half_the_rows_outlasts_a_retry(tmp_path):
    site, options = Site(tmp_path), {"rows": RowSettings(output_key="{no}.pdf", group_by="no"), "overwrite": True}
    site.write("a.jsonl", [{"no": number} for number in range(10)])
    site.run(**options)
    site.write("b.jsonl", [{"no": number} for number in range(10)])
    site.run(shard=Shard(0, 2), **options)
    site.source.delete("b.jsonl")

    for _ in range(2):
        with pytest.raises(SetupError, match=r"b\.jsonl has vanished"):
            site.run(**options)


@pytest.mark.parametrize("group_by", [None, "no"])
def test_a_file_that_was_emptied_is_not_missed_for_an_older_count(tmp_path, group_by):
    site, rows = Site(tmp_path), RowSettings(output_key="{no}.pdf", group_by=group_by)
    site.write("a.jsonl", [{"no": 1}])
    site.write("b.jsonl", [{"no": 2}])
    run_shards(site, 2, rows=rows)
    site.write("b.jsonl", b"")
    run_shards(site, 3, rows=rows)
    site.source.delete("b.jsonl")

    assert [it.faults for it in run_shards(site, 4, rows=rows)] == [[]] * 4


def test_lines_that_change_shard_are_missed_when_their_file_has_gone(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", [{"no": 100}])
    site.write("b.jsonl", [{"no": number} for number in range(20)])
    before, after = (RowSettings(output_key="{no}.pdf", idempotency_key=key) for key in (None, "key-{no}"))
    site.run(shard=Shard(0, 2), rows=before)
    site.run(shard=Shard(1, 2), rows=after)
    (tmp_path / "source/b.jsonl").rename(tmp_path / "kept")

    assert any(it.faults for it in run_shards(site, 2, rows=after))
    assert len(site.published()) < 21

    (tmp_path / "kept").rename(tmp_path / "source/b.jsonl")
    assert run_shards(site, 2, rows=after, expected_count=21)[-1].faults == []
    assert len(site.published()) == 21


@pytest.mark.parametrize("history", ["a late shard", "a new count", "a reissue"])
def test_a_file_that_is_put_back_does_not_undo_its_correction(tmp_path, history):
    site, count = Site(tmp_path), None if history == "a reissue" else 2
    options = {"overwrite": True, "renderer": "tests.support.tiny_pdf:render"}
    site.write("export.jsonl", editions("wrong"))
    site.run(shard=Shard(0, 2) if count else None, overwrite=True)
    site.write("correction.jsonl", editions("right"))
    if history == "a new count":
        run_shards(site, 3, **options)
    (tmp_path / "source/export.jsonl").rename(tmp_path / "kept")
    assert any(it.faults for it in run_count(site, count, **options))
    corrected = site.published()

    (tmp_path / "kept").rename(tmp_path / "source/export.jsonl")

    assert run_count(site, count, expected_count=16, **options)[-1].faults == []
    assert held(site) == {tiny_pdf("'right'")}
    assert history == "a new count" or site.published() == corrected
