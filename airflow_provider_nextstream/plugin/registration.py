"""The plugin as Airflow finds it. The scheduler and every task import this, so all else loads on first use."""

import asyncio
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from airflow import __version__ as airflow_version
from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import BaseOperatorLink

from airflow_provider_nextstream.plugin import addresses

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

_OUR_FIELD = "state_uri"  # a task with this template field has a run to show
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="{colour}" stroke-width="2" '
    'stroke-linecap="round" stroke-linejoin="round">'
    '<path d="M8 6V3h8l5 5v13H8v-3M16 3v5h5M4 10h8M2 14h13"/></svg>'
)


class LazyApp:
    """Stands in for the FastAPI app until its first request."""

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        # Importing on the event loop would stall the heartbeats of running tasks, which the same server answers.
        app = await asyncio.to_thread(_app)
        await app(scope, receive, send)


@cache
def _app() -> "ASGIApp":
    from airflow_provider_nextstream.plugin.app import create_app

    return create_app()


class NextStreamLink(BaseOperatorLink):
    """A plugin's link, unlike an operator's own, is there while the task runs and after it is killed."""

    name = "NextStream"

    @property
    def operators(self) -> list[type]:  # type: ignore[override]
        packages = [import_module(f"airflow_provider_nextstream.{name}") for name in ("operators", "sensors")]
        classes = [getattr(package, name) for package in packages for name in package.__all__]
        return [operator for operator in classes if _OUR_FIELD in operator.template_fields]

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return addresses.base_url() + addresses.tab_path(ti_key.dag_id, ti_key.run_id, ti_key.task_id, ti_key.map_index)


def _view(destination: str, route: str, path: str) -> Any:
    return {
        "name": "NextStream",
        "destination": destination,
        "url_route": route,
        "href": addresses.own(path),
        "icon": "data:image/svg+xml," + quote(_ICON.format(colour="#3c5772")),
        "icon_dark_mode": "data:image/svg+xml," + quote(_ICON.format(colour="#c7cfd8")),
    }


def _tab() -> Any:
    path = "/dags/{DAG_ID}/task?run_id={RUN_ID}&task_id={TASK_ID}&map_index={MAP_INDEX}"
    tab = _view("task_instance", addresses.TAB_ROUTE, path)
    if tuple(map(int, airflow_version.split(".")[:2])) >= (3, 4):
        # Earlier versions show the tab on every task. A field's name, unlike an operator's, holds for subclasses.
        tab["applies_to"] = {"task.template_fields": [_OUR_FIELD]}
    return tab


class NextStreamPlugin(AirflowPlugin):
    name = "nextstream"
    fastapi_apps = [{"name": "NextStream", "app": LazyApp(), "url_prefix": addresses.MOUNT}]
    external_views = [_view("nav", addresses.LIST_ROUTE, "/runs"), _tab()]
    operator_extra_links = [NextStreamLink()]
