"""Events that a sink refused for good, set aside whole so that those behind them can flow."""

from collections.abc import Iterator
from datetime import UTC, datetime

from airflow_provider_nextstream.model.codec import Record, from_json
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.model.run_ref import RunRef
from airflow_provider_nextstream.outbox import layout
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stores.writing import put


class ParkedEvent(Record, frozen=True):
    run: RunRef
    event: JobTerminalEvent
    reason: str
    parked_at: datetime


class ParkedEvents:
    def __init__(self, store: ObjectStore, consumer: str) -> None:
        self._store, self._consumer = store, consumer

    def add(self, run: RunRef, event: JobTerminalEvent, reason: str) -> None:
        key = layout.parked_key(self._consumer, run, event.source_offset)
        put(self._store, key, ParkedEvent(run, event, reason, datetime.now(UTC)).to_json(), replaces=lambda held: True)

    def remove(self, parked: ParkedEvent) -> None:
        self._store.delete(layout.parked_key(self._consumer, parked.run, parked.event.source_offset))

    def count(self, run_id: str | None = None) -> int:
        return len(self._keys(run_id))

    def all(self, run_id: str | None = None) -> Iterator[ParkedEvent]:
        """In offset order within a run."""
        return filter(None, read_ahead(self._read, self._keys(run_id)))

    def _keys(self, run_id: str | None) -> list[str]:
        listed = self._store.list(layout.parked_prefix(self._consumer, run_id))
        return sorted(info.key for info in listed if info.key.endswith(".json"))

    def _read(self, key: str) -> ParkedEvent | None:
        held = self._store.read(key)
        return from_json(held.data, ParkedEvent, f"{self._store.location}{key}") if held else None
