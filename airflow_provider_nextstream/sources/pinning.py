"""Bringing a run's plan up to date with the files that are there now."""

from collections.abc import Set

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.source import SourcePart, SourcePlan
from airflow_provider_nextstream.sources.listing import Listing
from airflow_provider_nextstream.sources.protocol import Pinning


def pin_files(previous: SourcePlan, listing: Listing, reading: str, *, missing: Set[str], reissue: bool) -> Pinning:
    """One part for each file. Settings that read files differently make every file a replaced one."""
    same_reading = previous.reading == reading
    known = [part.files[0] for part in previous.parts if same_reading and not (part.replaced or part.reissue)]
    unchanged = {file for file in set(known).intersection(listing.files) if file.key not in missing}
    fresh = [file for file in listing.files if file not in unchanged]
    superseded = {file.key for file in fresh}.union(listing.unread)

    def is_outdated(part: SourcePart) -> bool:
        was_grouped = len(part.files) != 1
        return was_grouped or part.files[0].key in superseded or (reissue and part.reissue)

    parts = [replace(part, replaced=True) if is_outdated(part) else part for part in previous.parts]
    if reissue:
        # In their first order and before what is new, so that the last overwrite of a target stays the last.
        # A file that has gone is among them: its dead letter says that its documents were not reissued.
        again = [file for file in known if file.key not in superseded and file.key not in missing]
        parts += [SourcePart((file,), reissue=True) for file in again]
    parts += [SourcePart((file,)) for file in fresh]
    return Pinning(SourcePlan(tuple(parts), reading), superseded, digest_of(listing.files, reading))


def pin_whole(previous: SourcePlan, listing: Listing, reading: str, *, reissue: bool) -> Pinning:
    """One part for all the files, since a group's rows may lie in any of them."""
    files = tuple(listing.files)
    pinned = previous.parts[-1].files if previous.parts else ()
    present = {file.key for file in files}.union(listing.unread)
    vanished = [file.key for file in pinned if file.key not in present]
    still_there = tuple(file for file in pinned if file.key in present)

    if previous.parts and previous.reading == reading and files == still_there:
        # Nothing is new. If files have gone, reading says so, and a finished run reads nothing.
        parts = previous.parts
        if reissue:
            earlier = (replace(part, replaced=True) if part.reissue else part for part in parts)
            parts = (*earlier, SourcePart(pinned, reissue=True))
        return Pinning(SourcePlan(parts, reading), digest=digest_of(pinned, reading))
    # A new export replaces every file. Where an old one is left, so may half of a group be.
    if vanished and not set(pinned).isdisjoint(files):
        raise lost_rows(vanished[0])
    parts = (*(replace(part, replaced=True) for part in previous.parts), SourcePart(files))
    superseded = {file.key for part in parts for file in part.files}
    return Pinning(SourcePlan(parts, reading), superseded, digest_of(files, reading))


def lost_rows(key: str) -> SetupError:
    return SetupError(
        f"{key} has vanished from the source, and any group may have had rows in it. Put it back; "
        "or, if it was removed on purpose, leave an empty file under its name or use a new run id."
    )
