import pytest

from tests.support.gateway import Gateway


@pytest.fixture
def gateway(s3, monkeypatch):
    """The AWS_* variables lead through it to the `s3` bucket's server."""
    with Gateway(s3.server) as gateway:
        monkeypatch.setenv("AWS_ENDPOINT_URL", gateway.endpoint)
        yield gateway
