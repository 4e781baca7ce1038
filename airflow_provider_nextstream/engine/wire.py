"""The messages between the pool and a worker: MessagePack, each after its length."""

import struct

import msgspec

from airflow_provider_nextstream.engine.protocol import RenderResult
from airflow_provider_nextstream.model.rendering import SigningKey, TemplateProblem

LENGTH = struct.Struct("!Q")


class Setup(msgspec.Struct):
    templates: dict[str, bytes]
    renderer: str | None
    watermark: str | None
    signing_key: SigningKey | None
    memory_mb: int
    check_templates: bool


class Checked(msgspec.Struct):
    """A worker's first message. The run can start on it, while the worker loads its libraries."""

    problems: list[TemplateProblem] = []


class Ready(msgspec.Struct):
    refusal: str | None = None  # why these settings cannot render anything


class Request(msgspec.Struct, array_like=True):
    index: int
    manifest: bytes  # as JSON, which keeps decimals exact


class Reply(msgspec.Struct, array_like=True):
    index: int
    result: RenderResult


def frame(message: Setup | Checked | Ready | Request | Reply) -> bytes:
    body = msgspec.msgpack.encode(message)
    return LENGTH.pack(len(body)) + body
