import os
import tempfile
import uuid

import pytest
from hypothesis import HealthCheck, settings

from tests.support import servers

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# No test may reach the developer's own account, or their own Airflow.
for name in [name for name in os.environ if name.startswith(("AWS_", "AIRFLOW", "NEXTSTREAM_STATE"))]:
    del os.environ[name]
os.environ.update(servers.aws_environment("http://127.0.0.1:9"))
_airflow_home = tempfile.TemporaryDirectory(prefix="airflow-home-")
os.environ["AIRFLOW_HOME"] = _airflow_home.name


@pytest.fixture(scope="session")
def moto_server():
    with servers.moto() as server:
        yield server


@pytest.fixture(scope="session")
def minio_server(tmp_path_factory):
    with servers.minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def s3(moto_server, monkeypatch):
    """A new bucket on moto, with the AWS_* variables pointing at it."""
    return _new_bucket(moto_server, monkeypatch)


@pytest.fixture
def minio(minio_server, monkeypatch):
    """The same on MinIO, for races and throughput."""
    return _new_bucket(minio_server, monkeypatch)


def _new_bucket(server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.endpoint)
    return server.new_bucket(f"test-{uuid.uuid4().hex[:12]}")
