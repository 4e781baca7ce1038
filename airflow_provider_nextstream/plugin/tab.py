"""The gate of every route about one task: from the request to a run that the user may see."""

from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import Depends, HTTPException

from airflow_provider_nextstream.plugin import addresses
from airflow_provider_nextstream.plugin.records import recorded_task
from airflow_provider_nextstream.plugin.rights import UserRights
from airflow_provider_nextstream.plugin.runs import OpenRun, open_run


class Tab:
    """A task instance that the user may see."""

    def __init__(self, rights: UserRights, dag_id: str, run_id: str, task_id: str, map_index: str = "") -> None:
        if not rights.may_see_dag(dag_id):
            raise HTTPException(403, "You need the right to read this DAG's task instances.")
        self.rights, self.dag_id = rights, dag_id
        self.query = {"run_id": run_id, "task_id": task_id}
        # For a task that is not mapped, Airflow leaves its {MAP_INDEX} token in the address.
        index = int(map_index) if map_index.isdecimal() and len(map_index) < 10 else None
        if index is not None:
            self.query["map_index"] = map_index
        self.task = recorded_task(dag_id, run_id, task_id, index)

    def url(self, route: str, **query: object) -> str:
        return addresses.own(f"/dags/{quote(self.dag_id)}/{route}?{urlencode(self.query | query)}")

    def run_if_begun(self) -> OpenRun | None:
        run = open_run(self.task) if self.task else None
        if run and not self.rights.may_see_run(run):
            raise HTTPException(
                403,
                "This task did not make the run that it names. You need the right to read the DAG that did, "
                "or, if it was started outside Airflow, the right to edit the task's connection.",
            )
        return run

    def run(self) -> OpenRun:
        if run := self.run_if_begun():
            return run
        raise HTTPException(404, "This task has no run yet.")


TaskTab = Annotated[Tab, Depends()]
