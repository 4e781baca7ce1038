"""data_uri and attachments that name a file."""

from hashlib import sha256

import pytest

from tests.support.runs import Site, manifest
from tests.support.tiny_pdf import tiny_pdf

DATA = b'{"total": 7}'


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    site.write("_data/1.json", DATA)
    (tmp_path / "private.json").write_bytes(DATA)
    return site


def fetching(uri, **fields):
    return manifest(1, data=None, data_uri=uri, **fields)


def test_data_is_fetched_and_checked(site):
    site.write("a.jsonl", [fetching("_data/1.json", content_sha256=sha256(DATA).hexdigest().upper())])

    assert site.run().faults == []
    assert site.target.read("1.pdf").data == tiny_pdf(ascii({"total": 7}))


def test_other_files_and_other_content_are_refused(site, tmp_path):
    outside = ["../private.json", str(tmp_path / "private.json"), (tmp_path / "private.json").as_uri()]
    lines = [*map(fetching, [*outside, "_data/absent.json"]), fetching("_data/1.json", content_sha256="0" * 64)]
    site.write("a.jsonl", lines)

    site.run()

    assert [it.last_error_code for it in site.dead_letters()] == ["SPEC-DATA-UNAVAILABLE"] * 5
    assert site.published() == {}


def test_corrected_data_is_never_silently_stale(site):
    site.write("a.jsonl", [fetching("_data/1.json")])
    site.run()
    assert site.run(run_id="unchanged").summary.skipped_by_idempotency == 1
    site.write("_data/1.json", b'{"total": 8}')

    site.run(run_id="corrected")

    assert [it.last_error_code for it in site.dead_letters("corrected")] == ["SPEC-COMMIT-409"]
