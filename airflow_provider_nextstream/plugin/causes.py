"""A run's dead letters by cause, read again only when they have changed."""

from functools import lru_cache

from airflow_provider_nextstream.outbox.dead_letters import Cause, dead_letters_of, group_by_cause
from airflow_provider_nextstream.state.status import RunStatus
from airflow_provider_nextstream.stores.protocol import ObjectStore


def causes_of(state: ObjectStore, status: RunStatus) -> list[Cause]:
    if not status.totals.open_dead_letters:
        return []
    # Segments never change, so their count tells. The token tells a run from one that was deleted and made anew.
    edition = tuple((it.attempts[-1].token, it.dead_letter_segments) for it in status.checkpoints)
    return _causes(state, status.run_id, edition)  # type: ignore[arg-type]  # stores hash by identity


@lru_cache(maxsize=2)  # few, since a broken template can leave a dead letter for every line
def _causes(state: ObjectStore, run_id: str, edition: object) -> list[Cause]:
    return group_by_cause(dead_letters_of(state, run_id))
