"""Reading a run's dead letters. They have segments of their own, so that no reader needs the whole ledger."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.codec import Record, corrupt, from_gzipped_json
from airflow_provider_nextstream.model.errors import ErrorCode
from airflow_provider_nextstream.model.records import DeadLetterRecord, Resolution
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.state.checkpoints import read_required
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead


class DeadLetter(Record, frozen=True):
    record: DeadLetterRecord
    line: bytes | None  # as the source gave it; None where it could not be read


class DeadLetterSegment(Record, frozen=True):
    opened: list[DeadLetter]
    resolved: list[Resolution]


class DeadLetters:
    def __init__(self, store: ObjectStore, checkpoint: RunCheckpoint, *, depth: int = 8) -> None:
        self._store = store
        self._checkpoint = checkpoint
        self._depth = depth

    def count(self) -> int:
        """How many are open."""
        return self._checkpoint.totals.open_dead_letters

    def all(self, *, include_resolved: bool = False) -> list[DeadLetterRecord]:
        """The open ones, in offset order."""
        records: dict[int, DeadLetterRecord] = {}
        for segment in self._segments():
            records.update((letter.record.source_offset, letter.record) for letter in segment.opened)
            for resolution in segment.resolved:
                offset = resolution.source_offset
                if include_resolved:
                    records[offset] = replace(records[offset], resolution=resolution)
                else:
                    del records[offset]
        return list(records.values())

    def with_lines(self) -> Iterator[DeadLetter]:
        """Open and resolved alike, as first recorded. The lines are document content."""
        for segment in self._segments():
            yield from segment.opened

    def _segments(self) -> Iterator[DeadLetterSegment]:
        checkpoint = self._checkpoint
        if not checkpoint.dead_letter_segments:
            return iter(())
        prefix = layout.dead_letter_prefix(checkpoint.run)
        listed = {info.key for info in self._store.list(prefix)}
        numbers = range(checkpoint.pruned_through + 1, checkpoint.last_segment + 1)
        valid = (prefix + layout.segment_name(checkpoint.writer_of(number).epoch, number) for number in numbers)
        keys = [key for key in valid if key in listed]
        if len(keys) != checkpoint.dead_letter_segments:
            raise corrupt(f"{self._store.location}{prefix}", "a segment is missing")
        return read_ahead(self._read, keys, self._depth)

    def _read(self, key: str) -> DeadLetterSegment:
        return from_gzipped_json(read_required(self._store, key), DeadLetterSegment, f"{self._store.location}{key}")


def missing_files(open_letters: Iterable[DeadLetterRecord]) -> set[str]:
    """The source files that vanished unread. Each is read again once it is back."""
    return {it.source_file or "" for it in open_letters if it.last_error_code == ErrorCode.SOURCE_MISSING}
