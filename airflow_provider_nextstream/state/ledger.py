"""Reading a run's ledger, which is also its outbox."""

from collections.abc import Iterator
from typing import NamedTuple

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.codec import corrupt, from_gzipped_json
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.state.checkpoints import read_required
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead


def events_among(rows: list[JobTerminalEvent], emits_skipped: bool) -> list[JobTerminalEvent]:
    return rows if emits_skipped else [row for row in rows if row.status is not JobStatus.SKIPPED]


class Segment(NamedTuple):
    number: int
    rows: list[JobTerminalEvent]  # empty where a barrier only closed dead letters
    emits_skipped: bool

    @property
    def events(self) -> list[JobTerminalEvent]:
        return events_among(self.rows, self.emits_skipped)


class Ledger:
    """The ledger as one checkpoint describes it. A segment that the checkpoint does not cover does not exist."""

    def __init__(self, store: ObjectStore, checkpoint: RunCheckpoint) -> None:
        self._store = store
        self._checkpoint = checkpoint

    def segment(self, number: int) -> Segment:
        writer = self._checkpoint.writer_of(number)
        key = layout.ledger_prefix(self._checkpoint.run) + layout.segment_name(writer.epoch, number)
        where = f"{self._store.location}{key}"
        rows = from_gzipped_json(read_required(self._store, key), list[JobTerminalEvent], where)
        return Segment(number, rows, writer.emits_skipped)

    def segments(self, after: int = 0, *, depth: int = 16) -> Iterator[Segment]:
        """Those numbered above `after` that have not been pruned, in order."""
        checkpoint = self._checkpoint
        numbers = range(max(after, checkpoint.pruned_through) + 1, checkpoint.last_segment + 1)
        offset = 0 if numbers.start == 1 else None
        for segment in read_ahead(self.segment, numbers, depth):
            if segment.rows:
                if offset is not None and segment.rows[0].source_offset != offset + 1:
                    raise corrupt(f"The ledger of {checkpoint.run.label}", f"segment {segment.number} is out of place")
                offset = segment.rows[-1].source_offset
            yield segment

    def rows(self) -> Iterator[JobTerminalEvent]:
        for segment in self.segments():
            yield from segment.rows
