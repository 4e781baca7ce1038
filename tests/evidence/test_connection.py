"""Two S3 clients share the work, and the connection's settings must hold for every request of both."""

import itertools
import ssl
import subprocess
import traceback
from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_nextstream.model.errors import SetupError, StreamError
from airflow_provider_nextstream.model.settings import UploadOptions
from airflow_provider_nextstream.stores import s3_access
from tests.support.gateway import Answer, Gateway, s3_error
from tests.support.programs import need_program
from tests.support.runs import Site, json_lines, manifest
from tests.support.servers import ACCESS_KEY, SECRET_KEY


@pytest.fixture(autouse=True)
def source(s3):
    s3.put("source/a.jsonl", json_lines(map(manifest, range(3))))


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "config").write_text(text)
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))

    return write


def assert_publishes(s3, count=3, **settings):
    result = Site(s3.uri()).run(**settings)
    assert (result.summary.commit_receipts, result.faults) == (count, [])


@pytest.fixture
def tls_gateway(s3, tmp_path, monkeypatch):
    def certificate(name, *options):
        command = [need_program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        files = ["-nodes", "-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}"]
        subprocess.run([*command, *files, *options], cwd=tmp_path, check=True, capture_output=True)

    certificate("stranger")
    certificate("ca", "-addext", "keyUsage=keyCertSign")
    leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certificate("server", "-CA", "ca.pem", "-CAkey", "ca.key", *leaf)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    with Gateway(s3.server, context) as gateway:
        monkeypatch.setenv("AWS_ENDPOINT_URL", gateway.endpoint)
        yield gateway


def test_a_ca_bundle_of_several_certificates(s3, tls_gateway, tmp_path, monkeypatch):
    (tmp_path / "bundle.pem").write_text((tmp_path / "stranger.pem").read_text() + (tmp_path / "ca.pem").read_text())
    monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "bundle.pem"))

    assert_publishes(s3)


@pytest.mark.slow
def test_neither_client_trusts_another_certificate(s3, tls_gateway, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "stranger.pem"))
    site = Site(s3.uri())

    for request in (site.run, lambda: site.state.read("checkpoint")):
        with pytest.raises(SetupError, match="certificate is not trusted"):
            request()
    assert tls_gateway.requests == []


@pytest.fixture
def proxy(s3, gateway, monkeypatch):
    """The endpoint, `gateway`, sees only requests that pass the proxy by."""
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name)
    with Gateway(s3.server) as proxy:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.endpoint)
        yield proxy


def test_a_proxy(s3, gateway, proxy):
    assert_publishes(s3)

    assert gateway.requests == []
    assert {request.method for request in proxy.requests} >= {"GET", "PUT", "DELETE"}


def test_a_host_that_is_exempt_from_the_proxy(s3, proxy, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    assert_publishes(s3)

    assert proxy.requests == []


@pytest.mark.parametrize("style", ["virtual", "path"])
def test_the_addressing_style(s3, gateway, proxy, configure, monkeypatch, style):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://localhost:{gateway.port}")
    configure(f"[default]\ns3 =\n  addressing_style = {style}\n")

    assert_publishes(s3)

    host = f"{s3.name}.localhost" if style == "virtual" else "localhost"
    assert {request.headers["host"] for request in proxy.requests} == {f"{host}:{gateway.port}"}
    assert {request.path.startswith(f"/{s3.name}") for request in proxy.requests} == {style == "path"}


def test_upload_options(s3):
    tags = {"kind": "invoice + credit note", "cost centre": "4711"}

    assert_publishes(s3, upload=UploadOptions(kms_key_id="alias/billing", storage_class="STANDARD_IA", tags=tags))

    for key in s3.etags("target/") | s3.etags("state/"):
        head, is_document = s3.head(key), key.startswith("target/")
        tag_set = s3.server.client.get_object_tagging(Bucket=s3.name, Key=key)["TagSet"]
        assert (head["ServerSideEncryption"], head["SSEKMSKeyId"]) == ("aws:kms", "alias/billing")
        assert head.get("StorageClass") == ("STANDARD_IA" if is_document else None)
        assert {tag["Key"]: tag["Value"] for tag in tag_set} == (tags if is_document else {})
        assert (head["ContentType"] == "application/pdf") == is_document


def test_an_archive_class_whose_objects_cannot_be_read_back(s3):
    assert_publishes(s3, upload=UploadOptions(storage_class="DEEP_ARCHIVE"))


def test_a_session_token_that_s3_echoes_stays_out_of_tracebacks(s3, gateway):
    token = "-".join(["echoed", "token"])
    expired = Answer(400, f"<Error><Code>ExpiredToken</Code><Token-0>{token}</Token-0></Error>".encode())
    gateway.behave = lambda request, forward: expired if request.writes(".pdf") else forward(request)

    with pytest.raises(StreamError, match="ExpiredToken") as caught:
        Site(s3.uri()).run()

    assert token not in "".join(traceback.format_exception(caught.value))


class Roles:
    """Answers AssumeRole with credentials that end within seconds, and refuses requests signed with ended ones."""

    def __init__(self, seconds):
        self.seconds, self.most = seconds, None
        self.ends, self.used_for_documents, self.refused = {}, set(), 0
        self._serials = itertools.count()

    def __call__(self, request, forward):
        if b"Action=AssumeRole" in request.body:
            return self._assume()
        token = request.headers["x-amz-security-token"]
        if datetime.now(UTC) > self.ends[token]:
            self.refused += 1
            return s3_error(400, "ExpiredToken")
        if request.writes(".pdf"):
            self.used_for_documents.add(token)
        return forward(request)

    def _assume(self):
        if self.most is not None and len(self.used_for_documents) >= self.most:
            return Answer(403, b"<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>")
        token = f"session-token-{next(self._serials)}"
        self.ends[token] = datetime.now(UTC) + timedelta(seconds=self.seconds)
        fields = {
            "AccessKeyId": ACCESS_KEY,
            "SecretAccessKey": SECRET_KEY,
            "SessionToken": token,
            "Expiration": self.ends[token].isoformat(),
        }
        inner = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
        result = f"<AssumeRoleResult><Credentials>{inner}</Credentials></AssumeRoleResult>"
        return Answer(200, f"<AssumeRoleResponse>{result}</AssumeRoleResponse>".encode())


@pytest.fixture
def roles(s3, gateway, configure, monkeypatch):
    s3.put("source/a.jsonl", json_lines(manifest(number, data={"sleep": 0.5}) for number in range(12)))
    configure(
        f"[profile base]\naws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n"
        "[default]\nrole_arn = arn:aws:iam::123456789012:role/billing\nsource_profile = base\n"
    )
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    # The minute for which the fast client keeps credentials shrinks with their life.
    monkeypatch.setattr(s3_access, "_CREDENTIAL_LIFE", timedelta(minutes=5, seconds=0.3))
    gateway.behave = Roles(seconds=4)
    return gateway.behave


@pytest.mark.slow
def test_a_role_that_expires_mid_run_is_assumed_again(s3, roles):
    assert_publishes(s3, 12, window_size=1)

    assert min(roles.ends.values()) < datetime.now(UTC) - timedelta(seconds=1)
    assert len(roles.used_for_documents) > 1
    assert roles.refused == 0


@pytest.mark.parametrize("documents_first", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_a_role_that_may_not_be_assumed_is_named_as_the_cause(s3, roles, documents_first):
    roles.most = documents_first

    with pytest.raises(SetupError, match="role may not be assumed") as caught:
        Site(s3.uri()).run(window_size=1)

    assert "session-token" not in str(caught.value)
    assert SECRET_KEY not in str(caught.value)
