"""Turning NextStream's errors and results into the state of a task."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException

from airflow_provider_nextstream.model.errors import FencedError, RunAbortedError, SetupError

# No retry can mend the first two. A retry of a fenced attempt would take the run back from its successor.
FINAL_ERRORS = (SetupError, RunAbortedError, FencedError)


@contextmanager
def retrying_only_what_may_pass() -> Iterator[None]:
    try:
        yield
    except FINAL_ERRORS as error:
        raise AirflowFailException(str(error)) from error


def conclude(task: BaseOperator, context: Context, result: dict[str, Any], faults: Sequence[str]) -> dict[str, Any]:
    """The result for `execute` to return, unless the finished work has faults. These fail the task for good."""
    if faults:
        keep_result(task, context, result)
        raise AirflowFailException(" ".join(faults))
    return result


def keep_result(task: BaseOperator, context: Context, result: dict[str, Any]) -> None:
    """Airflow keeps only what a task returns, and a task that fails returns nothing."""
    if task.do_xcom_push:
        push_xcom(context, "return_value", result)


def push_xcom(context: Context, key: str, value: dict[str, Any]) -> None:
    if "ti" in context:  # users' unit tests call execute({})
        context["ti"].xcom_push(key, value)
