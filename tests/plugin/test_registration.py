import json
import os
import subprocess
import sys

import pytest

SCRIPT = """
import json, sys
from importlib.metadata import entry_points
import airflow.plugins_manager, airflow.sdk

before = set(sys.modules)
[entry] = entry_points(group="airflow.plugins", name="nextstream")
plugin = entry.load()
plugin.validate()
loaded = set(sys.modules) - before
operators = [operator.__name__ for operator in plugin.operator_extra_links[0].operators]
from airflow_provider_nextstream.plugin.app import create_app
create_app()
hrefs = [view["href"] for view in plugin.external_views]
print(json.dumps({"loaded": list(loaded), "served": list(sys.modules), "operators": operators, "hrefs": hrefs}))
"""
OURS = "airflow_provider_nextstream"


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    settings = {
        "AIRFLOW_HOME": str(tmp_path_factory.mktemp("home")),
        "AIRFLOW__API__BASE_URL": "https://example.com/flow/",
    }
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_scheduler_loads_only_the_registration(found):
    others = {name for name in found["loaded"] if not name.startswith("airflow.")}
    assert others <= {OURS, f"{OURS}.plugin", f"{OURS}.plugin.addresses", f"{OURS}.plugin.registration"}


def test_the_api_server_never_loads_the_renderer(found):
    assert f"{OURS}.plugin.task_routes" in found["served"]
    assert not {"fpdf", f"{OURS}.render", f"{OURS}.engine"} & set(found["served"])


def test_every_task_with_a_run_gets_the_link(found):
    kinds = ("RunOperator", "RelayOperator", "ReconcileOperator", "RedriveOperator", "AnnounceOperator", "OutboxSensor")
    assert set(found["operators"]) == {f"NextStream{kind}" for kind in kinds}


def test_addresses_follow_the_servers_prefix(found):
    assert [href.split("/")[:3] for href in found["hrefs"]] == [["", "flow", "nextstream"]] * 2
