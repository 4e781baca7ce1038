"""A folder or an S3 prefix as a sink."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.outbox.layout import event_digest
from airflow_provider_nextstream.outbox.sinks.protocol import Refusals
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stores.writing import put


@dataclass(frozen=True)
class FolderSink:
    """One whole file for each event, named by the SHA-256 of its id. An event that comes again changes nothing."""

    store: ObjectStore
    max_events = 200

    def send(self, events: Sequence[JobTerminalEvent]) -> Refusals:
        list(read_ahead(self._write, events))
        return {}

    def _write(self, event: JobTerminalEvent) -> None:
        put(self.store, f"{event_digest(event.event_id)}.json", event.to_json() + b"\n")
