"""The operator that delivers events."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.operators.base import RunFollower, one_or_all
from airflow_provider_nextstream.operators.telemetry import Metrics, as_xcom
from airflow_provider_nextstream.operators.verdict import conclude, retrying_only_what_may_pass

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.records import JobTerminalEvent
    from airflow_provider_nextstream.outbox.sinks.protocol import Sink


class NextStreamRelayOperator(RunFollower):
    """Give a consumer the events that it has not had yet: at least once, and in order within a run.

    :param consumer: a name of your choice. Each has its own cursor.
    :param sink: a function of one event; or a folder or `s3://` prefix, `sqs:<queue>`, the ARN of a queue, topic or
        event bus, or `webhook:<path>`.
    :param sink_conn_id: the AWS connection of the sink, if it is not the state's; or a webhook's HTTP connection.
    :param run_task_id: only the run of this task. With neither this nor `run_id`, every run in `state_uri`.
    :param statuses: only events with these, such as `["committed"]`.
    :param park: set aside an event that the sink refuses for good, and go on. Otherwise it fails the task.
    :param parked: deliver the parked events, in place of new ones.
    :param include_error_text: turn this off for third parties.
    """

    template_fields: Sequence[str] = (*RunFollower.template_fields, "consumer", "sink", "sink_conn_id")

    def __init__(
        self,
        *,
        consumer: str,
        sink: "str | Callable[[JobTerminalEvent], object]",
        sink_conn_id: str | None = None,
        statuses: str | Sequence[str] | None = None,
        batch_size: int = 1000,
        park: bool = False,
        parked: bool = False,
        include_error_text: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.consumer = consumer
        # Airflow calls a function that it finds in a template field, so a function is kept apart.
        self.sink_function = sink if callable(sink) else None
        self.sink = None if callable(sink) else sink
        self.sink_conn_id = sink_conn_id
        self.statuses = [statuses] if isinstance(statuses, str) else statuses
        self.batch_size = batch_size
        self.park = park
        self.parked = parked
        self.include_error_text = include_error_text

    def execute(self, context: Context) -> dict[str, Any]:
        from airflow_provider_nextstream.outbox.relay import Relay

        results = []
        metrics = Metrics(self)
        with retrying_only_what_may_pass():
            for record in self.find_runs(context, "relay"):
                hook = NextStreamHook(record.aws_conn_id)
                relay = Relay(
                    hook.opener.open(record.state_uri),
                    str(self.consumer),
                    self._open_sink(hook),
                    statuses=self.statuses,
                    batch_size=self.batch_size,
                    park=self.park,
                    include_error_text=self.include_error_text,
                    stop=self.stop,
                )
                result = (relay.deliver_parked if self.parked else relay.deliver)(record.run_id)
                self.log.info("%r: %s events delivered, %s parked.", self.consumer, result.delivered, result.parked)
                metrics.count("relay.delivered", result.delivered)
                metrics.count("relay.parked", result.parked)
                results.append(result)
        faults = [fault for result in results for fault in result.faults]
        return conclude(self, context, one_or_all([as_xcom(result) for result in results]), faults)

    def _open_sink(self, state_hook: NextStreamHook) -> "Sink":
        from airflow_provider_nextstream.hooks.sinks import sink_through_hooks
        from airflow_provider_nextstream.outbox.sinks.python import CallableSink

        if self.sink_function:
            return CallableSink(self.sink_function)
        return sink_through_hooks(str(self.sink), self.sink_conn_id, state_hook)
