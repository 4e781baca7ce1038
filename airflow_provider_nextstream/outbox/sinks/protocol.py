"""What the relay needs of a sink."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from airflow_provider_nextstream.model.errors import StreamError
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.stream.config import RetryPolicy

Refusals = Mapping[int, str]  # why, by the event's index

SINK_RETRIES = RetryPolicy(max_attempts=5, base_delay_ms=500, max_delay_ms=30_000)


class SinkError(StreamError):
    """A sink failed in a way that may pass. Relay again."""


class EventRefusedError(StreamError):
    """Raised by a callable that will never take this one event."""


class Sink(Protocol):
    @property
    def max_events(self) -> int:
        """In one call."""

    def send(self, events: Sequence[JobTerminalEvent]) -> Refusals:
        """Return once each event is either safe with the receiver or refused for good.

        A fault of the sink as a whole is raised, and then all these events are offered again.
        """
