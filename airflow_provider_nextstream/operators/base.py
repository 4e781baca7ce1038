"""What the tasks that work on NextStream's state have in common."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from airflow.sdk import BaseOperator, Context

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.hooks.defaults import CONFIGURED, state_uri_or_default
from airflow_provider_nextstream.hooks.places import refuse_relative
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.operators.naming import default_run_id, own_map_index
from airflow_provider_nextstream.operators.record import RECORD_KEY, TaskRecord
from airflow_provider_nextstream.operators.verdict import push_xcom


class _Place(NamedTuple):
    """Where a run is kept, before defaults are filled in."""

    state_uri: str | None
    aws_conn_id: str | None
    run_id: str | None


class StateOperator(BaseOperator):
    """A task with a state location, a connection to it, and perhaps a run there."""

    template_fields: Sequence[str] = ("state_uri", "aws_conn_id", "run_id")
    ui_color = "#dcecfb"
    _raises_on_kill = False

    def __init__(
        self,
        *,
        state_uri: str | None = None,
        aws_conn_id: str | None = CONFIGURED,
        run_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.state_uri = state_uri
        self.aws_conn_id = aws_conn_id
        self.run_id = run_id

    @cached_property
    def stop(self) -> threading.Event:
        """Made on first use, since Airflow copies operators and an Event cannot be copied."""
        return threading.Event()

    def on_kill(self) -> None:
        """SIGTERM only calls this. The work must then stop and raise, or the task would end as a success."""
        self.stop.set()
        if self._raises_on_kill:
            # No `except Exception` holds this up, and Airflow retries after it.
            raise SystemExit("The task was told to stop.")

    @contextmanager
    def ended_by_sigterm(self) -> Iterator[None]:
        """For work that does not watch `stop`, and may be broken off anywhere."""
        self._raises_on_kill = True
        try:
            if self.stop.is_set():  # the signal came just before
                self.on_kill()
            yield
        finally:
            self._raises_on_kill = False

    @staticmethod
    def publish_record(context: Context, record: TaskRecord) -> None:
        push_xcom(context, RECORD_KEY, msgspec.to_builtins(record))


class RunFollower(StateOperator):
    """A task about a run that another task made, named by `run_id` or by `run_task_id`."""

    def __init__(self, *, run_task_id: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if run_task_id is not None and self.run_id is not None:
            raise ValueError("Give run_id or run_task_id, not both.")
        self.run_task_id = run_task_id

    def find_runs(self, context: Context, operator: str) -> list[TaskRecord]:
        """One record, unless `run_task_id` names a task that is mapped over other things than shards."""
        if self.run_task_id is None:
            places = [_Place(self.state_uri, self.aws_conn_id, self.run_id)]
        else:
            task = self._named_task(self.run_task_id)
            # In a mapped task group, each copy follows its own run. Were each to relay all, events would be doubled.
            group = task.get_closest_mapped_task_group()
            index = own_map_index(context) if group and group is self.get_closest_mapped_task_group() else None
            places = _recorded_places(context, task.task_id, index) or [self._planned_place(context, task, index)]
        records = [
            make_record(operator, state_uri, conn_id if self.aws_conn_id == CONFIGURED else self.aws_conn_id, run_id)
            for state_uri, conn_id, run_id in dict.fromkeys(places)
        ]
        self.publish_record(context, records[0])
        return records

    def find_named_runs(self, context: Context, operator: str) -> list[tuple[TaskRecord, str]]:
        """For tasks that have no meaning over all runs at once. Each record comes with its run id."""
        if self.run_id is None and self.run_task_id is None:
            raise SetupError("Name the run: give run_task_id, the id of the task that ran it, or else run_id.")
        return [(record, str(record.run_id)) for record in self.find_runs(context, operator)]

    def _named_task(self, task_id: str) -> Any:
        if not self.dag.has_task(task_id):
            raise SetupError(
                f"The DAG has no task {task_id!r}. In a task group, run_task_id starts with the group's id."
            )
        return self.dag.get_task(task_id)

    def _planned_place(self, context: Context, task: Any, map_index: int | None) -> _Place:
        """Where a task that has not started will keep its run, going by its definition."""
        if "target_uri" not in task.template_fields:
            raise SetupError(f"The task {task.task_id!r} makes no run. Give run_task_id a NextStreamRunOperator's id.")
        arguments = task.partial_kwargs if task.is_mapped else vars(task)
        several = task.is_mapped or task.get_closest_mapped_task_group()
        if several and map_index is None and not arguments.get("shards"):
            raise SetupError(
                f"The task {task.task_id!r} is mapped, so its runs are not known until it has begun them. "
                "Put this task downstream of it, or see in its log why it did not begin."
            )
        self.log.info("The task %r has recorded no run: it has not started, or it failed at once.", task.task_id)
        given = {name: arguments[name] for name in StateOperator.template_fields if name in arguments}
        given = self.render_template(given, {**context, "task": task})
        run_id = given.get("run_id")
        return _Place(
            given.get("state_uri") or self.state_uri,
            given.get("aws_conn_id", CONFIGURED),
            default_run_id(context, task.task_id, map_index) if run_id is None else run_id,
        )


def _recorded_places(context: Context, task_id: str, map_index: int | None) -> list[_Place]:
    """Of one mapped instance, or else of all."""
    chosen: dict[str, Any] = {} if map_index is None else {"map_indexes": map_index}
    pulled = context["ti"].xcom_pull(task_ids=task_id, key=RECORD_KEY, **chosen)
    values = [pulled] if isinstance(pulled, dict) else pulled or ()
    records = [TaskRecord.from_xcom(value) for value in values if value]
    return [_Place(record.state_uri, record.aws_conn_id, record.run_id) for record in records]


def make_record(operator: str, state_uri: str | None, aws_conn_id: str | None, run_id: object) -> TaskRecord:
    """With the defaults filled in. Native rendering turns a run id of digits into a number."""
    state_uri = str(state_uri_or_default(state_uri))
    refuse_relative("state_uri", state_uri)
    return TaskRecord(
        operator=operator,
        state_uri=str(Location.parse(state_uri)),
        aws_conn_id=NextStreamHook(aws_conn_id).aws_conn_id,
        run_id=None if run_id is None else str(run_id),
    )


def one_or_all(results: list[dict[str, Any]]) -> dict[str, Any]:
    """The XCom of a task that followed these runs."""
    return results[0] if len(results) == 1 else {"runs": results}
