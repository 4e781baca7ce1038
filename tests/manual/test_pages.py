"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from airflow_provider_nextstream.model.errors import ErrorCode
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.parsing import parse_manifest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


def test_the_quickstart_from_an_empty_folder(tmp_path):
    script = re.sub(
        r"(?m)^(.*)  # exits with (\d)$",
        r"status=0; \1 || status=$?; [ $status = \2 ]",
        "".join(blocks("docs/quickstart.md", "sh")),
    )
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}

    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(path.stem for path in (tmp_path / "out").glob("*.pdf")) == ["1001", "1002", "2001", "2002"]
    assert done.stdout.count('"status":"committed"') == 4


def test_the_python_api(tmp_path):
    program = "\n".join(blocks("docs/python-api.md", "python"))

    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)

    assert len(list(tmp_path.glob("*/*.pdf"))) == 11


def test_the_dags_of_the_first_pages_parse(tmp_path):
    program = "\n".join([*blocks("README.md", "python"), *blocks("docs/quickstart.md", "python")])

    subprocess.run([sys.executable, "-c", program], env=os.environ | {"AIRFLOW_HOME": str(tmp_path)}, check=True)


def test_every_field_and_error_code_is_described():
    assert parse_manifest(blocks("docs/manifests.md", "json")[0].encode()).job_id == "inv-1001"
    for page, names in (("manifests.md", Manifest.__struct_fields__), ("operations.md", ErrorCode)):
        text = (ROOT / "docs" / page).read_text()
        assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text())

    assert [target for target in targets if not (page.parent / target).exists()] == []
