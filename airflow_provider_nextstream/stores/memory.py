"""A store in memory, for tests and trials."""

import threading
from collections.abc import Iterator, Mapping
from hashlib import sha256

from airflow_provider_nextstream.model.errors import ObjectChangedError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.stores.protocol import JSON, NO_METADATA, ObjectInfo, StoredObject


class MemoryStore:
    durable = False

    def __init__(self, name: str = "store") -> None:
        self.location = Location("memory", name, "")
        self._objects: dict[str, tuple[bytes, ObjectInfo]] = {}
        self._lock = threading.Lock()

    def read(self, key: str) -> StoredObject | None:
        held = self._objects.get(key)
        return StoredObject(held[0], held[1].version) if held else None

    def read_range(self, key: str, version: str, start: int, length: int) -> bytes | None:
        held = self._objects.get(key)
        if held is None:
            return None
        if held[1].version != version:
            raise ObjectChangedError(f"{self.location}{key} was replaced while it was being read.")
        return held[0][start : start + length]

    def stat(self, key: str) -> ObjectInfo | None:
        held = self._objects.get(key)
        return held[1] if held else None

    def list(self, prefix: str = "") -> Iterator[ObjectInfo]:
        with self._lock:
            found = [info for key, (_, info) in self._objects.items() if key.startswith(prefix)]
        return (info._replace(metadata=NO_METADATA) for info in found)

    def create(
        self, key: str, data: bytes, *, content_type: str = JSON, metadata: Mapping[str, str] = NO_METADATA
    ) -> str | None:
        return self._write(key, data, None, metadata)

    def replace(
        self,
        key: str,
        data: bytes,
        version: str,
        *,
        content_type: str = JSON,
        metadata: Mapping[str, str] = NO_METADATA,
    ) -> str | None:
        return self._write(key, data, version, metadata)

    def delete(self, key: str) -> None:
        with self._lock:
            self._objects.pop(key, None)

    def _write(self, key: str, data: bytes, expected: str | None, metadata: Mapping[str, str]) -> str | None:
        # Like S3's ETag, the version follows content alone.
        info = ObjectInfo(key, len(data), sha256(data).hexdigest()[:32], dict(metadata))
        with self._lock:
            held = self._objects.get(key)
            if (held[1].version if held else None) != expected:
                return None
            self._objects[key] = (data, info)
        return info.version
