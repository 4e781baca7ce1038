"""The parts of a run, made from its settings and checked."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from airflow_provider_nextstream.engine.pool import WorkerPoolEngine
from airflow_provider_nextstream.engine.protocol import RenderEngine
from airflow_provider_nextstream.model.rendering import RenderSettings, SigningKey
from airflow_provider_nextstream.model.settings import RunSettings, UploadOptions
from airflow_provider_nextstream.run import preflight
from airflow_provider_nextstream.run.history import RunHistory
from airflow_provider_nextstream.run.templates import load_templates, templates_digest
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.sources.pinning import ALONE
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter
from airflow_provider_nextstream.stream.config import StreamProcessorConfig

if TYPE_CHECKING:
    from airflow_provider_nextstream.engine.in_process import InProcessEngine


@dataclass(frozen=True)
class WiredRun:
    source: Source
    engine: RenderEngine
    committer: ObjectStorageCommitter
    state: ObjectStore
    config: StreamProcessorConfig
    history: RunHistory | None  # None where nothing is to be published


@contextmanager
def wired(
    settings: RunSettings, opener: StoreOpener, signing_key: SigningKey | None = None, *, publishes: bool = True
) -> Iterator[WiredRun]:
    """The workers stop on leaving. With `publishes` off, nothing is written, not even a probe."""
    preflight.check_storable(settings)
    preflight.check_locations(settings)
    templates = load_templates(opener.open(settings.template_uri)) if settings.template_uri else {}
    preflight.check_row_template(settings, templates)
    config = _config(settings, templates_digest(templates, settings.renderer))
    render_settings = RenderSettings(
        templates=templates, renderer=settings.renderer, watermark=settings.watermark, signing_key=signing_key
    )
    # Workers start first, and load their libraries while the stores are checked.
    with closing(_engine(settings, render_settings)) as engine:
        state = open_state(settings, opener)
        target = opener.open(settings.target_uri, settings.upload)
        history = None
        if publishes:
            list(read_ahead(partial(preflight.probe_store, run=settings.run), (state, target)))
            history = RunHistory(state, settings)
            history.check_same_places()
        source = open_source(settings, opener, history.other_shards() if history else ALONE)
        preflight.check_template_problems(engine.template_problems())
        committer = ObjectStorageCommitter(target, reserved=state.location)
        yield WiredRun(source, engine, committer, state, config, history)


def open_state(settings: RunSettings, opener: StoreOpener) -> ObjectStore:
    return opener.open(settings.state_uri, UploadOptions(kms_key_id=settings.upload.kms_key_id))


def _engine(settings: RunSettings, render_settings: RenderSettings) -> "WorkerPoolEngine | InProcessEngine":
    if settings.workers == 0:
        from airflow_provider_nextstream.engine.in_process import InProcessEngine

        return InProcessEngine(render_settings)
    return WorkerPoolEngine(
        render_settings,
        workers=settings.workers,
        document_timeout=settings.document_timeout,
        document_memory_mb=settings.document_memory_mb,
    )


def _config(settings: RunSettings, templates: str) -> StreamProcessorConfig:
    return StreamProcessorConfig(
        run_id=settings.run_id,
        window_size=settings.window_size,
        checkpoint_interval_jobs=settings.checkpoint_interval_jobs,
        emit_skipped_completions=settings.emit_skipped_completions,
        abort_after_failures=settings.abort_after_failures,
        dedupe_scope=settings.dedupe_scope,
        overwrite=settings.overwrite,
        shard=settings.shard,
        templates_digest=templates,
        watermark=settings.watermark,
    )
