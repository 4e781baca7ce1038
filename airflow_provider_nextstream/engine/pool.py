"""The engine that renders on worker processes, where a bad document costs only itself."""

import itertools
import queue
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from airflow_provider_nextstream.engine.cpus import usable_cpus
from airflow_provider_nextstream.engine.protocol import MAX_BATCH_SIZE, RenderResult
from airflow_provider_nextstream.engine.wire import Checked, Ready, Reply, Request, Setup, frame
from airflow_provider_nextstream.engine.worker_process import WORKER_COMMAND, WorkerProcess
from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.model.errors import ErrorCode, RenderEngineError, SetupError
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderSettings, TemplateProblem

# Documents sent ahead, so that a worker never waits for its parent.
_DEPTH = 16
# A worker may be killed from outside, so a death is held against a document only when it repeats.
_DEATHS = 3
_LONGEST_PAUSE = 0.02
_START_SECONDS = 120.0


@dataclass(eq=False)
class _Batch:
    size: int
    results: dict[int, RenderResult]
    done: threading.Event


@dataclass(slots=True)
class _Task:
    index: int
    message: bytes
    batch: _Batch
    deaths: int = 0

    def finish(self, result: RenderResult) -> None:
        self.batch.results[self.index] = result
        if len(self.batch.results) == self.batch.size:
            self.batch.done.set()


