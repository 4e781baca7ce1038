"""The operators. DAG files import these, so each loads what it works with only as it executes."""

from airflow_provider_nextstream.operators.announce import NextStreamAnnounceOperator
from airflow_provider_nextstream.operators.reconcile import NextStreamReconcileOperator
from airflow_provider_nextstream.operators.redrive import NextStreamRedriveOperator
from airflow_provider_nextstream.operators.relay import NextStreamRelayOperator
from airflow_provider_nextstream.operators.run import NextStreamRunOperator

__all__ = [
    "NextStreamAnnounceOperator",
    "NextStreamReconcileOperator",
    "NextStreamRedriveOperator",
    "NextStreamRelayOperator",
    "NextStreamRunOperator",
]
