"""Where a task's run is kept. The UI, and tasks that name this one, read it from XCom."""

from typing import Any, Self

import msgspec

RECORD_KEY = "nextstream"


class TaskRecord(msgspec.Struct, frozen=True, kw_only=True):
    """Pushed before any work, so that it is there while the task runs and after it is killed."""

    operator: str  # run, relay, reconcile, redrive, announce or sensor
    state_uri: str
    aws_conn_id: str | None  # None for the worker's own credentials
    run_id: str | None  # of a shard, its parent's; None for all runs in the state
    target_uri: str | None = None
    shard: int | None = None

    @classmethod
    def from_xcom(cls, value: Any) -> Self:
        return msgspec.convert(value, cls)
