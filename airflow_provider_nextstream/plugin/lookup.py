"""Finding a document's ledger rows by its job id, idempotency key or output key."""

from itertools import islice
from typing import NamedTuple

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.status import RunStatus
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead

# The ledger has no index. A search goes in steps, so that no request holds the API server for long.
SEGMENTS_A_STEP = 500
MATCHES_A_STEP = 20


class Place(NamedTuple):
    """Where a row is, in the order of a search. It holds while more shards start and the ledger grows."""

    shards: int = 0  # 0 for a run without any
    shard: int = 0
    segment: int = 0
    offset: int = 0

    @classmethod
    def of(cls, checkpoint: RunCheckpoint, segment: int) -> "Place":
        shard = checkpoint.shard
        return cls(shard.count, shard.index, segment) if shard else cls(segment=segment)


class Match(NamedTuple):
    place: Place
    row: JobTerminalEvent


class SearchStep(NamedTuple):
    matches: list[Match]
    resume_at: Place | None  # None once every segment has been searched
    fraction: float

    @property
    def is_full(self) -> bool:
        return len(self.matches) == MATCHES_A_STEP


def search(store: ObjectStore, status: RunStatus, text: str, start: Place) -> SearchStep:
    """The rows after `start` that `text` names, as far as one step goes."""
    segments = _segments(status)

    def matches_in(place: Place) -> list[Match]:
        rows = Ledger(store, segments[place]).rows_mentioning(place.segment, text)
        found = [Match(place._replace(offset=row.source_offset), row) for row in rows if _names(row, text)]
        return [match for match in found if match.place > start]

    ahead = [place for place in segments if place >= start._replace(offset=0)]
    step, later = ahead[:SEGMENTS_A_STEP], ahead[SEGMENTS_A_STEP:]
    matches = list(islice((match for found in read_ahead(matches_in, step) for match in found), MATCHES_A_STEP))
    resume_at = matches[-1].place if len(matches) == MATCHES_A_STEP else next(iter(later), None)
    fraction = sum(place < resume_at for place in segments) / len(segments) if resume_at else 1.0
    return SearchStep(matches, resume_at, fraction)


def row_at(store: ObjectStore, status: RunStatus, place: Place) -> tuple[RunCheckpoint, JobTerminalEvent] | None:
    """The row, and the checkpoint whose ledger holds it."""
    checkpoint = _segments(status).get(place._replace(offset=0))
    if checkpoint is None:
        return None
    rows = Ledger(store, checkpoint).segment(place.segment).rows
    return next(((checkpoint, row) for row in rows if row.source_offset == place.offset), None)


def _segments(status: RunStatus) -> dict[Place, RunCheckpoint]:
    return {
        Place.of(checkpoint, number): checkpoint
        for checkpoint in status.checkpoints
        for number in range(checkpoint.pruned_through + 1, checkpoint.last_segment + 1)
    }


def _names(row: JobTerminalEvent, text: str) -> bool:
    return text in (row.job_id, row.idempotency_key, row.target) or (row.target or "").endswith(f"/{text}")
