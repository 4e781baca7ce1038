"""Which run, and which shard of it, a task instance is."""

from airflow.sdk import Context

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.run_ref import Shard


def default_run_id(context: Context, task_id: str, map_index: int | None = None) -> str:
    """Stable over retries and Clear. A DAG run's id is unique only within its DAG."""
    ti = context["ti"]
    run_id = f"{ti.dag_id}/{task_id}/{ti.run_id}"
    return run_id if map_index is None else f"{run_id}/{map_index}"


def own_map_index(context: Context) -> int | None:
    map_index = context["ti"].map_index if "ti" in context else None
    return None if map_index is None or map_index < 0 else map_index


def checked_shard(context: Context, shard: object, shards: int | None) -> Shard | None:
    """Refuse any mapping but one task for each shard: under another, lines are left out while every task succeeds."""
    if shard is None and shards is None:
        return None
    remedy = f"Use .partial(shards={shards or 'N'}, ...).expand(shard=list(range({shards or 'N'})))."
    if shard is None or shards is None:
        raise SetupError(f"shard and shards go together. {remedy}")
    map_index = own_map_index(context)
    tasks = 1 if map_index is None else _mapped_count(context)
    if tasks != shards:
        raise SetupError(
            f"shards is {shards}, but the number of mapped tasks is {tasks}. {remedy} A bare range will not do."
        )
    index = map_index or 0
    if str(shard) != str(index):
        raise SetupError(f"Mapped task {index} was given shard {shard!r}. {remedy}")
    return Shard(index, shards)


def _mapped_count(context: Context) -> int:
    ti = context["ti"]

    def count(states: list[str] | None) -> int:
        return ti.get_ti_count(dag_id=ti.dag_id, task_ids=[ti.task_id], run_ids=[ti.run_id], states=states)

    # When a cleared task maps over fewer values, the surplus instances stay behind as "removed".
    return count(None) - count(["removed"])
