"""The package works when installed as users install it, away from the checkout."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PACKAGE = "airflow_provider_nextstream"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def wheel(folder):
    run(sys.executable, "-m", "uv", "build", "--quiet", "--out-dir", folder, ROOT)  # by way of the source archive
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_the_main_job_runs_with_the_declared_dependencies_alone(origin, tmp_path):
    scripts = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "uv", "venv", "--quiet", "--python", sys.executable, scripts.parent)
    install = ("pip", "install", "--quiet", "--python", scripts / "python", "--constraint", ROOT / "constraints.txt")
    run(sys.executable, "-m", "uv", *install, origin(tmp_path))
    here = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": "", "AIRFLOW_HOME": str(tmp_path / "airflow")}}

    run(scripts / "nextstream", "init", **here)
    places = ("--source", "templates/invoice.json", "--templates", "templates", "--target", "out", "--state", "state")
    rows = ("--template", "invoice.html", "--output-key", "{number}.pdf")
    run(scripts / "nextstream", "run", *places, *rows, "--run-id", "first", **here)

    assert (tmp_path / "out" / "INV-2026-1001.pdf").read_bytes().startswith(b"%PDF-")
    assert "airflow-provider-nextstream" in run(scripts / "airflow", "providers", "list", "-o", "plain", **here)
    installed = Path(sysconfig.get_path("purelib", vars={"base": scripts.parent}))
    tracked = run("git", "ls-files", PACKAGE, cwd=ROOT).splitlines()
    assert [name for name in tracked if not (installed / name).exists()] == []
