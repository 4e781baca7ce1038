"""Telling Airflow about a run: log lines, metrics, asset events and lineage."""

from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import msgspec
from airflow.sdk import Asset, BaseOperator, Context

from airflow_provider_nextstream.model.checkpoint import RunTotals
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.summary import ProcessingSummary, Progress
from airflow_provider_nextstream.run.reporting import ProgressLog, summary_lines

if TYPE_CHECKING:
    from airflow_provider_nextstream.stores.protocol import ObjectStore

_CAUSES_LOGGED = 10
# Each counter, and the field of the summary that it follows.
_COUNTERS = {
    "committed": "commit_receipts",
    "skipped": "skipped_by_idempotency",
    "dead_lettered": "dead_lettered",
    "render_retries": "render_retries",
    "checkpoints": "checkpoint_saves",
}


class Metrics:
    """Airflow's metrics under `nextstream.`, tagged with the task."""

    def __init__(self, task: BaseOperator) -> None:
        from airflow.sdk.observability.stats import Stats

        self._stats = Stats
        self._tags = {"dag_id": task.dag_id, "task_id": task.task_id}

    def count(self, name: str, amount: int) -> None:
        if amount:
            self._stats.incr(f"nextstream.{name}", amount, tags=self._tags)

    def gauge(self, name: str, value: float) -> None:
        self._stats.gauge(f"nextstream.{name}", value, tags=self._tags)

    def time(self, name: str, seconds: float) -> None:
        self._stats.timing(f"nextstream.{name}", timedelta(seconds=seconds), tags=self._tags)


class AttemptReporter:
    """The probe of one attempt. Counters move with each checkpoint, so a killed attempt's work is counted too."""

    def __init__(self, task: BaseOperator) -> None:
        self.summary: ProcessingSummary | None = None  # as of the last checkpoint
        self._write: Callable[[str], object] = lambda line: task.log.info("%s", line)
        self._progress_log = ProgressLog(self._write)
        self._metrics = Metrics(task)

    def __call__(self, progress: Progress) -> None:
        self._progress_log(progress)
        for name, field in _COUNTERS.items():
            self._metrics.count(name, getattr(progress.summary, field) - getattr(self.summary, field, 0))
        self.summary = progress.summary

    def close(self, summary: ProcessingSummary) -> dict[str, Any]:
        """Write the closing summary, and give it as an XCom."""
        for line in summary_lines(summary):
            self._write(line)
        self._metrics.gauge("open_dead_letters", summary.totals.open_dead_letters)
        self._metrics.time("attempt_duration", summary.seconds)
        self._metrics.time("render_duration", summary.render_seconds)
        return as_xcom(summary)


def log_dead_letters(task: BaseOperator, state: "ObjectStore", run_id: str) -> None:
    """Their commonest causes, each with a place to look and what to do."""
    from airflow_provider_nextstream.outbox.dead_letters import dead_letters_of, group_by_cause

    for cause in group_by_cause(dead_letters_of(state, run_id))[:_CAUSES_LOGGED]:
        first = cause.examples[0]
        place = f"{first.source_file}:{first.source_line}"
        task.log.warning("%s × %s, as at %s: %s %s", f"{cause.count:,}", cause.code, place, cause.message, cause.remedy)


def as_xcom(value: msgspec.Struct) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.to_builtins(value)
    return plain


def run_counts(run_id: str, state_uri: str, totals: RunTotals) -> dict[str, Any]:
    return {"run_id": run_id, "state_uri": state_uri, **as_xcom(totals)}


def describe_outlets(task: BaseOperator, context: Context, extra: Mapping[str, Any]) -> None:
    """Airflow sends these events only if the task succeeds."""
    for outlet in task.outlets:
        if isinstance(outlet, Asset):
            context["outlet_events"][outlet].extra.update(extra)


def lineage(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> Any:
    """Called only by the OpenLineage provider, which brings these libraries."""
    from airflow.providers.openlineage.extractors import OperatorLineage
    from openlineage.client.event_v2 import Dataset

    def dataset(uri: str) -> Any:
        place = Location.parse(uri)
        if place.scheme == "file":
            return Dataset(namespace="file", name=str(place))
        return Dataset(namespace=f"s3://{place.container}", name=place.path.rstrip("/") or "/")

    return OperatorLineage(
        inputs=[dataset(uri) for uri in inputs if uri], outputs=[dataset(uri) for uri in outputs if uri]
    )
