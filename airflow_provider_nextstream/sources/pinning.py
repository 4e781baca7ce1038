"""Bringing a run's plan up to date with the files that are there now."""

from collections.abc import Sequence, Set

from msgspec.structs import replace

from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.source import PinnedFile, SourcePart, SourcePlan
from airflow_provider_nextstream.sources.protocol import Pinning


def pin_files(
    previous: SourcePlan, listed: Sequence[PinnedFile], reading: str, *, missing: Set[str], reissue: bool
) -> Pinning:
    """One part for each file. Settings that read files differently make every file a replaced one."""
    same_reading = previous.reading == reading
    known = [part.files[0] for part in previous.parts if same_reading and not (part.replaced or part.reissue)]
    unchanged = {file for file in set(known).intersection(listed) if file.key not in missing}
    fresh = [file for file in listed if file not in unchanged]
    fresh_keys = {file.key for file in fresh}

    def is_outdated(part: SourcePart) -> bool:
        return not same_reading or part.files[0].key in fresh_keys or (reissue and part.reissue)

    parts = [replace(part, replaced=True) if is_outdated(part) else part for part in previous.parts]
    if reissue:
        # In their first order and before what is new, so that the last overwrite of a target stays the last.
        parts += [SourcePart((file,), reissue=True) for file in known if file in unchanged]
    parts += [SourcePart((file,)) for file in fresh]
    return Pinning(SourcePlan(tuple(parts), reading), fresh_keys, digest_of(listed))
