"""One worker process, as the pool sees it."""

import fcntl
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec

from airflow_provider_nextstream.engine.wire import LENGTH
from airflow_provider_nextstream.model.errors import RenderEngineError
from airflow_provider_nextstream.model.limits import MIB

T = TypeVar("T")

# A plain subprocess: multiprocessing's pools crash in an Airflow task, and refuse to start in a Celery worker.
WORKER_COMMAND = (sys.executable, "-P", "-m", "airflow_provider_nextstream.engine.worker")

_GRACE_SECONDS = 1.0
_LEAST_PIPE_BYTES = 16 * 1024


class WorkerProcess:
    """Never blocks on a full pipe, so a deadline holds whatever the worker does."""

    def __init__(self, command: Sequence[str]) -> None:
        child_input, self._input = os.pipe()
        self._output, child_output = os.pipe()
        try:
            self._process = subprocess.Popen(
                command,
                stdin=child_input,
                stdout=child_output,
                stderr=subprocess.DEVNULL,  # libraries' warnings quote documents
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,  # Ctrl-C is for the parent, which checkpoints first
            )
        finally:
            os.close(child_input)
            os.close(child_output)
        os.set_blocking(self._input, False)
        self.pipe_bytes = _LEAST_PIPE_BYTES
        if sys.platform == "linux":
            with suppress(PermissionError):
                self.pipe_bytes = fcntl.fcntl(self._output, fcntl.F_SETPIPE_SZ, MIB)
        self._unsent, self._unread = bytearray(), bytearray()
        self._stopping = threading.Lock()

    @property
    def is_caught_up(self) -> bool:
        return not (self._unread or self._unsent)

    def send(self, message: bytes) -> None:
        """It goes out during the next receive."""
        self._unsent += message

    def receive(self, kind: type[T], timeout: float) -> T:
        """The next message. TimeoutError if none comes, EOFError if the worker has died."""
        deadline = time.monotonic() + timeout
        while (body := self._take_message()) is None:
            self._exchange(deadline)
        try:
            return msgspec.msgpack.decode(body, type=kind)
        except msgspec.DecodeError:
            raise RenderEngineError("A worker sent a message that cannot be read. Run again.") from None

    def stop(self) -> int:
        """Terminate, kill and reap, with whatever it started. Any thread may call this. Gives the exit status."""
        with self._stopping:
            if self._process.returncode is None:
                self._signal(signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GRACE_SECONDS)
                self._signal(signal.SIGKILL)
            return self._process.wait()

    def close(self) -> int:
        """Stop, and release the pipes. Only for the thread that receives."""
        status = self.stop()
        os.close(self._input)
        os.close(self._output)
        return status

    def _signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def _take_message(self) -> bytearray | None:
        if len(self._unread) < LENGTH.size:
            return None
        end = LENGTH.size + LENGTH.unpack_from(self._unread)[0]
        if len(self._unread) < end:
            return None
        body = self._unread[LENGTH.size : end]
        del self._unread[:end]
        return body

    def _exchange(self, deadline: float) -> None:
        if self._unsent:
            try:
                del self._unsent[: os.write(self._input, self._unsent)]
            except BlockingIOError:
                pass
            except BrokenPipeError:  # what it wrote before dying is still to be read
                self._unsent.clear()
        pipes = select.poll()
        pipes.register(self._output, select.POLLIN)
        if self._unsent:
            pipes.register(self._input, select.POLLOUT)
        ready = dict(pipes.poll(max(0.0, deadline - time.monotonic()) * 1000))
        if not ready:
            raise TimeoutError
        if self._output in ready:
            received = os.read(self._output, MIB)
            if not received:
                raise EOFError
            self._unread += received
