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
    first_part: int | None = None  # where a line that is read again was first read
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
    rank: int | None = None  # of a file that vanished and is back unchanged: the part whose place it keeps


class SourcePlan(Record, frozen=True):
    """A run's input in order. Parts are only ever added at the end, so positions never shift."""

    parts: tuple[SourcePart, ...] = ()
    reading: str = ""  # a digest of the settings by which the files are read
    reading_from: int = 0  # the first part that was pinned under those settings

    def standing(self) -> list[SourcePart]:
        """The first reading of each file that has not been replaced since, in the order of their ranks."""
        ranked = sorted(zip(self.ranks(), self.parts, strict=True), key=lambda pair: pair[0])
        return [part for _, part in ranked if not (part.replaced or part.reissue)]

    def ranks(self) -> list[int]:
        """For each part, the one in whose place its lines stand: itself, unless it reads a file again."""
        ranks: list[int] = []
        firsts: dict[tuple[PinnedFile, ...], int] = {}
        for index, part in enumerate(self.parts):
            if not part.reissue:
                firsts[part.files] = index if part.rank is None else part.rank
            ranks.append(firsts[part.files])
        return ranks
