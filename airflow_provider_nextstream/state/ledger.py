"""Reading a run's ledger, which is also its outbox."""

from collections.abc import Iterator
from typing import NamedTuple

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.codec import corrupt, from_gzipped_json, gunzip, to_json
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
        key = self._key(number)
        rows = self._parse(key, read_required(self._store, key))
        return Segment(number, rows, self._checkpoint.writer_of(number).emits_skipped)

    def rows_mentioning(self, number: int, ending: str) -> list[JobTerminalEvent]:
        """A segment's rows, or none if no string in it ends so. That test costs far less than parsing."""
        key = self._key(number)
        data = read_required(self._store, key)
        wanted = to_json(ending).removeprefix(b'"')
        return self._parse(key, data) if wanted in gunzip(data, f"{self._store.location}{key}") else []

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
        if offset not in (None, checkpoint.committed_offset):
            raise corrupt(f"The ledger of {checkpoint.run.label}", f"it ends at offset {offset}, not at its checkpoint")

    def rows(self) -> Iterator[JobTerminalEvent]:
        for segment in self.segments():
            yield from segment.rows

    def _key(self, number: int) -> str:
        epoch = self._checkpoint.writer_of(number).epoch
        return layout.ledger_prefix(self._checkpoint.run) + layout.segment_name(epoch, number)

    def _parse(self, key: str, data: bytes) -> list[JobTerminalEvent]:
        return from_gzipped_json(data, list[JobTerminalEvent], f"{self._store.location}{key}")
