"""What a run has done so far, in all its shards, and what that asks of its next attempt."""

from collections.abc import Iterator
from contextlib import closing

from airflow_provider_nextstream.model.checkpoint import Attempt, RunCheckpoint
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan
from airflow_provider_nextstream.sources.pinning import OtherShards
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.status import last_round
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stream.resuming import write_owed_marks
from airflow_provider_nextstream.stream.tasks import ThreadTasks


class RunHistory:
    """As it stands before the attempt with these settings takes over."""

    def __init__(self, state: ObjectStore, settings: RunSettings) -> None:
        self._state, self._settings, self._checkpoints = state, settings, Checkpoints(state)
        self._all = sorted(self._checkpoints.all(settings.run_id), key=lambda it: it.last_started, reverse=True)
        self._own = next((it for it in self._all if it.shard == settings.shard), None)
        count = settings.shard.count if settings.shard else None
        # Those of another number of shards, which this one has not taken over from before.
        since = self._own.last_pinned if self._own and self._own.plan_epoch else None
        self._forerunners = [
            it for it in self._all if it.shard_count != count and (not since or it.last_pinned > since)
        ]

    def other_shards(self) -> OtherShards:
        # The last round's plans have taken in those of all earlier ones.
        others = [it for it in last_round(self._all) if it is not self._own]
        plans = read_ahead(lambda it: self._checkpoints.plan_to_go_on(it, self._settings), others, 4)
        pinned = list(dict.fromkeys(part.files for plan in plans for part in plan.standing()))
        return OtherShards(pinned, took_over=any(it.plan_epoch for it in self._forerunners))

    def check_same_places(self) -> None:
        """A run that has outcomes cannot move: what it did before would be missing from the new place."""
        latest = next((it for it in self._all if it.committed_offset), None)
        settings, earlier = self._settings, latest and self._checkpoints.settings(latest)
        for name in ("source_uri", "target_uri"):
            if earlier and settings.moves(earlier, name):
                raise SetupError(
                    f"Run {settings.run_id!r} began with {name} {getattr(earlier, name)}. "
                    f"Keep that, or use a new run id for {getattr(settings, name)}."
                )

    def prepare_to_read(self, source: Source) -> None:
        self._check_same_output_key()
        if self._own is None:  # a source that is refused must not leave an empty run behind
            source.pin(SourcePlan(), missing=frozenset(), reissue=False)
        for checkpoint in self._forerunners:  # they will not be resumed, and their commits are told by their marks
            with closing(ThreadTasks()) as tasks:
                write_owed_marks(self._state, checkpoint, tasks)

    def check_before_redrive(self, source: Source) -> None:
        """A redrive uses stored lines, which must not be published once the source has corrected or added to them."""
        own = self._own
        if own is None or not own.totals.open_dead_letters:
            return
        changed = source.pin(self._checkpoints.plan(own), missing=frozenset(), reissue=False).superseded
        if changed and any(letter.source_file in changed for letter in DeadLetters(self._state, own).all()):
            raise SetupError(
                f"The source of run {own.run.label!r} has changed, so the stored lines of its dead letters are out of "
                "date. Run it again, or press Clear: that reads the changes, and tries the dead letters too."
            )

    def _check_same_output_key(self) -> None:
        """Rows that change shard are read again, and under a new output key no derived key would know them."""
        now = self._settings
        if now.rows is None or now.overwrite or not (now.shard or self._forerunners):
            return
        reissues: list[RowSettings] = []  # each was asked to publish again all that it did not know by key
        for earlier in self._settings_that_published():
            if earlier.rows is None or not all(_same_keys(it, earlier.rows) for it in reissues):
                continue
            if now.rows.output_key != earlier.rows.output_key and not _same_keys(now.rows, earlier.rows):
                raise SetupError(
                    f"Run {now.run_id!r} has published under output_key {earlier.rows.output_key!r}, and with shards a "
                    "new one would publish those documents a second time. Go back to the settings that published them; "
                    f"or, if you want them all under {now.rows.output_key!r}, set overwrite or use a new run id."
                )
            if earlier.overwrite:
                reissues.append(earlier.rows)

    def _settings_that_published(self) -> Iterator[RunSettings]:
        """The latest first. The last alone will not do: an attempt that skips or reads nothing accepts any."""
        found = [(it.run, attempt) for it in self._all for attempt in _publishers(it)]
        found.sort(key=lambda pair: pair[1].started_at, reverse=True)
        return read_ahead(lambda pair: self._checkpoints.settings_of(pair[0], pair[1].epoch), found)


def _same_keys(one: RowSettings, other: RowSettings) -> bool:
    return one.idempotency_key is not None and one.idempotency_key == other.idempotency_key


def _publishers(checkpoint: RunCheckpoint) -> Iterator[Attempt]:
    """The attempts whose settings have given documents. A redrive uses those of the last attempt to store any."""
    stored = None
    for attempt in checkpoint.attempts:
        if attempt.has_settings:
            stored = attempt
        if stored and attempt.has_documents and attempt.purpose != "repair":
            yield stored
