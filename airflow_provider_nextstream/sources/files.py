"""The files under a prefix or a path, as a source."""

import codecs
import gzip
import logging
import zlib
from collections.abc import Iterator, Set
from functools import cached_property
from typing import IO, cast

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import PinnedFile, SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.pinning import pin_files
from airflow_provider_nextstream.sources.protocol import Pinning, Source
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import PinnedObject

log = logging.getLogger(__name__)


class FileSource(Source):
    """`name` is one file in the store; without it the whole store is read."""

    def __init__(self, store: ObjectStore, settings: RunSettings, name: str | None = None) -> None:
        self._store, self._settings, self._name = store, settings, name

    @cached_property
    def listed(self) -> list[PinnedFile]:
        files = []
        for info in sorted(self._store.list(self._name or "")):
            hidden = any(part.startswith((".", "_")) for part in info.key.split("/"))
            if info.key == self._name or (self._name is None and info.size and not hidden):
                if info.key.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson")):
                    files.append(PinnedFile(info.key, info.version, info.size))
                else:
                    log.warning("Not reading %r: it is not a JSON Lines file.", info.key)
        return files

    def pin(self, previous: SourcePlan, *, missing: Set[str], reissue: bool) -> Pinning:
        if not self.listed and not previous.parts:
            raise SetupError(f"{self._settings.source_uri} matches no source file.")
        reading = digest_of(str(self._store.location), self._settings.rows)
        return pin_files(previous, self.listed, reading, missing=missing, reissue=reissue)

    def entries(self, plan: SourcePlan, after: SourcePosition) -> Iterator[SourceEntry]:
        for index, part in enumerate(plan.parts[after.part :], after.part):
            if not part.replaced:
                start = after if index == after.part else SourcePosition(index)
                for entry in self._read(part.files[0], start):
                    entry.reissue = part.reissue
                    yield entry

    def fetch(self, uri: str) -> bytes:
        key = uri.removeprefix(str(self._store.location))
        info = None if fault_in_key(key) else self._store.stat(key)
        if info is None:
            raise DocumentError(ErrorCode.DATA_UNAVAILABLE, "A named file is not under the source's folder.")
        if info.size > limits.MAX_FETCHED_BYTES:
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, "A named file is too large.")
        return PinnedObject(self._store, key, info.version, info.size).readall()

    def _read(self, file: PinnedFile, start: SourcePosition) -> Iterator[SourceEntry]:
        number, byte = start.record, start.byte
        stream: IO[bytes] = PinnedObject(self._store, file.key, file.version, file.size).buffered()
        try:
            if file.key.lower().endswith(".gz"):
                stream = cast("IO[bytes]", gzip.GzipFile(fileobj=stream))
            stream.seek(byte)
            for line in stream:
                number, byte = number + 1, byte + len(line)
                if data := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield SourceEntry(data, SourcePosition(start.part, number, byte), file.key, number)
        except FileNotFoundError:
            error = DocumentError(ErrorCode.SOURCE_MISSING, "The file vanished before it was read to its end.")
            yield SourceEntry(b"", SourcePosition(start.part + 1), file.key, number + 1, error)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            error = DocumentError(ErrorCode.SOURCE_UNREADABLE, "The gzip data is damaged or cut short from here on.")
            yield SourceEntry(b"", SourcePosition(start.part + 1), file.key, number + 1, error)


def locate(location: Location, parent: ObjectStore) -> str | None:
    """The name of the one file that the location means, or None for a folder."""
    name = location.split()[1]
    return name if name and parent.stat(name) else None
