"""A mistake in the set-up is named before any work, as a SetupError, which is not retried."""

import pytest

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.run.execution import Run
from tests.support.gateway import s3_error
from tests.support.runs import Site, json_lines, manifest


@pytest.fixture
def site(s3, gateway):
    s3.put("source/a.jsonl", json_lines([manifest(1)]))
    return Site(s3.uri())


def assert_refused(site, s3, message, **settings):
    with pytest.raises(SetupError, match=message):
        site.run(**settings)
    assert [key for key in s3.etags() if key.endswith(".pdf") or "/ledger/" in key] == []


@pytest.mark.parametrize("place", ["source_uri", "template_uri", "target_uri", "state_uri"])
def test_a_missing_bucket(site, s3, place):
    assert_refused(site, s3, "s3://no-such-bucket/.*does not exist", **{place: "s3://no-such-bucket/folder/"})


@pytest.mark.parametrize("folder", ["source", "target", "state"])
@pytest.mark.parametrize("denied", ["list", "read"])
def test_a_denied_listing_or_read(site, s3, gateway, folder, denied):
    def deny(request, forward):
        sign = f"prefix={folder}" if denied == "list" else f"/{folder}/"
        reads = request.method in ("GET", "HEAD") and sign in request.path
        return s3_error(403, "AccessDenied") if reads else forward(request)

    gateway.behave = deny

    assert_refused(site, s3, f"Cannot {denied} s3://.*/{folder}/.*Grant s3:")


@pytest.mark.parametrize("folder", ["target", "state"])
@pytest.mark.parametrize(
    ("status", "code", "remedy"),
    [
        (403, "AccessDenied", "Grant s3:"),
        (403, "InvalidAccessKeyId", "Correct the credentials"),
        pytest.param(501, "NotImplemented", "refuses conditional writes", marks=pytest.mark.slow),
        (400, "KMS.NotFoundException", "KMS key"),
    ],
)
def test_a_refused_write(site, s3, gateway, folder, status, code, remedy):
    gateway.behave = lambda request, forward: s3_error(status, code) if request.writes(folder) else forward(request)

    assert_refused(site, s3, f"Cannot write s3://.*/{folder}/.*{remedy}")


@pytest.mark.parametrize("header", ["if-none-match", "if-match"])
@pytest.mark.parametrize("folder", ["target", "state"])
def test_an_endpoint_that_ignores_a_condition(site, s3, gateway, header, folder):
    def ignore(request, forward):
        if request.writes(folder):
            request.headers.pop(header, None)
        return forward(request)

    gateway.behave = ignore

    assert_refused(site, s3, f"/{folder}/ ignores If-None-Match or If-Match")


def test_an_endpoint_that_fails_every_if_match(site, s3, gateway):
    def refuse(request, forward):
        conditional = request.method == "PUT" and "if-match" in request.headers
        return s3_error(412, "PreconditionFailed") if conditional else forward(request)

    gateway.behave = refuse

    assert_refused(site, s3, "refuses If-Match")


def test_no_credentials(site, s3, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")

    with pytest.raises(SetupError, match="No AWS credentials"):
        Run(site.settings()).execute()


def test_a_template_that_does_not_compile(site, s3):
    s3.put("templates/invoice.html", b"<p>Total</p>\n{% for line in lines %}")

    assert_refused(site, s3, "invoice.html:2", template_uri=s3.uri("templates/"), renderer=None, workers=1)


def test_a_source_that_matches_nothing(site, s3):
    assert_refused(site, s3, "sorce", source_uri=s3.uri("sorce/"))


@pytest.mark.parametrize(
    "places",
    [
        {"target_uri": "source/"},
        {"target_uri": "source/pdf"},
        {"target_uri": ""},
        {"state_uri": "source/state/"},
        {"state_uri": "target"},
        {"target_uri": "state/pdf/"},
        {"template_uri": "target/templates/"},
        {"source_uri": "state/a.jsonl"},
    ],
    ids=str,
)
def test_overlapping_locations(site, s3, gateway, places):
    assert_refused(site, s3, "overlap", **{name: s3.uri(path) for name, path in places.items()})
    assert gateway.requests == []


def test_folders_that_overlap_through_a_link(tmp_path):
    site = Site(tmp_path)
    site.write("a.jsonl", [manifest(1)])
    (tmp_path / "target").symlink_to(tmp_path / "source")

    with pytest.raises(SetupError, match="overlap"):
        site.run()


def test_the_state_may_lie_inside_the_target_and_no_document_enters_it(site, s3):
    s3.put("source/b.jsonl", json_lines([manifest(2, output="state/checkpoints/x.json")]))

    summary = site.run(target_uri=s3.uri("source-pdf/"), state_uri=s3.uri("source-pdf/state/")).summary

    assert (summary.commit_receipts, summary.dead_lettered) == (1, 1)
    assert not [key for key in s3.etags() if key.endswith("x.json") or "probe" in key]
