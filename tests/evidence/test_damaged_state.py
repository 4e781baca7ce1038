"""Damaged state and a full disk are clear errors, and never a restart from zero."""

import errno
import gzip
import itertools
import json
import os

import pytest

from airflow_provider_nextstream.cli import main
from airflow_provider_nextstream.model.errors import SetupError, StateCorruptError, StreamError
from airflow_provider_nextstream.run.execution import Run
from tests.support.runs import Site, manifest

DAMAGES = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "other JSON": lambda path: path.write_bytes(gzip.compress(b'{"a":1}') if path.suffix == ".gz" else b'{"a":1}'),
}


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", [manifest(1), b"{broken", manifest(2)])
    site.run()
    return site


def first(tmp_path, pattern):
    return min((tmp_path / "state").glob(pattern))


def edit_checkpoint(tmp_path, **fields):
    path = first(tmp_path, "checkpoints/*")
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def assert_refused(site, message, **settings):
    site.write("b.jsonl", [manifest(3)])
    published = site.published()
    with pytest.raises(StateCorruptError, match=message):
        site.run(**settings)
    assert site.published() == published


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("part", ["checkpoints/*", "runs/*/attempts/*.json", "runs/*/attempts/*.gz", "runs/*/dead*/*"])
def test_a_run_does_not_go_on_from_damaged_state(site, tmp_path, part, damage):
    path = first(tmp_path, part)
    DAMAGES[damage](path)

    assert_refused(site, f"{path.parent}.* is damaged: .*Restore")


@pytest.mark.parametrize(
    "fields", [{"committed_offset": 0}, {"attempts": []}, {"run_id": "other"}, {"extra": 1}], ids=str
)
def test_a_checkpoint_that_was_edited(site, tmp_path, fields):
    edit_checkpoint(tmp_path, **fields)

    assert_refused(site, "checkpoints/run-.* is damaged")


def test_a_checkpoint_of_a_later_format(site, tmp_path):
    edit_checkpoint(tmp_path, schema_version="2.0", unheard_of=True)

    with pytest.raises(SetupError, match=r"format 2\.0.*Upgrade"):
        site.run()


def test_an_older_checkpoint_put_back_cannot_rewrite_history(site, tmp_path):
    path = first(tmp_path, "checkpoints/*")
    older = path.read_bytes()
    Run(site.settings()).redrive()  # an attempt that leaves nothing but the checkpoint
    site.write("b.jsonl", [manifest(3)])
    site.run()
    path.write_bytes(older)

    for _ in range(2):
        with pytest.raises(StateCorruptError, match="older than"):
            site.run()


def test_nor_can_one_from_earlier_in_the_same_attempt(tmp_path):
    site, bodies = Site(tmp_path), []
    site.write("a.jsonl", [manifest(1, data={"version": number}, overwrite=True) for number in range(3)])
    Run(site.settings(), probe=lambda progress: bodies.append(first(tmp_path, "checkpoints/*").read_bytes())).execute()
    first(tmp_path, "checkpoints/*").write_bytes(bodies[0])

    assert_refused(site, "older than .*ledger")


@pytest.mark.parametrize("damage", [*DAMAGES, "short of a row"])
def test_a_damaged_segment_fails_its_reader(site, tmp_path, capsys, damage):
    path = max((tmp_path / "state").glob("runs/*/ledger/*"))
    if damage in DAMAGES:
        DAMAGES[damage](path)
    else:
        path.write_bytes(gzip.compress(json.dumps(json.loads(gzip.decompress(path.read_bytes()))[:-1]).encode()))

    assert main(["ledger", "--state", str(tmp_path / "state")]) == 2
    assert "is damaged" in capsys.readouterr().err


def test_a_damaged_mark_may_be_deleted_as_its_error_says(site, tmp_path):
    for path in (marks := list((tmp_path / "state/marks").iterdir())):
        path.write_bytes(b"{")
    with pytest.raises(StateCorruptError, match=r"marks/.* is damaged.*delete it"):
        site.run(run_id="again")

    for path in marks:
        path.unlink()
    site.run(run_id="again")

    assert [row.publication_id for row in site.rows("again")] == [row.publication_id for row in site.rows()]


@pytest.mark.parametrize("syncs", range(0, 64, 3))
def test_a_disk_that_fills_at_any_moment_loses_nothing(tmp_path, monkeypatch, syncs):
    site = Site(tmp_path)
    site.write("a.jsonl", map(manifest, range(8)))
    calls = itertools.count()

    def fsync(descriptor):
        if next(calls) >= syncs:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fsync)
        with pytest.raises(StreamError, match=r"No space left on device\. Free some space") as caught:
            site.run(checkpoint_interval_jobs=2)
    site.run()

    assert not isinstance(caught.value, SetupError)
    assert [(row.job_id, row.status) for row in site.rows()] == [(f"inv-{n}", "committed") for n in range(8)]
    assert all(site.target.read(f"{n}.pdf").data.endswith(b"%%EOF\n") for n in range(8))
