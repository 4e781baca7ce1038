"""One attempt at a run, from takeover to last checkpoint."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from msgspec.structs import replace

from airflow_provider_nextstream.engine.protocol import RenderEngine
from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.model.clock import SYSTEM_CLOCK, Clock
from airflow_provider_nextstream.model.errors import (
    FencedError,
    RenderEngineError,
    RunAbortedError,
    SetupError,
    StoreError,
    StreamError,
    StreamProcessorError,
)
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourceEntry, SourcePosition
from airflow_provider_nextstream.model.summary import ProcessingSummary
from airflow_provider_nextstream.sources.iterable import IterableSource, ManifestLike
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.keyed import KeyedState, OutcomeHook
from airflow_provider_nextstream.state.marks import Marks
from airflow_provider_nextstream.state.recall import Recall
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stream.barriers import Barriers
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter
from airflow_provider_nextstream.stream.config import RetryPolicy, StreamProcessorConfig
from airflow_provider_nextstream.stream.observers import Emitter, Observers, Probe
from airflow_provider_nextstream.stream.open_letters import OpenLetters
from airflow_provider_nextstream.stream.pipeline import Pipeline
from airflow_provider_nextstream.stream.recorder import Recorder
from airflow_provider_nextstream.stream.resuming import keeping_rank, lines_to_redrive, pin_source, write_owed_marks
from airflow_provider_nextstream.stream.steps import JobSteps
from airflow_provider_nextstream.stream.tasks import Tasks, ThreadTasks

# These already tell the caller what to do. Anything else is ambiguous, and means "run again".
_SELF_EXPLAINING = (SetupError, FencedError, RunAbortedError, RenderEngineError, StreamProcessorError)


@dataclass
class DocumentJobStreamProcessor:
    """Gives every manifest exactly one outcome, however often it is stopped and run again.

    Setting `stop`, from any thread or a signal handler, checkpoints and raises RunInterruptedError.
    """

    engine: RenderEngine
    committer: ObjectStorageCommitter
    state: ObjectStore
    _: KW_ONLY
    retry_policy: RetryPolicy = field(default_factory=RetryPolicy)
    keyed_state: KeyedState = field(default_factory=KeyedState)
    on_outcome: OutcomeHook | None = None
    emitter: Emitter | None = None
    probe: Probe | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    clock: Clock = SYSTEM_CLOCK
    make_tasks: Callable[[], Tasks] = ThreadTasks
    settings: RunSettings | None = None  # stored with the attempt, for redrive and repair

    def process(self, manifests: Iterable[ManifestLike] | Source, config: StreamProcessorConfig) -> ProcessingSummary:
        """Go on from the run's checkpoint, then try the dead letters of earlier attempts again."""
        source = manifests if isinstance(manifests, Source) else IterableSource(manifests)
        return self._guarded(source, config, reads_on=True)

    def redrive(self, source: Source, config: StreamProcessorConfig) -> ProcessingSummary:
        """Only try the open dead letters again. The source parses their stored lines, and is not read."""
        return self._guarded(source, config, reads_on=False)

    def _guarded(self, source: Source, config: StreamProcessorConfig, *, reads_on: bool) -> ProcessingSummary:
        self._refuse_unfit(config)
        try:
            with closing(self.make_tasks()) as tasks:
                return self._attempt(source, config, tasks, reads_on)
        except _SELF_EXPLAINING:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, StreamError) else f"{type(error).__name__} was raised"
            raise StreamProcessorError(
                f"Run {config.run.label!r} stopped early: {cause.rstrip('.')}. Run it again to resume."
            ) from error

    def _refuse_unfit(self, config: StreamProcessorConfig) -> None:
        if config.window_size > self.engine.max_batch_size:
            raise SetupError(f"window_size must not exceed the engine's max_batch_size, {self.engine.max_batch_size}.")
        stores = {"the committer's store": self.committer.store, "the state store": self.state}
        fragile = [f"{role} ({type(store).__name__})" for role, store in stores.items() if not store.durable]
        if config.crash_safe and fragile:
            raise SetupError(f"Not durable: {' and '.join(fragile)}. Use a durable store, or set crash_safe=False.")
        if not self.engine.is_available():
            raise RenderEngineError("The engine is not available. Make a new one.")

    def _attempt(
        self, source: Source, config: StreamProcessorConfig, tasks: Tasks, reads_on: bool
    ) -> ProcessingSummary:
        journal = RunJournal(
            self.state,
            config.run,
            purpose="run" if reads_on else "redrive",
            clock=self.clock,
            emits_skipped=config.emit_skipped_completions,
            dedupe_scope=config.dedupe_scope,
        )
        start = journal.checkpoint
        observers = Observers(start, self.clock, self.emitter, self.probe)
        earlier = DeadLetters(self.state, start, depth=1)
        recorder = Recorder(start, OpenLetters(earlier.all()), self.clock, self.keyed_state, self.on_outcome)
        write_owed_marks(self.state, start, tasks)

        plan = Checkpoints(self.state).plan_to_go_on(start, self.settings)
        changes: dict[str, Any] = {"marks_through": start.last_segment}
        entries: Iterator[SourceEntry] = iter(())
        if reads_on:
            try:
                plan, pinned = pin_source(source, plan, journal, recorder, config)
            except SetupError:
                with suppress(StoreError):
                    journal.save(state=RunState.STOPPED)
                raise
            changes |= pinned
            entries = keeping_rank(source.entries(plan, start.position), plan)
            if self.settings:
                journal.write_settings(self.settings)
                changes["settings_epoch"] = journal.epoch
        # Saved before any work, since the stamps of what is published speak of positions in this plan.
        observers.checkpoint_saved(journal.save(resolved=recorder.take().resolved, **changes), [])

        marks = Marks(self.state, config.dedupe_scope)
        interval = config.checkpoint_interval_jobs
        barriers = Barriers(journal, recorder, marks, tasks, self.clock, interval, observers.checkpoint_saved)
        steps = JobSteps(
            source,
            self.engine,
            self.committer,
            marks,
            Recall(self.state),
            config,
            self.retry_policy,
            self.clock,
            journal,
        )
        pipeline = Pipeline(steps, barriers, tasks, observers.summary, self.stop)
        pipeline.run(entries)
        if not pipeline.failure:
            # Last, so that documents that always hang cannot keep each attempt from reaching new ones.
            pipeline.run(lines_to_redrive(earlier, recorder.letters))
        barriers.flush()
        if failure := pipeline.failure or barriers.failure:
            barriers.flush(state=RunState.STOPPED)
            raise barriers.failure if isinstance(barriers.failure, FencedError) else failure
        if reads_on:
            last = SourcePosition(len(plan.parts)) if plan.parts else journal.checkpoint.position
            barriers.flush(state=RunState.FINISHED, position=replace(last, fraction=1.0))
        else:
            barriers.flush(state=journal.state_found)
        if barriers.failure:
            raise barriers.failure
        return observers.summary
