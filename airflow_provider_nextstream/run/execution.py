"""Running, or redriving, from settings to a verdict."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.rendering import SigningKey
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.summary import ProcessingSummary
from airflow_provider_nextstream.run.wiring import wired
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.keyed import KeyedState, OutcomeHook
from airflow_provider_nextstream.state.status import count_documents, load_statuses
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stream.observers import Emitter, Probe
from airflow_provider_nextstream.stream.processor import DocumentJobStreamProcessor


class RunResult(NamedTuple):
    summary: ProcessingSummary
    faults: list[str]  # why a run that reached its end still counts as failed; running again will not help


@dataclass
class Run:
    """Setting `stop` checkpoints and raises RunInterruptedError."""

    settings: RunSettings
    opener: StoreOpener = field(default_factory=StoreOpener)
    _: KW_ONLY
    signing_key: SigningKey | None = None
    keyed_state: KeyedState = field(default_factory=KeyedState)
    on_outcome: OutcomeHook | None = None
    emitter: Emitter | None = None
    probe: Probe | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def execute(self) -> RunResult:
        return self._shielded(lambda: self._attempt(redrive_only=False))

    def redrive(self) -> RunResult:
        return self._shielded(lambda: self._attempt(redrive_only=True))

    def _shielded(self, attempt: Callable[[], RunResult]) -> RunResult:
        """Ctrl-C and Airflow's execution_timeout raise on the main thread at any instruction.

        The run therefore has a thread of its own, and such an exception only asks it to stop.
        """
        with ThreadPoolExecutor(1, thread_name_prefix="nextstream-run") as executor:
            future = executor.submit(attempt)
            try:
                # A signal that lands on another thread is handled only when this one next wakes.
                while not wait([future], timeout=0.2).done:
                    pass
            except BaseException:
                self.stop.set()
                raise
            return future.result()

    def _attempt(self, *, redrive_only: bool) -> RunResult:
        with wired(self.settings, self.opener, self.signing_key) as run:
            assert run.history is not None
            if redrive_only:
                run.history.check_before_redrive(run.source)
            else:
                run.history.prepare_to_read(run.source)
            processor = DocumentJobStreamProcessor(
                run.engine,
                run.committer,
                run.state,
                keyed_state=self.keyed_state,
                on_outcome=self.on_outcome,
                emitter=self.emitter,
                probe=self.probe,
                stop=self.stop,
                settings=_absolute(self.settings),
            )
            summary = (processor.redrive if redrive_only else processor.process)(run.source, run.config)
        return RunResult(summary, _faults(run.state, self.settings, summary, redriven=redrive_only))


def stored_settings(state: ObjectStore, run_id: str) -> list[RunSettings]:
    """As last used by the run, or by each of its shards."""
    [status] = load_statuses(state, run_id)
    found = [Checkpoints(state).settings(checkpoint) for checkpoint in status.current]
    if not any(found):
        raise SetupError(f"Run {run_id!r} has no stored settings. Run it again the way it was started.")
    return [replace(settings, state_uri=str(state.location)) for settings in found if settings]


def _absolute(settings: RunSettings) -> RunSettings:
    """Stored paths must hold in another working folder."""
    uris = {name: getattr(settings, name) for name in ("source_uri", "template_uri", "target_uri", "state_uri")}
    return replace(settings, **{name: str(Location.parse(uri)) for name, uri in uris.items() if uri})


def _faults(state: ObjectStore, settings: RunSettings, summary: ProcessingSummary, *, redriven: bool) -> list[str]:
    faults = []
    open_letters, expected = summary.totals.open_dead_letters, settings.expected_count
    status = load_statuses(state, settings.run_id)[0] if settings.shard or expected is not None else None
    # The last shard to finish judges the whole. In a redrive all have finished, and they take their turns in order.
    if status and status.complete and (not redriven or settings.shard == status.current[-1].shard):
        # A shard with none of its own fails only if no other has failed for them.
        told = any(it.totals.open_dead_letters > settings.max_dead_letters for it in status.current)
        open_letters = status.totals.open_dead_letters if open_letters or not told else 0
        found = None if expected is None else sum(count_documents(state, it) for it in status.current)
        if found != expected:
            faults.append(f"The source holds {found:,} documents, and {expected:,} were expected. Check the export.")
    if open_letters > settings.max_dead_letters:
        faults.append(
            f"{open_letters:,} dead letter{' is' if open_letters == 1 else 's are'} open, "
            f"and max_dead_letters is {settings.max_dead_letters}. Mend the cause, then run again."
        )
    return faults
