"""A run's dead letters by cause, read again only when they have changed."""

from dataclasses import dataclass, field
from functools import lru_cache

from airflow_provider_nextstream.outbox.dead_letters import Cause, dead_letters_of, group_by_cause
from airflow_provider_nextstream.state.status import RunStatus
from airflow_provider_nextstream.stores.protocol import ObjectStore

_MANY = 5_000


@dataclass(frozen=True)
class _Edition:
    """Equal for as long as the dead letters are, though the store's client is renewed every minute."""

    location: str
    run_id: str
    # Segments never change, so their count tells. The token tells a run from one that was deleted and made anew.
    segments: tuple[tuple[str, int], ...]
    state: ObjectStore = field(compare=False)
    status: RunStatus = field(compare=False)


def causes_of(state: ObjectStore, status: RunStatus) -> list[Cause]:
    count = status.totals.open_dead_letters
    if not count:
        return []
    segments = tuple((it.attempts[-1].token, it.dead_letter_segments) for it in status.checkpoints)
    kept = _large_lists if count > _MANY else _small_lists
    return kept(_Edition(str(state.location), status.run_id, segments, state, status))


def _read(edition: _Edition) -> list[Cause]:
    return group_by_cause(dead_letters_of(edition.state, edition.status))


# A broken template can leave a dead letter for every line. Few such lists are kept, and small ones never evict them.
_large_lists = lru_cache(maxsize=2)(_read)
_small_lists = lru_cache(maxsize=16)(_read)
