"""The page in the navigation: recent runs of the DAGs that the user may see."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from airflow_provider_nextstream.model.errors import StreamError
from airflow_provider_nextstream.plugin.pages import render
from airflow_provider_nextstream.plugin.paging import Page
from airflow_provider_nextstream.plugin.records import RecordedTask, tasks_of_recent_runs
from airflow_provider_nextstream.plugin.rights import UserRights
from airflow_provider_nextstream.plugin.runs import OpenRun, open_run
from airflow_provider_nextstream.stores.reading import read_ahead

_RUNS_A_PAGE = 20

router = APIRouter()


class RunRow(NamedTuple):
    task: RecordedTask
    run: OpenRun | None
    state: str


@router.get("/runs")
def recent_runs(request: Request, rights: UserRights, page: int = 1) -> Response:
    tasks = tasks_of_recent_runs(rights.visible_dags())
    allowed = set(filter(rights.may_see_dag, {task.dag_id for task in tasks}))
    shown = Page([task for task in tasks if task.dag_id in allowed], page, _RUNS_A_PAGE)
    rows = [
        row if row.run is None or rights.may_see_run(row.run) else RunRow(row.task, None, "restricted")
        for row in read_ahead(_row, shown.items, depth=8)
    ]
    return render(request, "runs.html", page=shown, rows=rows)


def _row(task: RecordedTask) -> RunRow:
    try:
        run = open_run(task)
    except StreamError:  # one lost bucket must not hide the other runs; the task's own tab gives the cause
        return RunRow(task, None, "unreadable")
    return RunRow(task, run, run.overview.state if run else "not started")
