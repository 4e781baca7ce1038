"""Changing a run's state from outside the run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.errors import SetupError, StreamError
from airflow_provider_nextstream.model.settings import UploadOptions
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore


def as_the_run_writes(state: ObjectStore, checkpoint: RunCheckpoint, opener: StoreOpener | None) -> ObjectStore:
    """What a run encrypted with a KMS key must not be rewritten without it."""
    settings = Checkpoints(state).settings(checkpoint)
    if settings is None or settings.upload.kms_key_id is None:
        return state
    return (opener or StoreOpener()).open(state.location, UploadOptions(kms_key_id=settings.upload.kms_key_id))


def last_active(checkpoint: RunCheckpoint) -> datetime:
    """Pruning rewrites the checkpoint, but does not make the run any younger."""
    return max(attempt.updated_at for attempt in checkpoint.attempts if attempt.purpose != "prune")


def refuse_if_live(checkpoints: Iterable[RunCheckpoint]) -> None:
    for checkpoint in checkpoints:
        if checkpoint.is_live(datetime.now(UTC)):
            raise SetupError(
                f"Run {checkpoint.run.label!r} seems to be at work, and this would stop it. Wait until it has finished "
                "or been silent for a minute; if you know that it is dead, take it over (--take-over)."
            )


@contextmanager
def taken_over(state: ObjectStore, seen: RunCheckpoint, purpose: str) -> Iterator[RunJournal]:
    """The journal of a run whose ledger is still as it was `seen`. The run is left as finished as it was found."""
    if Checkpoints(state).load(seen.run) != seen:  # looked at first, since a takeover stops a live attempt
        raise _moved_on(seen)
    journal = RunJournal(state, seen.run, purpose=purpose, dedupe_scope=seen.attempts[-1].dedupe_scope)
    try:
        if journal.checkpoint.last_segment != seen.last_segment:
            raise _moved_on(seen)
        yield journal
    except BaseException:
        with suppress(StreamError):
            journal.save(state=journal.state_found)
        raise
    journal.save(state=journal.state_found)


def _moved_on(seen: RunCheckpoint) -> StreamError:
    return StreamError(f"Run {seen.run.label!r} has moved on meanwhile. Try again.")
