"""Any iterable of manifests, dictionaries or JSON lines as a source."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import msgspec

from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.identity import digest_of, request_digest
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.source import SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.protocol import Pinning, Source

ManifestLike = Manifest | Mapping[str, Any] | bytes | str


class IterableSource(Source):
    """An iterable has no versions to pin, so a resume checks a rolling hash of the keys that it passes over."""

    # The iterable may be tied to its thread, as a database cursor is.
    reads_in_background = False

    def __init__(self, items: Iterable[ManifestLike]) -> None:
        self._items = items

    def pin(self, previous: SourcePlan, *, missing: Set[str], reissue: bool) -> Pinning:
        if previous.parts:
            raise SetupError("This run id was used for a source of files. Choose another for an iterable.")
        return Pinning(previous)

    def entries(self, plan: SourcePlan, after: SourcePosition) -> Iterator[SourceEntry]:
        rolling_hash, number = "", 0
        for number, item in enumerate(self._items, 1):
            data, error = _encode(item)
            rolling_hash = digest_of(rolling_hash, self._key(data))
            if number > after.record:
                yield SourceEntry(data, SourcePosition(0, number, rolling_hash=rolling_hash), None, number, error)
            elif number == after.record and rolling_hash != after.rolling_hash:
                raise _different_items(after)
        if number < after.record:
            raise _different_items(after)

    def fetch(self, uri: str) -> bytes:
        raise DocumentError(ErrorCode.DATA_UNAVAILABLE, "An iterable has no folder to fetch from. Put the data inline.")

    def _key(self, data: bytes) -> str | bytes:
        try:
            manifest = self.parse(data)
        except DocumentError:
            return data
        return manifest.idempotency_key or request_digest(manifest, str(manifest.output))


def _encode(item: ManifestLike) -> tuple[bytes, DocumentError | None]:
    try:
        if isinstance(item, str):
            return item.encode(), None
        return (item if isinstance(item, bytes) else to_json(item)), None
    except (TypeError, ValueError, RecursionError, msgspec.EncodeError) as error:
        message = f"The item cannot be written as JSON ({type(error).__name__})."
        return b"", DocumentError(ErrorCode.MANIFEST_INVALID, message)


def _different_items(after: SourcePosition) -> SetupError:
    return SetupError(
        f"The first {after.record} items are not those that this run has already handled. "
        "Resume with the same items in the same order, or use a new run id."
    )
