"""What a logged-in user may see, as Airflow's auth manager decides."""

from typing import TYPE_CHECKING, Annotated

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import ConnectionDetails, DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models import Connection, DagModel
from fastapi import Depends

from airflow_provider_nextstream.plugin.runs import OpenRun

if TYPE_CHECKING:
    from airflow.api_fastapi.auth.managers.base_auth_manager import ResourceMethod


class Rights:
    def __init__(self, user: GetUserDep) -> None:
        self.user = user

    def visible_dags(self) -> set[str]:
        """Each must still pass `may_see_dag`, which is about its tasks."""
        return get_auth_manager().get_authorized_dag_ids(user=self.user, method="GET")

    def may_see_dag(self, dag_id: str) -> bool:
        return self._on_tasks_of(dag_id, "GET")

    def may_see_run(self, run: OpenRun) -> bool:
        return self._on_run(run, "GET")

    def may_open_documents(self, run: OpenRun) -> bool:
        """Documents hold personal data, so this takes the right to clear the task, which a viewer lacks."""
        return self._on_run(run, "PUT")

    def _on_run(self, run: OpenRun, method: "ResourceMethod") -> bool:
        """The task's record can point at anyone's run, so the DAG that the state itself names must allow it too."""
        return all(
            self._on_connection(run.task.record.aws_conn_id) if dag_id is None else self._on_tasks_of(dag_id, method)
            for dag_id in {run.task.dag_id, *run.owners}
        )

    def _on_tasks_of(self, dag_id: str, method: "ResourceMethod") -> bool:
        details = DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))
        return get_auth_manager().is_authorized_dag(
            method=method, access_entity=DagAccessEntity.TASK_INSTANCE, details=details, user=self.user
        )

    def _on_connection(self, conn_id: str | None) -> bool:
        """A run that no DAG made is for those who are trusted with the credentials that reach it."""
        details = ConnectionDetails(conn_id=conn_id, team_name=Connection.get_team_name(conn_id) if conn_id else None)
        return get_auth_manager().is_authorized_connection(method="PUT", details=details, user=self.user)


UserRights = Annotated[Rights, Depends()]
