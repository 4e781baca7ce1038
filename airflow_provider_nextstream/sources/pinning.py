"""Bringing a run's plan up to date with the files that are there now."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.source import PinnedFile, SourcePart, SourcePlan
from airflow_provider_nextstream.sources.listing import Listing
from airflow_provider_nextstream.sources.protocol import Pinning


class OtherShards(NamedTuple):
    """They read only their own lines of a file, so one that has gone is this shard's loss too."""

    pinned: Sequence[tuple[PinnedFile, ...]] = ()  # the files of each of their parts, the latest plan's first
    took_over: bool = False  # another number of shards has worked since this one did, and may have undone anything


ALONE = OtherShards()


def pin_files(
    previous: SourcePlan, others: OtherShards, listing: Listing, reading: str, *, missing: Set[str], reissue: bool
) -> Pinning:
    """One part for each file. Reading afresh, as other settings ask, makes every file a replaced one."""
    own = [file for part in previous.standing() for file in part.files]
    theirs = [file for files in others.pinned for file in files]
    afresh = previous.reading != reading or others.took_over
    reading_from = len(previous.parts) if afresh else previous.reading_from
    known = _ranks_of_files(previous, reading_from)
    present = listing.keys()
    fresh = [file for file in listing.files if file not in known or file.key in missing]
    superseded = {file.key for file in fresh}.union(listing.unread)
    lost = [file for file in theirs if file.key not in present]
    if afresh and theirs:  # lines may have changed shard, so what this one has read of a file no longer answers for it
        lost += [file for file in own if file.key not in present]
        superseded.update(file.key for file in lost)

    def is_outdated(part: SourcePart) -> bool:
        was_grouped = len(part.files) != 1
        return was_grouped or part.files[0].key in superseded or (reissue and part.reissue)

    parts = [replace(part, replaced=True) if is_outdated(part) else part for part in previous.parts]
    # In their first order and before what is new, so that the last overwrite of a target stays the last.
    back = known.keys() & fresh
    follows_one = False
    for file in own:
        if file in back:
            parts.append(SourcePart((file,), rank=known[file]))
            follows_one = True  # its rank does not guard a correction that was adopted from another writer
        # A reissue misses a file that has gone: its dead letter says that its documents were not reissued.
        wanted = reissue or (follows_one and file.key in present)
        if wanted and file.key not in superseded and file.key not in missing:
            parts.append(SourcePart((file,), reissue=True))
    joining = _never_pinned(lost, parts) + [file for file in fresh if file not in back]
    parts += [SourcePart((it,)) for it in _as_they_joined(joining, theirs + own if others.took_over else own + theirs)]
    vanished = {part.files[0].key for part in parts if not part.replaced} - present
    if listing.files:  # a source that has been cleared away says nothing new of what the run should hold
        parts = [part if part.replaced else replace(part, gone=part.files[0].key in vanished) for part in parts]
    plan = SourcePlan(tuple(parts), reading, reading_from)
    return Pinning(plan, superseded, digest_of(listing.files, reading, *sorted(vanished)))


def _ranks_of_files(plan: SourcePlan, first: int) -> dict[PinnedFile, int]:
    """Of those that stand, from that part on."""
    ranked = zip(plan.parts[first:], plan.ranks()[first:], strict=True)
    return {part.files[0]: rank for part, rank in ranked if not (part.replaced or part.reissue)}


def _as_they_joined(files: list[PinnedFile], earlier: list[PinnedFile]) -> list[PinnedFile]:
    """Those that the run has had before keep their order, so that a correction still follows what it corrects."""
    ranks = {file: rank for rank, file in enumerate(dict.fromkeys(earlier))}
    return sorted(files, key=lambda file: ranks.get(file, len(ranks)))


def _never_pinned(files: list[PinnedFile], parts: list[SourcePart]) -> list[PinnedFile]:
    """One version of each file that the parts do not answer for."""
    keys = {part.files[0].key for part in parts if not part.replaced}
    versions = {file for part in parts for file in part.files if file.key in keys}
    return list({file.key: file for file in reversed(files) if file not in versions}.values())


def pin_whole(previous: SourcePlan, others: OtherShards, listing: Listing, reading: str, *, reissue: bool) -> Pinning:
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

    for export in others.pinned:
        if export != pinned:
            refuse_a_remnant(export)
    if standing and previous.reading == reading and not others.took_over and files == still_there:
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
