"""Airflow's simple auth manager ignores which DAG is asked for. This one keeps one DAG from one user."""

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class PayrollIsSecret(SimpleAuthManager):
    def is_authorized_dag(self, *, user, details=None, **question):
        if user.username == "outsider" and details and details.id == "payroll":
            return False
        return super().is_authorized_dag(user=user, details=details, **question)

    def filter_authorized_dag_ids(self, *, dag_ids, user, **question):
        allowed = super().filter_authorized_dag_ids(dag_ids=dag_ids, user=user, **question)
        return allowed - {"payroll"} if user.username == "outsider" else allowed
