"""What NextStream needs of a store."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple, Protocol

from airflow_provider_nextstream.model.location import Location

NO_METADATA: Mapping[str, str] = MappingProxyType({})
JSON = "application/json"


class ObjectInfo(NamedTuple):
    key: str
    size: int
    version: str  # changes when the content does; S3's ETag
    metadata: Mapping[str, str] = NO_METADATA  # not filled by list
    modified: float | None = None  # Unix time; filled by list, where the store knows it


class StoredObject(NamedTuple):
    data: bytes
    version: str


class ObjectStore(Protocol):
    """A folder of objects, safe to use from many threads. Keys are relative to `location`.

    A passing fault is a StoreError, after which a write may or may not have landed.
    """

    @property
    def location(self) -> Location: ...

    @property
    def durable(self) -> bool:
        """Whether a write that has returned outlives the process and the machine."""

    def read(self, key: str) -> StoredObject | None: ...

    def read_range(self, key: str, version: str, start: int, length: int) -> bytes | None:
        """Bytes of that version, which must reach `start`. None if it is gone; ObjectChangedError if replaced."""

    def stat(self, key: str) -> ObjectInfo | None: ...

    def list(self, prefix: str = "") -> Iterator[ObjectInfo]:
        """Every object whose key starts with `prefix`, in no promised order."""

    def create(
        self, key: str, data: bytes, *, content_type: str = JSON, metadata: Mapping[str, str] = NO_METADATA
    ) -> str | None:
        """Write only if the key is absent, and give the new version.

        None means "read and see": the object may be another's, this very write sent twice, or absent after a race.
        """

    def replace(
        self,
        key: str,
        data: bytes,
        version: str,
        *,
        content_type: str = JSON,
        metadata: Mapping[str, str] = NO_METADATA,
    ) -> str | None:
        """Write only if the object still has `version`. None as for create."""

    def delete(self, key: str) -> None:
        """Remove the object, if there is one."""
