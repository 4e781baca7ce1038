"""What tasks have recorded in XCom about where their runs are kept."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from airflow.models.xcom import XComModel
from airflow.utils.session import create_session
from sqlalchemy import select

from airflow_provider_nextstream.operators.record import RECORD_KEY, TaskRecord
from airflow_provider_nextstream.plugin import addresses

_MOST_RECORDS = 5_000


class RecordedTask(NamedTuple):
    """`record` is hearsay: whoever may write this task's XCom can make it say anything."""

    dag_id: str
    dag_run_id: str
    task_id: str
    map_index: int
    record: TaskRecord

    @property
    def tab(self) -> str:
        return addresses.on_server(addresses.tab_path(self.dag_id, self.dag_run_id, self.task_id, self.map_index))


def recorded_task(dag_id: str, dag_run_id: str, task_id: str, map_index: int | None) -> RecordedTask | None:
    conditions = [XComModel.dag_id == dag_id, XComModel.run_id == dag_run_id, XComModel.task_id == task_id]
    if map_index is not None:
        conditions.append(XComModel.map_index == map_index)
    return next(iter(_newest(*conditions, limit=1)), None)


def tasks_of_recent_runs(dag_ids: Collection[str]) -> list[RecordedTask]:
    """One task for each run of each DAG, newest first: the one that renders it, where there is one."""
    by_run: dict[tuple[str, str, str], RecordedTask] = {}
    for task in _newest(XComModel.dag_id.in_(dag_ids), limit=_MOST_RECORDS):
        if task.record.run_id is not None:
            # With the DAG, so that a record forged in one cannot push another's run off the list.
            run = (task.dag_id, task.record.state_uri, task.record.run_id)
            if run not in by_run or _renders(task) > _renders(by_run[run]):
                by_run[run] = task
    return list(by_run.values())


def _renders(task: RecordedTask) -> bool:
    return task.record.operator == "run"


def _newest(*conditions: Any, limit: int) -> list[RecordedTask]:
    # The stored JSON is taken as it is. Airflow's own deserialiser would import whatever class it names.
    query = (
        select(XComModel.dag_id, XComModel.run_id, XComModel.task_id, XComModel.map_index, XComModel.value)
        .where(XComModel.key == RECORD_KEY, *conditions)
        .order_by(XComModel.timestamp.desc())
        .limit(limit)
        # From 3.4 a killed try is archived with its XCom at once, long before the retry records anything.
        .execution_options(include_all_attempts=True)
    )
    with create_session() as session:
        rows = session.execute(query).all()
    tasks = []
    for dag_id, dag_run_id, task_id, map_index, value in rows:
        with suppress(msgspec.ValidationError):  # anyone's task may use the same key
            tasks.append(RecordedTask(dag_id, dag_run_id, task_id, map_index, TaskRecord.from_xcom(value)))
    return tasks
