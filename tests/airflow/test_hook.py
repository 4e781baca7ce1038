from datetime import UTC, datetime

import pytest
from airflow.sdk.exceptions import AirflowFailException

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.model.errors import SetupError, StoreError
from demo.cluster import aws_connection
from tests.support.gateway import Gateway
from tests.support.runs import Site, manifest
from tests.support.servers import ACCESS_KEY, free_port

ROLE = "arn:aws:iam::123456789012:role/billing"


@pytest.fixture
def bucket_site(s3, monkeypatch):
    """A site in S3. The worker's own settings lead nowhere, so only the connection's can work."""
    site = Site(s3.uri())
    site.write("a.jsonl", map(manifest, range(3)))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ambient")
    return site


def with_role(endpoint, sts_endpoint=None, **extra):
    sts = {"sts": {"endpoint_url": sts_endpoint or endpoint}}
    return aws_connection(endpoint, role_arn=ROLE, service_config=sts, **extra)


def test_a_mistyped_connection_fails_for_good_though_the_worker_has_credentials(run, s3):
    site = Site(s3.uri())
    site.write("a.jsonl", [manifest(1)])
    with pytest.raises(AirflowFailException, match="no Airflow connection 'aws_biling'"):
        run.render(site, aws_conn_id="aws_biling")
    assert list(s3.etags()) == ["source/a.jsonl"]


@pytest.mark.parametrize("conn_id", [None, "aws_default"])
def test_no_connection_means_the_workers_credentials(s3, conn_id):
    s3.put("a", b"1")
    assert NextStreamHook(conn_id).opener.open(s3.uri()).read("a").data == b"1"


def test_the_connection_defaults_from_the_configuration(monkeypatch):
    assert NextStreamHook().aws_conn_id == "aws_default"
    monkeypatch.setenv("AIRFLOW__NEXTSTREAM__AWS_CONN_ID", "aws_billing")
    assert (NextStreamHook().aws_conn_id, NextStreamHook(None).aws_conn_id) == ("aws_billing", None)


@pytest.mark.filterwarnings("ignore:.*expected connection type")
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"conn_type": "postgres", "login": "a", "password": "database secret"}, "of type 'postgres'"),
        ({"conn_type": "aws", "extra": {"profile_name": "absent"}}, "absent"),
        ({"conn_type": "aws", "extra": {"endpoint_url": "no scheme"}}, "Invalid endpoint"),
        ({"conn_type": "aws", "extra": {"config_kwargs": {"proxys": {}}}}, "proxys"),
    ],
)
def test_a_wrong_connection_is_a_setup_error(connect, fields, message):
    connect("wrong", **fields)
    with pytest.raises(SetupError, match=message):
        NextStreamHook("wrong").opener.open("s3://acme/")


def test_an_unreachable_token_service_may_be_retried(connect):
    nowhere = f"http://127.0.0.1:{free_port()}"
    connect("role", with_role(nowhere, config_kwargs={"retries": {"total_max_attempts": 1}}))
    with pytest.raises(StoreError, match="at present"):
        NextStreamHook("role").opener.open("s3://acme/")


def test_endpoint_keys_region_proxy_and_addressing_hold_for_every_request(run, s3, bucket_site, connect):
    with Gateway(s3.server) as proxy:
        config = {"proxies": {"http": proxy.endpoint}, "s3": {"addressing_style": "path"}}
        unreachable = f"http://127.0.0.1:{free_port()}"  # only the proxy leads to the server
        connect("billing", aws_connection(unreachable, region_name="eu-west-3", config_kwargs=config))
        run.render(bucket_site, aws_conn_id="billing", storage_class="STANDARD_IA", tags={"day": "{{ ds }}"})

    assert len(s3.etags("target/")) == 3
    assert {"GET", "PUT"} <= {request.method for request in proxy.requests}
    for request in proxy.requests:
        assert f"http://{request.headers['host']}{request.path}".startswith(f"{unreachable}/{s3.name}")
        assert f"Credential={ACCESS_KEY}/" in request.headers["authorization"]
        assert "/eu-west-3/s3/" in request.headers["authorization"]
    assert s3.head("target/0.pdf")["StorageClass"] == "STANDARD_IA"
    tags = s3.server.client.get_object_tagging(Bucket=s3.name, Key="target/0.pdf")["TagSet"]
    assert tags == [{"Key": "day", "Value": "2026-07-31"}]


def test_a_role_signs_every_request_and_is_assumed_again_as_it_expires(s3, connect):
    with Gateway(s3.server) as proxy:
        connect("role", with_role(proxy.endpoint, s3.server.endpoint))
        opener = NextStreamHook("role").opener

        def tokens_used():
            proxy.requests.clear()
            store = opener.open(s3.uri())
            store.create("a", b"1")
            assert [info.key for info in store.list()] == ["a"]
            return {request.headers["x-amz-security-token"] for request in proxy.requests}

        [first] = tokens_used()
        opener.s3_access.credentials._expiry_time = datetime.now(UTC)
        [second] = tokens_used()
    assert first and second and first != second


def test_the_ca_bundle_is_the_connections_or_else_the_workers(connect, monkeypatch):
    monkeypatch.setenv("AWS_CA_BUNDLE", "/etc/worker.pem")
    connect("plain", aws_connection("https://127.0.0.1:9"))
    connect("own", aws_connection("https://127.0.0.1:9", verify="/etc/billing.pem"))
    assert NextStreamHook("plain").opener.s3_access.verify == "/etc/worker.pem"
    assert NextStreamHook("own").opener.s3_access.verify == "/etc/billing.pem"
