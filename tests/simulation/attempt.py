"""One attempt: the real processor, committer, state and source, with a simulated engine and a fate."""

import json
import threading
from hashlib import sha256

from airflow_provider_nextstream.engine.protocol import RenderResult
from airflow_provider_nextstream.model.errors import ErrorCode, StreamError
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter
from airflow_provider_nextstream.stream.config import StreamProcessorConfig
from airflow_provider_nextstream.stream.processor import DocumentJobStreamProcessor
from tests.simulation.network import Link
from tests.simulation.scheduler import Process, SimulatedTasks

TARGET, STATE = "s3://bucket/target/", "s3://bucket/state/"


class Attempt:
    """Its fate, "crash", "pause" or "stop", strikes at the given step. A calm attempt meets no fault at all."""

    max_batch_size = 64

    def __init__(self, world, run, *, fate=None, at_step=0, calm=False, redrives=False):
        self.world, self.run, self.fate, self.calm = world, run, fate, calm
        self.number, self.templates = len(world.attempts), world.templates
        self.process = Process(world.scheduler)
        self.link = Link(world, self, 0.1 if world.hazards.store_faults and not calm else 0.0)
        self.stop = threading.Event()
        self.error = self.writes_before_its_end = None
        self.emitted = []
        self._steps_left, self._redrives = at_step, redrives
        world.attempts.append(self)
        world.note(f"{self} starts", "redrive" if redrives else None)
        self.process.spawn(self._main)

    def __str__(self):
        return f"{self.run.run_id}#{self.number}"

    def step(self):
        """Time passes, other threads run, and fate may strike."""
        self._steps_left -= 1
        if self._steps_left == 0 and self.fate:
            self.world.note(str(self), self.fate)
            self.process.dead, self.process.paused = self.fate == "crash", self.fate == "pause"
            if self.fate == "stop":
                self.stop.set()
        random = self.world.random
        self.world.scheduler.sleep(random.uniform(0.3, 2.5) if random.random() < 0.01 else random.uniform(0.001, 0.03))
        self.process.carry_on()

    def is_about_to_crash(self):
        """Sometimes true of a request that is still on the wire when its sender dies."""
        return self.fate == "crash" and self._steps_left == 1 and self.world.random.random() < 0.3

    def is_available(self):
        return True

    def render_batch(self, manifests):
        self.step()
        return [self._render(manifest) for manifest in manifests]

    def _render(self, manifest):
        random, hazards = self.world.random, self.world.hazards
        if "poison" in manifest.data:
            return RenderResult.failed(ErrorCode.RENDER_EXCEPTION, "It never renders.")
        if hazards.flaky_renderer and not self.calm and random.random() < 0.3:
            return RenderResult.failed(random.choice([ErrorCode.ENGINE_TIMEOUT, ErrorCode.ENGINE_CRASH]), "Not now.")
        page = {
            "document": manifest.data["document"],
            "key": manifest.idempotency_key,
            "overwrite": manifest.overwrite,
            "templates": self.templates,
            "salt": random.random() if hazards.unstable_bytes else 0,
        }
        data = json.dumps(page).encode()
        return RenderResult("rendered", data, sha256(data).hexdigest(), 1)

    def _main(self):
        run, random = self.run, self.world.random
        processor = DocumentJobStreamProcessor(
            self,
            ObjectStorageCommitter(self.link.open(TARGET), clock=self.world.scheduler),
            self.link.open(STATE),
            on_outcome=_count_rows,
            emitter=self.emitted.append,
            stop=self.stop,
            clock=self.world.scheduler,
            make_tasks=lambda: SimulatedTasks(self.process),
        )
        config = StreamProcessorConfig(
            run.run_id,
            window_size=random.choice([1, 2, 5, 32]),
            checkpoint_interval_jobs=random.choice([1, 3, 100]),
            emit_skipped_completions=run.emits_skipped,
            dedupe_scope=run.scope,
            templates_digest=self.templates,
        )
        settings = RunSettings(
            source_uri=f"s3://bucket/{run.folder}", target_uri=TARGET, state_uri=STATE, run_id=run.run_id
        )
        try:
            source = open_source(settings, self.link)
            (processor.redrive if self._redrives else processor.process)(source, config)
        except StreamError as error:
            self.error, self.writes_before_its_end = error, len(self.world.bucket.writes)
        self.world.note(f"{self} ends: {self.error!r}", self.error and type(self.error).__name__)


def _count_rows(row, manifest, state):
    state.put("rows", state.get("rows", 0) + 1)
