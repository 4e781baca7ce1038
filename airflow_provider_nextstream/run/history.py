"""What a run has done so far, in all its shards, and what that asks of its next attempt."""

from contextlib import closing

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan
from airflow_provider_nextstream.sources.pinning import FileSets
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters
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
        others = [it for it in self._all if it is not self._own]
        self._fellows = [it for it in others if it.shard and it.shard.count == count]
        # Those of another number of shards, which this one has not taken over from before.
        since = self._own.last_started if self._own and self._own.plan_epoch else None
        self._forerunners = [it for it in others if it not in self._fellows and (not since or it.last_started > since)]

    def pinned_by_others(self) -> FileSets:
        others = self._fellows + self._forerunners
        plans = read_ahead(lambda it: self._checkpoints.plan_to_go_on(it, self._settings), others, 4)
        return list(dict.fromkeys(part.files for plan in plans for part in plan.standing()))

    def check_same_places(self) -> None:
        """A run that has outcomes cannot move: what it did before would be missing from the new place."""
        settings, earlier = self._settings, self._last_settings([it for it in self._all if it.committed_offset])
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
        if now.rows is None or now.overwrite:
            return
        earlier = self._last_settings([it for it in self._all if it.totals.committed or it.totals.skipped])
        if earlier is None or earlier.rows is None or not (earlier.shard or now.shard):
            return
        known_by_key = now.rows.idempotency_key is not None and now.rows.idempotency_key == earlier.rows.idempotency_key
        if now.rows.output_key != earlier.rows.output_key and not known_by_key:
            raise SetupError(
                f"Run {now.run_id!r} has published under output_key {earlier.rows.output_key!r}, and with shards a new "
                "one would publish those documents a second time. Keep it; or, if you want them all under "
                f"{now.rows.output_key!r}, set overwrite or use a new run id."
            )

    def _last_settings(self, latest_first: list[RunCheckpoint]) -> RunSettings | None:
        return self._checkpoints.settings(latest_first[0]) if latest_first else None
