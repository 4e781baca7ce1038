"""PostgreSQL and Redis on loopback, for CeleryExecutor."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import need_program
from tests.support.servers import free_port, wait_until

_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def redis():
    """Gives its URL."""
    port = free_port()
    command = [need_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with _serving(command, signal.SIGKILL):
        wait_until(lambda: _listens(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def postgres():
    """Gives the part of its URL after the scheme."""
    programs, port = _postgres_programs(), free_port()
    # Not in pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        initialise = [programs / "initdb", "-D", folder, "-U", "airflow", "-A", "trust", "-E", "UTF8", "--no-locale"]
        subprocess.run([*initialise, "--no-sync"], check=True, stdout=subprocess.DEVNULL, **options)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with _serving([programs / "postgres", "-D", folder, *address, "-k", "", "-F"], signal.SIGQUIT, **options):
            ready = [programs / "pg_isready", *address]
            wait_until(lambda: subprocess.run(ready, **_QUIET).returncode == 0, "PostgreSQL", interval=0.3)
            yield f"airflow@127.0.0.1:{port}/postgres"


def _postgres_programs():
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return (debian[-1] if debian else Path(need_program("initdb")).resolve()).parent


@contextmanager
def _serving(command, stop_signal, **options):
    with subprocess.Popen(command, **_QUIET, **options) as process:
        try:
            yield
        finally:
            process.send_signal(stop_signal)


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
