"""From what a task recorded to its run's state."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.plugin.connections import open_store
from airflow_provider_nextstream.plugin.overview import Overview
from airflow_provider_nextstream.plugin.records import RecordedTask
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.status import RunStatus
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead


@dataclass
class OpenRun:
    task: RecordedTask
    state: ObjectStore
    status: RunStatus
    settings: list[RunSettings | None]  # of each checkpoint; they may hold secrets, so never show them whole

    @property
    def owners(self) -> set[str | None]:
        """The DAGs that made this run. None stands for the command line or a Python program."""
        return {settings.dag_id if settings else None for settings in self.settings}

    @cached_property
    def overview(self) -> Overview:
        return Overview(self.status, datetime.now(UTC))

    @property
    def places(self) -> RunSettings | None:
        """For the source and target, which all shards share."""
        return next(filter(None, self.settings), None)

    def target_of(self, checkpoint: RunCheckpoint) -> ObjectStore | None:
        """From the stored settings, which are harder to forge than the task's record."""
        settings = self.settings[self.status.checkpoints.index(checkpoint)]
        return open_store(self.task.record.aws_conn_id, settings.target_uri) if settings else None


def open_run(task: RecordedTask) -> OpenRun | None:
    """None until the run's first checkpoint. Nothing of it may be shown before the user's rights are checked."""
    run_id = task.record.run_id
    if run_id is None:
        return None
    state = open_store(task.record.aws_conn_id, task.record.state_uri)
    reader = Checkpoints(state)
    checkpoints = [checkpoint for checkpoint in reader.all(run_id) if _has_begun(checkpoint)]
    if not checkpoints:
        return None
    return OpenRun(task, state, RunStatus(run_id, checkpoints), list(read_ahead(reader.settings, checkpoints)))


def _has_begun(checkpoint: RunCheckpoint) -> bool:
    """A first attempt takes the run over a moment before it says whose run it is."""
    return bool(checkpoint.settings_epoch or checkpoint.committed_offset)
