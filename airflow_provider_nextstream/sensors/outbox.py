"""The sensor for undelivered events."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context

from airflow_provider_nextstream.operators.base import RunFollower
from airflow_provider_nextstream.operators.telemetry import as_xcom
from airflow_provider_nextstream.sensors.base import DeferrableSensor

if TYPE_CHECKING:
    from airflow_provider_nextstream.triggers.polling import PollingTrigger


class NextStreamOutboxSensor(RunFollower, DeferrableSensor):
    """Wait until a consumer has undelivered events. The XCom gives their number, and the ids of their runs.

    :param consumer: as given to the relay.
    :param run_task_id: only the run of this task. With neither this nor `run_id`, every run in `state_uri`.
    :param statuses: only events with these. By default, those that any relay of the consumer has taken.
    :param deferrable: wait in the triggerer. By default, `default_deferrable` in the `[operators]` section.
    """

    template_fields: Sequence[str] = (*RunFollower.template_fields, "consumer")

    def __init__(self, *, consumer: str, statuses: str | Sequence[str] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.consumer = consumer
        self.statuses = [statuses] if isinstance(statuses, str) else statuses

    def execute(self, context: Context) -> Any:
        with self.ended_by_sigterm():
            return super().execute(context)

    def make_trigger(self, context: Context) -> "PollingTrigger":
        from airflow_provider_nextstream.triggers import NextStreamOutboxTrigger

        runs = [as_xcom(record) for record in self.find_runs(context, "sensor")]
        statuses = None if self.statuses is None else [str(status) for status in self.statuses]
        return NextStreamOutboxTrigger(str(self.consumer), runs, statuses, self.poke_interval)
