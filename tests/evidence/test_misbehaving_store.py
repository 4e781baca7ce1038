"""409, 500, 503 and lost answers, as the real S3 clients meet them."""

from collections import Counter

import pytest

from airflow_provider_nextstream.model.errors import SetupError, StreamProcessorError
from tests.support.gateway import s3_error
from tests.support.runs import Site, json_lines, manifest

COUNT = 6


def lose_the_answer(request, forward):
    forward(request)


def fail_after_writing(request, forward):
    forward(request)
    return s3_error(500, "InternalError")


def conflict(request, forward):
    return s3_error(409, "ConditionalRequestConflict") if request.method == "PUT" else forward(request)


FAULTS = {
    "409": conflict,
    "500": lambda request, forward: s3_error(500, "InternalError"),
    "503": lambda request, forward: s3_error(503, "SlowDown"),
    "connection dropped": lambda request, forward: None,
    "answer lost": lose_the_answer,
    "500 after writing": fail_after_writing,
}


@pytest.fixture
def site(s3, gateway):
    s3.put("source/a.jsonl", json_lines(map(manifest, range(COUNT))))
    return Site(s3.uri())


def assert_published_once(site, s3):
    rows = site.rows()
    assert [(row.job_id, row.status) for row in rows] == [(f"inv-{n}", "committed") for n in range(COUNT)]
    for row in rows:
        versions = s3.server.client.list_object_versions(Bucket=s3.name, Prefix=row.target.removeprefix(s3.uri()))
        assert [it["ETag"].strip('"') for it in versions["Versions"]] == [row.receipt.etag]


@pytest.fixture(autouse=True)
def versioned(s3):
    s3.server.client.put_bucket_versioning(Bucket=s3.name, VersioningConfiguration={"Status": "Enabled"})


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_one_attempt_rides_out_a_fault_on_the_first_try_of_every_request(site, s3, gateway, fault):
    tries = Counter()

    def fail_once(request, forward):
        name = request.method, request.path, request.headers.get("if-match")
        tries[name] += 1
        return FAULTS[fault](request, forward) if tries[name] == 1 else forward(request)

    gateway.behave = fail_once
    result = site.run(checkpoint_interval_jobs=2)
    gateway.behave = lambda request, forward: forward(request)

    assert result.faults == []
    assert_published_once(site, s3)
    assert not any(row.receipt.idempotent_reuse for row in site.rows())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "fault", "finished"),
    [
        ("/target/3.pdf", "409", 3),
        ("/target/3.pdf", "503", 3),
        ("/ledger/", "answer lost", 0),
        ("/marks/", "409", None),
    ],
)
def test_a_lasting_fault_checkpoints_the_finished_prefix_for_a_retry(site, s3, gateway, part, fault, finished):
    gateway.behave = lambda request, forward: (
        FAULTS[fault](request, forward) if request.writes(part) else forward(request)
    )

    with pytest.raises(StreamProcessorError, match="Run it again"):
        site.run()
    assert finished in (None, len(site.rows()))

    gateway.behave = lambda request, forward: forward(request)
    assert site.run().faults == []
    assert_published_once(site, s3)
    assert site.run(run_id="again").summary.skipped_by_idempotency == COUNT


def test_a_permission_withdrawn_mid_run_is_no_dead_letter(site, s3, gateway):
    denied = s3_error(403, "AccessDenied")
    gateway.behave = lambda request, forward: denied if request.writes("/target/3.pdf") else forward(request)

    with pytest.raises(SetupError, match=r"3\.pdf.*Grant"):
        site.run()

    assert [row.status for row in site.rows()] == ["committed"] * 3
