"""What a source yields, and what a run remembers of it."""

import msgspec

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.errors import DocumentError


class SourcePosition(Record, frozen=True, omit_defaults=True):
    """The place just after an entry, from which reading can go on. (part, record) orders entries within a run."""

    part: int = 0
    record: int = 0
    byte: int = 0  # where the format allows seeking
    fraction: float = 0.0  # of the whole source, for progress bars
    rolling_hash: str = ""  # of a bare iterable's keys


class SourceEntry(msgspec.Struct):
    """One document's worth of source, not yet parsed."""

    data: bytes  # kept with a dead letter, for redrive
    position: SourcePosition
    file: str | None = None
    line: int | None = None
    error: DocumentError | None = None  # it could not be read, so there is nothing to redrive
    reissue: bool = False  # read before; wanted again only if it overwrites
    first_part: int | None = None  # where a reissued line was first read
    redrive: bool = False  # an open dead letter's line


class PinnedFile(Record, frozen=True, array_like=True):
    key: str  # relative to the source's folder
    version: str
    size: int


class SourcePart(Record, frozen=True, omit_defaults=True):
    """One reading of some files: a single file, or all of them where rows are grouped."""

    files: tuple[PinnedFile, ...]
    replaced: bool = False  # a later part stands for it, so whatever is unread here stays unread
    reissue: bool = False
    gone: bool = False  # its file has left the source, so its documents no longer count


class SourcePlan(Record, frozen=True):
    """A run's input in order. Parts are only ever added at the end, so positions never shift."""

    parts: tuple[SourcePart, ...] = ()
    reading: str = ""  # a digest of the settings by which the files are read

    def standing(self) -> list[SourcePart]:
        """The first reading of each file that has not been replaced since."""
        return [part for part in self.parts if not (part.replaced or part.reissue)]
