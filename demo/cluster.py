"""A real Airflow on loopback, in a folder of its own."""

import json
import os
import secrets
import sqlite3
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import httpx
import psutil
from cryptography.fernet import Fernet

from demo.dag_run import DagRun
from tests.support.servers import ACCESS_KEY, SECRET_KEY, answers, aws_environment, free_port, wait_until

ROOT = Path(__file__).resolve().parent.parent
SERVICES = ("api-server", "scheduler", "dag-processor")
PATIENCE = 600  # seconds; Airflow starts slowly on a busy machine

_DATABASE_URL = "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"
# Migrating takes longer than starting, so an empty database is kept for each Airflow version.
_MIGRATED = ROOT / ".demo" / f"airflow-{version('apache-airflow-core')}.db"
# Without this, these services open a log server on every interface.
_ARGUMENTS = {"scheduler": ["--skip-serve-logs"], "triggerer": ["--skip-serve-logs"]}


def aws_connection(endpoint: str, **extra: Any) -> str:
    """The value of an AIRFLOW_CONN_* variable for a local S3 server."""
    extra = {"endpoint_url": endpoint, "region_name": "us-east-1"} | extra
    return json.dumps({"conn_type": "aws", "login": ACCESS_KEY, "password": SECRET_KEY, "extra": extra})


class AirflowCluster:
    """Entering starts the services. Leaving ends them, and everything that they started.

    :param environment: added to, and stronger than, the cluster's own settings.
    :param users: each user's role. The first user is the one behind `api`.
    """

    def __init__(
        self,
        home: Path,
        dags_folder: Path,
        *,
        environment: Mapping[str, str] | None = None,
        users: Mapping[str, str] | None = None,
        services: Sequence[str] = SERVICES,
    ) -> None:
        self.home, self._services = home, services
        self.users = users or {"admin": "admin"}
        self.password = secrets.token_urlsafe(9)
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self._processes: list[psutil.Popen] = []
        # Neither the user's own Airflow nor their AWS account may be reached from here.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "AWS_"))}
        self.environment = inherited | aws_environment("http://127.0.0.1:9") | self._settings(dags_folder)
        self.environment |= environment or {}

    def __enter__(self) -> Self:
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "passwords.json").write_text(json.dumps(dict.fromkeys(self.users, self.password)))
        self._prepare_database()
        try:
            for service in self._services:
                self.start(service, service, *_ARGUMENTS.get(service, ()))
            if "api-server" in self._services:
                wait_until(self._is_up, "Airflow's API server", PATIENCE, 0.5)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            kill_tree(process)

    def start(self, name: str, *arguments: str) -> psutil.Popen:
        """Start one more `airflow` command, which writes to `name`.log."""
        with (self.home / f"{name}.log").open("ab") as log:
            process = psutil.Popen(
                _airflow(*arguments),
                env=self.environment,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches only us, and we end them
            )
        self._processes.append(process)
        return process

    def cli(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            _airflow(*arguments), env=self.environment, cwd=self.home, capture_output=True, text=True, timeout=PATIENCE
        )
        if check and done.returncode:
            raise RuntimeError(f"airflow {' '.join(arguments)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        return done

    def token(self, user: str) -> str:
        login = {"username": user, "password": self.password}
        answer = httpx.post(f"{self.url}/auth/token", json=login, timeout=PATIENCE, trust_env=False)
        return str(answer.raise_for_status().json()["access_token"])

    @cached_property
    def api(self) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.token(next(iter(self.users)))}", "Connection": "close"}
        return httpx.Client(base_url=f"{self.url}/api/v2", headers=headers, timeout=PATIENCE, trust_env=False)

    def unpause(self, dag_id: str) -> None:
        """Wait until the DAG is parsed, then let it be scheduled."""

        def is_parsed() -> bool:
            if errors := self.api.get("/importErrors").json()["import_errors"]:
                raise RuntimeError(errors[0]["stack_trace"])
            return self.api.get(f"/dags/{dag_id}/details").is_success

        wait_until(is_parsed, f"the DAG {dag_id}", PATIENCE, 0.5)
        self.api.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()

    def trigger(self, dag_id: str, conf: Mapping[str, Any] | None = None, logical_date: str | None = None) -> DagRun:
        self.unpause(dag_id)
        answer = self.api.post(f"/dags/{dag_id}/dagRuns", json={"logical_date": logical_date, "conf": conf or {}})
        return DagRun(self.api, dag_id, answer.raise_for_status().json()["dag_run_id"])

    def runs(self, dag_id: str) -> list[DagRun]:
        """The DAG's runs, oldest first."""
        answer = self.api.get(f"/dags/{dag_id}/dagRuns", params={"order_by": "id"}).raise_for_status()
        return [DagRun(self.api, dag_id, run["dag_run_id"]) for run in answer.json()["dag_runs"]]

    def _is_up(self) -> bool:
        if any(process.poll() is not None for process in self._processes):
            raise RuntimeError(f"An Airflow service ended as it started. Its log is in {self.home}.")
        return bool(answers(f"{self.url}/api/v2/version"))

    def _prepare_database(self) -> None:
        database = self.home / "airflow.db"
        if not self.environment[_DATABASE_URL].startswith("sqlite"):
            self.cli("db", "migrate")
        elif _MIGRATED.exists():
            _copy_database(_MIGRATED, database)
        else:
            self.cli("db", "migrate")
            _copy_database(database, _MIGRATED)

    def _settings(self, dags_folder: Path) -> dict[str, str]:
        sections = {
            "api": {"host": "127.0.0.1", "port": self._port, "base_url": self.url, "workers": 1},
            "api_auth": {"jwt_secret": secrets.token_hex(64)},
            "core": {
                "dags_folder": dags_folder,
                "load_examples": False,
                "executor": "LocalExecutor",
                "parallelism": 4,
                "default_task_retry_delay": 1,
                "execution_api_server_url": f"{self.url}/execution/",
                "fernet_key": Fernet.generate_key().decode(),
                "hostname_callable": "socket.gethostname",
                "dagbag_import_timeout": PATIENCE,
                "simple_auth_manager_users": ",".join(f"{name}:{role}" for name, role in self.users.items()),
                "simple_auth_manager_passwords_file": self.home / "passwords.json",
            },
            "dag_processor": {
                "parsing_processes": 1,
                "min_file_process_interval": 3600,
                "dag_file_processor_timeout": PATIENCE,
            },
            "workers": {"execution_api_timeout": 60},
        }
        options = {
            f"AIRFLOW__{section}__{name}".upper(): str(value)
            for section, values in sections.items()
            for name, value in values.items()
        }
        return options | {
            _DATABASE_URL: f"sqlite:///{self.home / 'airflow.db'}",
            "AIRFLOW__API__SECRET_KEY": secrets.token_hex(16),
            "AIRFLOW_HOME": str(self.home),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTHONPATH": str(ROOT),
        }


def kill_tree(process: psutil.Process) -> None:
    """Kill a process and its descendants, as if their machine had been lost."""
    family = []
    with suppress(psutil.NoSuchProcess):
        process.suspend()  # or it might replace a child meanwhile
        family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    wait_until(lambda: not any(map(is_alive, family)), "killed processes to end")


def is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def _airflow(*arguments: str) -> list[str]:
    return [str(Path(sys.executable).with_name("airflow")), *arguments]


def _copy_database(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    draft = target.with_suffix(f".{os.getpid()}.tmp")
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(draft)) as copy:
        original.backup(copy)
        copy.execute("PRAGMA journal_mode=WAL")  # the services share the file, and readers must not block writers
    draft.replace(target)
