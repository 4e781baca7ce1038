"""The folders in which a run's documents lie: its own target, and wherever its skipped rows' receipts point."""

from collections.abc import Iterator
from os.path import commonprefix
from typing import NamedTuple

from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectInfo, ObjectStore
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter
from airflow_provider_nextstream.stream.stamp import Stamp, publication_id


class Held(NamedTuple):
    """An object as it stands."""

    folder: str
    store: ObjectStore
    info: ObjectInfo

    @property
    def stamp(self) -> Stamp | None:
        return Stamp.parse(self.info.metadata)

    def digest(self) -> str | None:
        return ObjectStorageCommitter(self.store).hash_object(self.info)

    def was_written_here(self, stamp: Stamp) -> bool:
        """A copy from another key brings its stamp along."""
        return stamp.publication_id == publication_id(self.folder, self.info.key, stamp.sha256, stamp.origin)


class Targets:
    """`home` is the run's target folder, where its settings are known."""

    def __init__(self, opener: StoreOpener, home: str | None) -> None:
        self.home = home
        self._opener = opener
        self._stores: dict[str, ObjectStore] = {}
        self._prefixes: dict[str, str] = {}  # by folder: what all expected URIs there begin with

    def expect(self, row: JobTerminalEvent) -> None:
        if row.receipt:
            target = row.receipt.target
            folder = self._folder_of(target, row.target or "")
            prefix = self._prefixes.setdefault(folder, target)
            if not target.startswith(prefix):
                self._prefixes[folder] = commonprefix([prefix, target])  # noqa: RUF071 - a listing takes any prefix

    def listings(self, *, whole_home: bool) -> Iterator[tuple[str, Iterator[ObjectInfo]]]:
        prefixes = self._prefixes | ({self.home: self.home} if whole_home and self.home else {})
        for folder, prefix in prefixes.items():
            yield folder, self._store(folder).list(prefix.removeprefix(folder))

    def look_at(self, target: str) -> Held | None:
        folder = self.home if self.home and target.startswith(self.home) else _parent(target)
        while folder != self.home and folder not in self._prefixes:
            folder = _parent(folder[:-1])
        store = self._store(folder)
        info = store.stat(target.removeprefix(folder))
        return Held(folder, store, info) if info else None

    def _folder_of(self, target: str, asked_for: str) -> str:
        if self.home and target.startswith(self.home):
            return self.home
        # Most often the same key under an earlier target, which one listing then covers.
        key = asked_for.removeprefix(self.home or "")
        return target.removesuffix(key) if target.endswith(f"/{key}") else _parent(target)

    def _store(self, folder: str) -> ObjectStore:
        if folder not in self._stores:
            self._stores[folder] = self._opener.open(Location.parse(folder))
        return self._stores[folder]


def _parent(uri: str) -> str:
    return uri[: uri.rindex("/") + 1]
