"""A Python function as a sink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import isawaitable, iscoroutine, isgenerator

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.outbox.sinks.protocol import EventRefusedError, Refusals


@dataclass(frozen=True)
class CallableSink:
    """Returning accepts the event, EventRefusedError refuses it, and any other exception stops the relay before it."""

    function: Callable[[JobTerminalEvent], object]
    max_events = 1

    def send(self, events: Sequence[JobTerminalEvent]) -> Refusals:
        [event] = events
        try:
            answer = self.function(event)
        except EventRefusedError as error:
            return {0: str(error)}
        if answer is not None and (isawaitable(answer) or isgenerator(answer)):
            if iscoroutine(answer):
                answer.close()
            raise SetupError("The sink's function is async or a generator, so it has done nothing. Give a plain one.")
        return {}
