"""One DAG run, watched and steered through Airflow's REST API."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx
import psutil

from tests.support.servers import wait_until


@dataclass(frozen=True)
class DagRun:
    api: httpx.Client
    dag_id: str
    run_id: str

    @property
    def path(self) -> str:
        return f"/dags/{self.dag_id}/dagRuns/{quote(self.run_id, safe='')}"

    def final_state(self) -> str | None:
        state: str = self._get("")["state"]
        return state if state in ("success", "failed") else None

    def wait(self, timeout: float = 600) -> str:
        """success or failed."""
        return str(wait_until(self.final_state, f"the run of {self.dag_id}", timeout, 1))

    def tasks(self) -> list[dict[str, Any]]:
        return list(self._get("/taskInstances")["task_instances"])

    def task(self, task_id: str, map_index: int = -1) -> dict[str, Any]:
        return next(it for it in self.tasks() if (it["task_id"], it["map_index"]) == (task_id, map_index))

    def xcom(self, task_id: str, key: str = "return_value", map_index: int = -1) -> Any:
        return self._get(f"/taskInstances/{task_id}/xcomEntries/{key}", map_index=map_index, stringify=False)["value"]

    def log(self, task_id: str, try_number: int = 1, map_index: int = -1) -> str:
        """The messages of one try, with those of its exceptions."""
        lines = []
        for entry in self._get(f"/taskInstances/{task_id}/logs/{try_number}", map_index=map_index)["content"]:
            lines += [entry["event"], *(error["exc_value"] for error in entry.get("error_detail") or ())]
        return "\n".join(lines)

    def process(self, task_id: str, map_index: int = -1) -> psutil.Process:
        """The process of a task that is running."""
        task = self.task(task_id, map_index)
        if task["state"] != "running":
            raise RuntimeError(f"The task {task_id} is {task['state']}, not running.")
        return psutil.Process(task["pid"])

    def signal(self, task_id: str, number: int, map_index: int = -1) -> None:
        self.process(task_id, map_index).send_signal(number)

    def clear(self, task_id: str) -> None:
        """As the UI's Clear button does."""
        choice = {"dag_run_id": self.run_id, "task_ids": [task_id], "include_downstream": True}
        request = choice | {"dry_run": False, "only_failed": False}
        self.api.post(f"/dags/{self.dag_id}/clearTaskInstances", json=request).raise_for_status()

    def _get(self, path: str, **parameters: Any) -> Any:
        return self.api.get(self.path + path, params=parameters).raise_for_status().json()
