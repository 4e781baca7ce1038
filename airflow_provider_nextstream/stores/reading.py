"""Reading objects that are large, or many."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.limits import MIB
from airflow_provider_nextstream.model.source import PinnedFile
from airflow_provider_nextstream.stores.protocol import ObjectInfo, ObjectStore

T = TypeVar("T")
R = TypeVar("R")

_RANGE_BYTES = 4 * MIB
_SMALL_FILE_BYTES = MIB // 2


class PinnedObject(io.RawIOBase):
    """One version of an object as a seekable file. FileNotFoundError if it is gone; ObjectChangedError if replaced.

    Each read is a request of its own, so no connection idles while a slow run works through a large file.
    """

    def __init__(self, store: ObjectStore, key: str, version: str, size: int) -> None:
        self._store, self._key, self._version, self._size = store, key, version, size
        self._position = 0

    def buffered(self) -> "io.BufferedReader[PinnedObject]":
        return io.BufferedReader(self, max(1, min(self._size, _RANGE_BYTES)))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readall(self) -> bytes:
        return self._take(self._size)

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _take(self, length: int) -> bytes:
        length = min(length, self._size - self._position)
        if length <= 0:
            return b""
        data = self._store.read_range(self._key, self._version, self._position, length)
        if data is None:
            raise FileNotFoundError(self._key)
        self._position += len(data)
        return data


def open_pinned(store: ObjectStore, file: PinnedFile | ObjectInfo) -> "io.BytesIO | io.BufferedReader[PinnedObject]":
    # A plain read is far cheaper than a conditional one. Whatever is amiss, the conditional one then reports.
    if file.size <= _SMALL_FILE_BYTES and not fault_in_key(file.key, store.location.path):
        held = store.read(file.key)
        if held and held.version == file.version:
            return io.BytesIO(held.data)
    return PinnedObject(store, file.key, file.version, file.size).buffered()


def read_ahead(fetch: Callable[[T], R], items: Iterable[T], depth: int = 16) -> Iterator[R]:
    """`map`, in order, with up to `depth` calls under way. A depth of 1 uses no thread."""
    if depth == 1:
        yield from map(fetch, items)
        return
    pool = ThreadPoolExecutor(depth, thread_name_prefix="nextstream-read")
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(fetch, item))
            if len(pending) == depth:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
