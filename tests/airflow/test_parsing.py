"""What a DAG file pays for importing NextStream, and that the DAGs in dags/ and the manual parse."""

import inspect
import re
import runpy
import subprocess
import sys

import pytest

from airflow_provider_nextstream import operators, sensors
from demo.cluster import ROOT

EXPORTED = [getattr(package, name) for package in (operators, sensors) for name in package.__all__]

PROGRAM = """
import sys
from airflow.sdk import DAG, BaseOperator, BaseSensorOperator
before = set(sys.modules)
import airflow_provider_nextstream.operators, airflow_provider_nextstream.sensors
print("\\nloaded:", *set(sys.modules) - before)
"""


def test_importing_the_operators_loads_no_library_and_no_renderer():
    output = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stdout
    loaded = [name.split(".") for name in output.rpartition("loaded:")[2].split()]

    libraries = {parts[0] for parts in loaded} - sys.stdlib_module_names
    assert libraries <= {"airflow", "airflow_provider_nextstream", "msgspec"}
    assert not [parts for parts in loaded if parts[:2] == ["airflow", "providers"]]
    layers = {parts[1] for parts in loaded if parts[0] == "airflow_provider_nextstream" and parts[1:]}
    assert layers <= {"operators", "sensors", "hooks", "model", "run"}


@pytest.mark.parametrize("path", sorted((ROOT / "dags").glob("*.py")), ids=lambda path: path.name)
def test_each_example_dag_parses_and_is_run_by_a_test(path):
    runpy.run_path(str(path))
    tests = "".join((ROOT / "tests/airflow" / name).read_text() for name in ("test_example_dags.py", "test_celery.py"))
    assert f'"{path.stem}"' in tests


def test_the_manuals_examples_parse():
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/operators.md").read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    names = {}
    exec(blocks[0], names)
    for block in blocks[1:]:
        with names["DAG"]("example"):
            exec(block, names)


@pytest.mark.parametrize("kind", EXPORTED, ids=lambda kind: kind.__name__)
def test_the_manual_names_every_argument(kind):
    manual = (ROOT / "docs/operators.md").read_text()
    arguments = set(inspect.signature(kind.__init__).parameters) - {"self", "kwargs"}
    assert [name for name in arguments if not re.search(rf"\b{name}[`=]", manual)] == []
