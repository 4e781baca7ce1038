"""A worker process's program. It must not import Airflow, which fails in a task's child."""

import ctypes
import gc
import os
import resource
import signal
import sys
from typing import BinaryIO, TypeVar

import msgspec

from airflow_provider_nextstream.engine.in_process import InProcessEngine
from airflow_provider_nextstream.engine.wire import LENGTH, Checked, Ready, Reply, Request, Setup, frame
from airflow_provider_nextstream.model.codec import decoder_for
from airflow_provider_nextstream.model.errors import StreamError
from airflow_provider_nextstream.model.limits import MIB
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderSettings

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    requests, replies = _take_pipes()

    def send(message: Checked | Ready | Reply) -> None:
        replies.write(frame(message))
        replies.flush()

    # A hung document never sees the end of its input, and a child that outlives a task delays the retry.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    setup = _receive(requests, Setup)
    engine = InProcessEngine(
        RenderSettings(
            templates=setup.templates, renderer=setup.renderer, watermark=setup.watermark, signing_key=setup.signing_key
        )
    )
    send(Checked(engine.template_problems() if setup.check_templates else []))
    try:
        engine.warm_up()
    except StreamError as error:
        send(Ready(refusal=str(error)))
        return
    gc.freeze()
    _limit_memory(setup.memory_mb * MIB)
    send(Ready())
    while True:
        request = _receive(requests, Request)
        [result] = engine.render_batch([decoder_for(Manifest).decode(request.manifest)])
        send(Reply(request.index, result))


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes off the standard descriptors, where a renderer's print() would corrupt them."""
    pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115 - they last as long as the process
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nowhere, descriptor)
    return pipes


def _limit_memory(size: int) -> None:
    # Other systems do not count mapped memory against this limit.
    if sys.platform == "linux":
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (size if hard == resource.RLIM_INFINITY else min(size, hard), hard))


def _receive(pipe: BinaryIO, kind: type[T]) -> T:
    header = pipe.read(LENGTH.size)
    if len(header) < LENGTH.size:
        sys.exit()
    return msgspec.msgpack.decode(pipe.read(LENGTH.unpack(header)[0]), type=kind)


if __name__ == "__main__":
    main()
