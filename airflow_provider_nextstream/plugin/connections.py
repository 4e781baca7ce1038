"""Stores for the API server. Making a client takes far longer than a page's reads, so each is kept for a while."""

import threading
import time
from functools import cache, lru_cache

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.stores.protocol import ObjectStore


class _Stores:
    """A page asks for its parts all at once. They wait for one client, and boto3's sessions allow no more."""

    def __init__(self, conn_id: str | None) -> None:
        self._open = cache(NextStreamHook(conn_id).opener.open)
        self._lock = threading.Lock()

    def open(self, uri: str) -> ObjectStore:
        with self._lock:
            return self._open(uri)


def open_store(conn_id: str | None, uri: str) -> ObjectStore:
    """A change to the connection is noticed within a minute."""
    return _stores(conn_id, minute=int(time.monotonic() // 60)).open(uri)


@lru_cache(maxsize=8)
def _stores(conn_id: str | None, minute: int) -> _Stores:
    return _Stores(conn_id)
