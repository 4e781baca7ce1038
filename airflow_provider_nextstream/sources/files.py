"""The files under a prefix or a path, as a source."""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import IO

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import PinnedFile, SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.formats.record import FileRecord
from airflow_provider_nextstream.sources.listing import Listing, list_folder, list_one
from airflow_provider_nextstream.sources.mapping import RowMapper, manifest_in_file
from airflow_provider_nextstream.sources.named_files import NamedFiles
from airflow_provider_nextstream.sources.pinning import ALONE, OtherShards, pin_files
from airflow_provider_nextstream.sources.protocol import Pinning, Source
from airflow_provider_nextstream.sources.reading import RecordReader
from airflow_provider_nextstream.sources.routing import router_for
from airflow_provider_nextstream.stores.protocol import ObjectStore

# In place of a position's byte: this was the part's last entry, so a resume need not open it.
PART_ENDED = -1


class FileSource(Source):
    """Each record is a document. `name` is one file in the store; without it the whole store is read."""

    def __init__(
        self, store: ObjectStore, settings: RunSettings, name: str | None = None, others: OtherShards = ALONE
    ) -> None:
        self._store, self._settings, self._name, self._others = store, settings, name, others
        self._reader = RecordReader(store, settings.rows)
        self._named_files = NamedFiles(store, settings)
        self._router = router_for(settings)
        self.mapping = digest_of(settings.rows)
        self._parse = RowMapper(settings.rows).manifest if settings.rows else manifest_in_file

    @cached_property
    def listing(self) -> Listing:
        if self._name is None:
            return list_folder(self._store.list(), self._settings.rows)
        return list_one(self._store.stat(self._name), self._settings.rows)

    def pin(self, previous: SourcePlan, *, missing: Set[str], reissue: bool) -> Pinning:
        self._refuse_nothing(previous)
        return pin_files(previous, self._others, self.listing, self._reading(), missing=missing, reissue=reissue)

    def entries(self, plan: SourcePlan, after: SourcePosition) -> Iterator[SourceEntry]:
        parts = unread_parts(plan, after)
        total = sum(part.files[0].size for part in plan.parts if not part.replaced)
        files = [plan.parts[index].files[0] for index in parts]
        done = total - sum(file.size for file in files)
        for index, file, stream in zip(parts, files, self._reader.opened(files), strict=True):
            start = after if index == after.part else SourcePosition(index)
            for record in self._records(file, stream, start):
                fraction = (done + record.share * file.size) / total
                position = SourcePosition(index, record.last_line, record.byte, fraction)
                yield SourceEntry(record.data, position, file.key, record.line, record.error, plan.parts[index].reissue)
            done += file.size

    def parse(self, data: bytes) -> Manifest:
        return self._parse(data)

    def fetch(self, uri: str) -> bytes:
        return self._named_files.read(uri)

    def _records(self, file: PinnedFile, stream: IO[bytes], start: SourcePosition) -> Iterator[FileRecord]:
        """One behind the reader, so as to mark the last."""
        held = None
        try:
            for record in self._reader.records(file, stream, start, self._router.keeps if self._router else None):
                if held:
                    yield held
                held = record
        finally:
            stream.close()
        if held:
            held.byte, held.share = PART_ENDED, 1.0
            yield held

    def _reading(self) -> str:
        """What decides which entries the files give. Patterns do not, unless they choose a line's shard."""
        rows = self._settings.rows
        cutting = (rows.group_by, rows.encoding, rows.delimiter, rows.escape, rows.columns) if rows else None
        return digest_of(cutting, self._router.rule if self._router else None)

    def _refuse_nothing(self, previous: SourcePlan) -> None:
        if self.listing.files or previous.standing():
            return
        if self.listing.unread:
            advice = " ".join(f"{key} is not read: {why}" for key, why in sorted(self.listing.unread.items())[:3])
        else:
            advice = "Check the location. Names that start with a dot or an underscore are not read."
        raise SetupError(f"{self._settings.source_uri} matches no source file. {advice}")


def unread_parts(plan: SourcePlan, after: SourcePosition) -> list[int]:
    first = after.part + 1 if after.byte == PART_ENDED else after.part
    return [index for index in range(first, len(plan.parts)) if not plan.parts[index].replaced]
