"""Paths on the API server, which may itself lie under a prefix."""

from urllib.parse import quote, urlsplit

from airflow.configuration import conf

MOUNT = "/nextstream"
TAB_ROUTE = "nextstream-run"
LIST_ROUTE = "nextstream"


def base_url() -> str:
    return (conf.get("api", "base_url", fallback=None) or "").rstrip("/")


def on_server(path: str) -> str:
    return urlsplit(base_url()).path + path


def own(path: str) -> str:
    """One of this plugin's routes."""
    return on_server(MOUNT + path)


def tab_path(dag_id: str, run_id: str, task_id: str, map_index: int) -> str:
    """The NextStream tab of a task instance, in Airflow's own UI."""
    mapped = f"/mapped/{map_index}" if map_index >= 0 else ""
    return f"/dags/{quote(dag_id)}/runs/{quote(run_id, safe='')}/tasks/{quote(task_id)}{mapped}/plugin/{TAB_ROUTE}"


def list_page() -> str:
    """The page in the navigation, in Airflow's own UI."""
    return on_server(f"/plugin/{LIST_ROUTE}")
