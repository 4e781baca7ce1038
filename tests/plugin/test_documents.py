from hashlib import sha256

import pytest
from msgspec.structs import replace

from airflow_provider_nextstream.plugin.documents import published_pdf
from tests.support.runs import Site, manifest


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", [manifest(1), manifest(2)])
    site.run()
    return site


def test_a_receipt_gives_its_document(site):
    receipt = site.rows()[0].receipt
    assert sha256(published_pdf(site.target, receipt)).hexdigest() == receipt.sha256


def test_an_object_without_a_stamp_is_not_served(site):
    site.write("payroll.pdf", b"%PDF-1.7 by someone else", site.target)
    data = site.target.read("payroll.pdf").data
    told = {"target": f"{site.root}/target/payroll.pdf", "sha256": sha256(data).hexdigest(), "bytes_written": len(data)}
    assert published_pdf(site.target, replace(site.rows()[0].receipt, **told)) is None


def test_a_receipt_cannot_name_another_document(site):
    first, second = (row.receipt for row in site.rows())
    assert published_pdf(site.target, replace(first, target=second.target)) is None


@pytest.mark.parametrize("target", ["{root}/target/1.pdf", "{root}/source/../target/1.pdf", "../target/1.pdf"])
def test_nothing_outside_the_runs_target_is_served(site, target):
    receipt = replace(site.rows()[0].receipt, target=target.format(root=site.root))
    assert published_pdf(site.source, receipt) is None


def test_bytes_that_changed_under_their_stamp_are_not_served(site):
    receipt, held = site.rows()[0].receipt, site.target.stat("1.pdf")
    assert site.target.replace("1.pdf", b"x" * held.size, held.version, metadata=held.metadata)
    assert published_pdf(site.target, receipt) is None


def test_a_deleted_document_is_not_served(site):
    site.target.delete("1.pdf")
    assert published_pdf(site.target, site.rows()[0].receipt) is None
