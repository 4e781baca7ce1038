"""Bringing a run's plan up to date with the files that are there now.

`others` is what the run's other shards have pinned. They read only their own lines of those files, so a file that has
gone since is as much this shard's loss as if it had pinned the file itself.
"""

from collections.abc import Sequence, Set

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.source import PinnedFile, SourcePart, SourcePlan
from airflow_provider_nextstream.sources.listing import Listing
from airflow_provider_nextstream.sources.protocol import Pinning

FileSets = Sequence[tuple[PinnedFile, ...]]


def pin_files(
    previous: SourcePlan, others: FileSets, listing: Listing, reading: str, *, missing: Set[str], reissue: bool
) -> Pinning:
    """One part for each file. Settings that read files differently make every file a replaced one."""
    own = [file for part in previous.standing() for file in part.files]
    theirs = [file for files in others for file in files]
    known = own if previous.reading == reading else []
    unchanged = {file for file in set(known).intersection(listing.files) if file.key not in missing}
    fresh = _as_they_joined([file for file in listing.files if file not in unchanged], own + theirs)
    superseded = {file.key for file in fresh}.union(listing.unread)
    present = listing.keys()

    def is_outdated(part: SourcePart) -> bool:
        was_grouped = len(part.files) != 1
        return was_grouped or part.files[0].key in superseded or (reissue and part.reissue)

    parts = [replace(part, replaced=True) if is_outdated(part) else part for part in previous.parts]
    if reissue:
        # In their first order and before what is new, so that the last overwrite of a target stays the last.
        # A file that has gone is among them: its dead letter says that its documents were not reissued.
        again = [file for file in own if file.key not in superseded and file.key not in missing]
        parts += [SourcePart((file,), reissue=True) for file in again]
    lost = _never_pinned([file for file in theirs if file.key not in present], parts)
    parts += [SourcePart((file,)) for file in lost + fresh]
    vanished = {part.files[0].key for part in parts if not part.replaced} - present
    if listing.files:  # a source that has been cleared away says nothing new of what the run should hold
        parts = [part if part.replaced else replace(part, gone=part.files[0].key in vanished) for part in parts]
    return Pinning(SourcePlan(tuple(parts), reading), superseded, digest_of(listing.files, reading, *sorted(vanished)))


def _as_they_joined(files: list[PinnedFile], earlier: list[PinnedFile]) -> list[PinnedFile]:
    """Those that the run has had before keep their order, so that a correction still follows what it corrects."""
    ranks = {file: rank for rank, file in enumerate(dict.fromkeys(earlier))}
    return sorted(files, key=lambda file: ranks.get(file, len(ranks)))


def _never_pinned(files: list[PinnedFile], parts: list[SourcePart]) -> list[PinnedFile]:
    """One version of each file that the parts do not answer for."""
    keys = {part.files[0].key for part in parts if not part.replaced}
    versions = {file for part in parts for file in part.files if file.key in keys}
    return list({file.key: file for file in files if file not in versions}.values())


def pin_whole(previous: SourcePlan, others: FileSets, listing: Listing, reading: str, *, reissue: bool) -> Pinning:
    """One part for all the files, since a group's rows may lie in any of them."""
    files, present = tuple(listing.files), listing.keys()
    standing = previous.standing()
    pinned = standing[-1].files if standing else ()
    still_there = tuple(file for file in pinned if file.key in present)

    def refuse_a_remnant(export: tuple[PinnedFile, ...]) -> None:
        """A new export replaces every file. Where an old one is left, so may half of a group be."""
        vanished = [file.key for file in export if file.key not in present]
        if vanished and not set(export).isdisjoint(files):
            raise lost_rows(vanished[0])

    for export in others:
        if export != pinned:
            refuse_a_remnant(export)
    if standing and previous.reading == reading and files == still_there:
        # Nothing is new. If files have gone, reading says so, and a finished run reads nothing.
        parts = previous.parts
        if reissue:
            earlier = (replace(part, replaced=True) if part.reissue else part for part in parts)
            parts = (*earlier, SourcePart(pinned, reissue=True))
        return Pinning(SourcePlan(parts, reading), digest=digest_of(pinned, reading))
    refuse_a_remnant(pinned)
    parts = (*(replace(part, replaced=True) for part in previous.parts), SourcePart(files))
    superseded = {file.key for part in parts for file in part.files}
    return Pinning(SourcePlan(parts, reading), superseded, digest_of(files, reading))


def lost_rows(key: str) -> SetupError:
    return SetupError(
        f"{key} has vanished from the source, and any group may have had rows in it. Put it back; "
        "or, if it was removed on purpose, leave an empty file under its name or use a new run id."
    )
