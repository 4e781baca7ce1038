"""Waiting for undelivered events."""

from collections import Counter
from typing import Any

from airflow_provider_nextstream.triggers.polling import PollingTrigger

_RUNS_NAMED = 100


class NextStreamOutboxTrigger(PollingTrigger):
    """Fires once the consumer has undelivered events.

    :param runs: each with `state_uri`, `aws_conn_id` and `run_id`, which is None for every run in that state.
    """

    def __init__(
        self, consumer: str, runs: list[dict[str, Any]], statuses: list[str] | None = None, poke_interval: float = 60
    ) -> None:
        super().__init__(poke_interval)
        self.consumer = consumer
        self.runs = runs
        self.statuses = statuses

    def arguments(self) -> dict[str, Any]:
        return {"consumer": self.consumer, "runs": self.runs, "statuses": self.statuses}

    def check(self) -> dict[str, Any] | None:
        from airflow_provider_nextstream.outbox.consumers import Consumer

        waiting: Counter[str] = Counter()
        for run in self.runs:
            consumer = Consumer(self.open(run["state_uri"], run["aws_conn_id"]), self.consumer)
            waiting.update(consumer.lag(run["run_id"], self.statuses).runs)
        if not waiting.total():
            return None
        run_ids = [run_id for run_id, _ in (+waiting).most_common(_RUNS_NAMED)]
        return {"consumer": self.consumer, "events": waiting.total(), "run_ids": run_ids}
