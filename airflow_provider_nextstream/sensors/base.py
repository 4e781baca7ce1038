"""A sensor that asks its trigger, on the worker or in the triggerer."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseSensorOperator, Context, PokeReturnValue, conf

from airflow_provider_nextstream.model.errors import SetupError, StoreError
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
        trigger = self._own_trigger(context)
        found = trigger.check()
        if found is None and self.deferrable:
            self.defer(trigger=trigger, method_name="execute_complete", timeout=timedelta(seconds=self.timeout))
        return PokeReturnValue(found is not None, found)

    def execute_complete(self, context: Context, event: dict[str, Any]) -> Any:
        if "error" in event:
            raise (SetupError if event["final"] else StoreError)(event["error"])
        return event["found"]

    # Errors are translated outside Airflow's handling, where soft_fail would pass a mistake off as "nothing came".

    def execute(self, context: Context) -> Any:
        with retrying_only_what_may_pass():
            return super().execute(context)

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Context) -> Any:
        with retrying_only_what_may_pass():
            return super().resume_execution(next_method, next_kwargs, context)

    def _own_trigger(self, context: Context) -> "PollingTrigger":
        if self._trigger is None:
            self._trigger = self.make_trigger(context)
        return self._trigger
