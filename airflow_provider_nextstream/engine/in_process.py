"""The engine that renders in the calling process. It cannot limit a document's time or memory."""

import os
import threading
import time
import traceback
from collections.abc import Sequence
from hashlib import sha256

from airflow_provider_nextstream.engine.protocol import MAX_BATCH_SIZE, RenderResult
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderSettings, TemplateProblem
from airflow_provider_nextstream.render.renderer import Renderer, check_templates


class InProcessEngine:
    max_batch_size = MAX_BATCH_SIZE

    def __init__(self, settings: RenderSettings) -> None:
        self._settings = settings
        self._renderer = Renderer(settings)
        self._lock = threading.Lock()

    def is_available(self) -> bool:
        return True

    def template_problems(self) -> list[TemplateProblem]:
        return check_templates(self._settings)

    def warm_up(self) -> None:
        self._renderer.warm_up()

    def render_batch(self, manifests: Sequence[Manifest]) -> list[RenderResult]:
        with self._lock:
            return [self._render(manifest) for manifest in manifests]

    def close(self) -> None:
        """There is nothing to stop."""

    def _render(self, manifest: Manifest) -> RenderResult:
        started, cpu_started = time.perf_counter(), time.thread_time()
        try:
            data, pages = self._renderer.render(manifest)
        except DocumentError as error:
            return RenderResult.failed(error.code, error.message)
        except MemoryError:
            return RenderResult.failed(ErrorCode.ENGINE_CRASH, "The document needs more memory than a worker may use.")
        except Exception as error:
            # The exception's own message may quote the document.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
            return RenderResult.failed(
                ErrorCode.RENDER_EXCEPTION, f"Rendering raised {type(error).__name__} at {where}."
            )
        digest = sha256(data).hexdigest()
        return RenderResult(
            "rendered", data, digest, pages, time.perf_counter() - started, time.thread_time() - cpu_started
        )
