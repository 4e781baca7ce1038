"""JSON with exact decimals, and the strict reading of stored records."""

import gzip
import zlib
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from typing import Any, Self, TypeVar

import msgspec

from airflow_provider_nextstream.model.errors import StateCorruptError

T = TypeVar("T")

to_json = msgspec.json.Encoder(decimal_format="number").encode
to_canonical_json = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


decoder_for: Callable[[Any], "msgspec.json.Decoder[Any]"] = cache(partial(msgspec.json.Decoder, float_hook=Decimal))


def from_json(data: bytes | str, kind: type[T], where: str) -> T:
    """Read a stored record. `where` names it in the error."""
    try:
        record: T = decoder_for(kind).decode(data)
    except (ValueError, RecursionError) as error:
        raise corrupt(where, str(error)) from None
    return record


def to_gzipped_json(record: object) -> bytes:
    return gzip.compress(to_json(record), compresslevel=1, mtime=0)


def from_gzipped_json(data: bytes, kind: type[T], where: str) -> T:
    return from_json(gunzip(data, where), kind, where)


def gunzip(data: bytes, where: str) -> bytes:
    try:
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise corrupt(where, str(error)) from None


def corrupt(where: str, cause: str) -> StateCorruptError:
    return StateCorruptError(
        f"{where} is damaged: {cause}. Restore it from a backup or an earlier object version, "
        "or go on under a new run id, which skips what is already published."
    )


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A value that round-trips through JSON and is parsed strictly."""

    def to_json(self) -> bytes:
        return to_json(self)

    @classmethod
    def from_json(cls, data: bytes | str) -> Self:
        return from_json(data, cls, f"A {cls.__name__}")
