"""A sensor that asks its trigger, on the worker or in the triggerer."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseSensorOperator, Context, PokeReturnValue, conf
from airflow.sdk.exceptions import AirflowFailException

from airflow_provider_nextstream.operators.verdict import retrying_only_what_may_pass

if TYPE_CHECKING:
    from airflow_provider_nextstream.triggers.polling import PollingTrigger


class DeferrableSensor(BaseSensorOperator):
    _trigger: "PollingTrigger | None" = None

    def __init__(self, *, deferrable: bool | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if deferrable is None:
            deferrable = conf.getboolean("operators", "default_deferrable", fallback=False)
        self.deferrable = deferrable

    def make_trigger(self, context: Context) -> "PollingTrigger":
        raise NotImplementedError

    def poke(self, context: Context) -> PokeReturnValue:
        with retrying_only_what_may_pass():
            found = self._own_trigger(context).check()
        return PokeReturnValue(found is not None, found)

    def execute(self, context: Context) -> Any:
        if not self.deferrable:
            return super().execute(context)
        answer = self.poke(context)
        if not answer:
            timeout = timedelta(seconds=self.timeout)
            self.defer(trigger=self._own_trigger(context), method_name="execute_complete", timeout=timeout)
        return answer.xcom_value

    def execute_complete(self, context: Context, event: dict[str, Any]) -> Any:
        if "error" in event:
            raise AirflowFailException(event["error"])
        return event["found"]

    def _own_trigger(self, context: Context) -> "PollingTrigger":
        if self._trigger is None:
            self._trigger = self.make_trigger(context)
        return self._trigger