class WorkerPoolEngine:
    """Each worker has a thread here that feeds it, and replaces it when it hangs or dies."""

    max_batch_size = MAX_BATCH_SIZE

    def __init__(
        self,
        settings: RenderSettings,
        *,
        workers: int | None = None,
        document_timeout: float = 60.0,
        document_memory_mb: int = 2048,
        command: Sequence[str] = WORKER_COMMAND,
    ) -> None:
        count = usable_cpus() if workers is None else workers
        if count < 1 or document_timeout <= 0 or document_memory_mb < 1:
            raise SetupError("workers, document_timeout and document_memory_mb must be above 0.")
        self._settings, self._command = settings, command
        self._timeout, self._memory_mb = document_timeout, document_memory_mb
        self._tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._indexes = itertools.count()
        self._wanted = threading.Event()  # a run that skips everything never starts more than one worker
        self._problems: Future[list[TemplateProblem]] = Future()
        self._lock = threading.Lock()
        self._failure: Exception | None = None
        self._batches: set[_Batch] = set()
        self._workers: set[WorkerProcess] = set()
        self._feeders = [
            threading.Thread(target=self._feed, args=(number == 0,), name="nextstream-feeder", daemon=True)
            for number in range(count)
        ]
        for feeder in self._feeders:
            feeder.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def is_available(self) -> bool:
        return self._failure is None

    def template_problems(self) -> list[TemplateProblem]:
        """As the first worker found them, which spares this process from loading the renderer."""
        return self._problems.result()

    def render_batch(self, manifests: Sequence[Manifest]) -> list[RenderResult]:
        if not manifests:
            return []
        batch = _Batch(len(manifests), {}, threading.Event())
        indexes = [next(self._indexes) for _ in manifests]
        messages = [frame(Request(index, to_json(it))) for index, it in zip(indexes, manifests, strict=True)]
        with self._lock:
            if self._failure:
                raise self._failure
            self._batches.add(batch)
            for index, message in zip(indexes, messages, strict=True):
                self._tasks.put(_Task(index, message, batch))
            if len(manifests) > 1 or len(self._batches) > 1:
                self._wanted.set()
        batch.done.wait()
        with self._lock:
            self._batches.discard(batch)
        if self._failure and len(batch.results) < batch.size:
            raise self._failure
        return [batch.results[index] for index in indexes]

    def close(self) -> None:
        self._fail(RenderEngineError("The engine has been closed."))
        with self._lock:
            workers = list(self._workers)
        for worker in workers:
            worker.stop()

    def _fail(self, error: Exception) -> None:
        with self._lock:
            self._failure = self._failure or error
            for batch in self._batches:
                batch.done.set()
            if not self._problems.done():
                self._problems.set_exception(error)
        self._wanted.set()
        for _ in self._feeders:
            self._tasks.put(None)

    def _feed(self, is_first: bool) -> None:
        if not is_first:
            self._wanted.wait()
        sent: deque[_Task] = deque()
        failed_starts = 0
        try:
            while worker := self._spawn():
                try:
                    started = self._greet(worker, is_first and not self._problems.done())
                    if started:
                        self._serve(worker, sent)
                finally:
                    with self._lock:
                        self._workers.discard(worker)
                    status = worker.close()
                failed_starts = 0 if started else failed_starts + 1
                if failed_starts == _DEATHS:
                    raise RenderEngineError(
                        f"Workers do not start (exit status {status}). "
                        "'nextstream preview' renders in one process, and shows why."
                    )
        except Exception as error:
            self._fail(error)

    def _spawn(self) -> WorkerProcess | None:
        with self._lock:
            if self._failure:
                return None
            worker = WorkerProcess(self._command)
            self._workers.add(worker)
            return worker

    def _greet(self, worker: WorkerProcess, check: bool) -> bool:
        given = self._settings
        setup = Setup(dict(given.templates), given.renderer, given.watermark, given.signing_key, self._memory_mb, check)
        worker.send(frame(setup))
        try:
            problems = worker.receive(Checked, _START_SECONDS).problems
            with self._lock:
                if check and not self._problems.done():
                    self._problems.set_result(problems)
            ready = worker.receive(Ready, _START_SECONDS)
        except (TimeoutError, EOFError):
            return False
        if ready.refusal:
            raise SetupError(ready.refusal)
        return True

    def _serve(self, worker: WorkerProcess, sent: deque[_Task]) -> None:
        """Until the worker must be replaced. It works in order, so the oldest task sent is the one at fault."""
        for task in sent:
            worker.send(task.message)
        while self._top_up(worker, sent):
            task = sent[0]
            try:
                result = _checked(worker.receive(Reply, self._timeout), task)
            except TimeoutError:
                result = RenderResult.failed(ErrorCode.ENGINE_TIMEOUT, f"Rendering took over {self._timeout:g} s.")
            except EOFError:
                task.deaths += 1
                if task.deaths < _DEATHS or self._failure:
                    return
                message = f"The document killed its worker {_DEATHS} times (exit status {worker.stop()})."
                result = RenderResult.failed(ErrorCode.ENGINE_CRASH, message)
            sent.popleft().finish(result)
            if result.error_code in (ErrorCode.ENGINE_TIMEOUT, ErrorCode.ENGINE_CRASH):
                return
            _let_replies_gather(worker, result, len(sent))

    def _top_up(self, worker: WorkerProcess, sent: deque[_Task]) -> bool:
        """Wait for one task. Take more only while that leaves some for the other workers. False once closed."""
        if len(sent) > _DEPTH // 2:
            return True
        with suppress(queue.Empty):
            while not sent or (len(sent) < _DEPTH and self._tasks.qsize() >= len(self._feeders)):
                task = self._tasks.get(block=not sent)
                if task is None or self._failure:
                    return False
                sent.append(task)
                worker.send(task.message)
        return True


def _let_replies_gather(worker: WorkerProcess, last: RenderResult, ahead: int) -> None:
    """Waking for every reply is a quarter of the parent's own work. Sleep while the worker has enough to do."""
    documents = min(ahead // 2, worker.pipe_bytes // (len(last.data) + 1))
    if documents > 1 and worker.is_caught_up:
        time.sleep(min(_LONGEST_PAUSE, last.cpu_seconds * documents))


def _checked(reply: Reply, task: _Task) -> RenderResult:
    if reply.index != task.index:
        raise RenderEngineError(f"A worker answered for document {reply.index} in place of {task.index}. Run again.")
    result = reply.result
    if result.status == "rendered" and sha256(result.data).hexdigest() != result.sha256:
        raise RenderEngineError("A worker sent bytes that do not match their digest. Run again.")
    return result
