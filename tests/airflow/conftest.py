import json

import pytest

from tests.support.runs import Site, manifest


@pytest.fixture
def site(tmp_path):
    """Three manifests in a local folder."""
    site = Site(tmp_path)
    site.write("a.jsonl", map(manifest, range(3)))
    return site


@pytest.fixture
def run():
    from tests.support.airflow_tasks import DirectRun

    return DirectRun()


@pytest.fixture
def connect(monkeypatch):
    """Define an Airflow connection, from its JSON or its fields."""

    def define(conn_id, text=None, **fields):
        monkeypatch.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", text or json.dumps(fields))

    return define
