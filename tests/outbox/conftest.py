import pytest

from airflow_provider_nextstream.stores.memory import MemoryStore
from tests.support.runs import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def state():
    return MemoryStore()
