"""What the processor needs of a source."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Set
from typing import NamedTuple

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.parsing import parse_manifest
from airflow_provider_nextstream.model.source import SourceEntry, SourcePlan, SourcePosition


class Pinning(NamedTuple):
    plan: SourcePlan
    superseded: Set[str] = frozenset()  # files that will be read afresh, which closes their dead letters
    digest: str = ""  # of the files as listed


class Source(ABC):
    reads_in_background = True
    mapping = ""  # a digest of how records become manifests; like a template, it decides what a document is

    @abstractmethod
    def pin(self, previous: SourcePlan, *, missing: Set[str], reissue: bool) -> Pinning:
        """Extend the plan by what is new or replaced.

        `missing` names files that vanished unread, to be read if they are back. `reissue` adds the unchanged files
        once more.
        """

    @abstractmethod
    def entries(self, plan: SourcePlan, after: SourcePosition) -> Iterator[SourceEntry]: ...

    @abstractmethod
    def fetch(self, uri: str) -> bytes:
        """A file that a manifest names, or a DocumentError."""

    def parse(self, data: bytes) -> Manifest:
        """An entry's data as a manifest, or a DocumentError."""
        return parse_manifest(data)
