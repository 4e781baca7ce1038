"""Gzip, whose checksum comes only at the end."""

import gzip
import zlib
from typing import IO, cast

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.sources.formats.record import unreadable

MAGIC = b"\x1f\x8b"


def unpacked(packed: IO[bytes]) -> IO[bytes]:
    packed.seek(0)
    return cast("IO[bytes]", gzip.GzipFile(fileobj=packed, mode="rb"))


def verify(packed: IO[bytes]) -> None:
    """Read the file to its end before any of it is used: a flipped bit can unpack to valid JSON with a wrong amount."""
    stream, size = unpacked(packed), 0
    try:
        while chunk := stream.read(limits.MIB):
            size += len(chunk)
            if size > limits.MAX_GZIP_EXPANSION * packed.tell() + 2 * limits.MAX_LINE_BYTES:
                message = f"The file unpacks to over {limits.MAX_GZIP_EXPANSION} times its size. Upload it unpacked."
                raise DocumentError(ErrorCode.LIMIT_EXCEEDED, message)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise unreadable("The gzip data is damaged or cut short, so none of the file is used.") from None
