"""State that a user's hook keeps by key. It is saved with each checkpoint, so it counts every outcome once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from airflow_provider_nextstream.model.codec import decoder_for, to_json
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.records import JobTerminalEvent


class KeyedState:
    """JSON values by key. They are copied in and out; fractions come back as Decimal, resumed or not."""

    def __init__(self) -> None:
        self._values: dict[str, bytes] = {}

    def has(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str, default: Any = None) -> Any:
        return decoder_for(Any).decode(self._values[key]) if key in self._values else default

    def put(self, key: str, value: Any) -> None:
        encoded = to_json(value)
        decoder_for(Any).decode(encoded)  # a Decimal NaN would make the checkpoint unreadable
        self._values[key] = encoded

    def remove(self, key: str) -> None:
        self._values.pop(key, None)

    def clear(self) -> None:
        self._values.clear()

    def snapshot(self) -> dict[str, Any]:
        return {key: self.get(key) for key in self._values}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._values = {key: to_json(value) for key, value in snapshot.items()}


@dataclass(frozen=True)
class KeySelector:
    """Two URL-quoted metadata fields joined by a colon, or else the job id."""

    first: str = "tenant_id"
    second: str = "document_id"

    def __call__(self, job: Manifest | JobTerminalEvent) -> str:
        values = (job.metadata.get(self.first), job.metadata.get(self.second))
        if None in values or "" in values:
            return job.job_id
        return ":".join(quote(str(value), safe="") for value in values)


# Called once for each ledger row, in order. The manifest is None where the line could not be parsed.
OutcomeHook = Callable[[JobTerminalEvent, Manifest | None, KeyedState], None]
