"""Blocking work done elsewhere, with its completion handled on the pipeline's own thread.

All concurrency goes through this one seam, so a simulation can replace threads with a seeded order.
"""

import queue
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

# Three requests a document at 30 ms each: this many carry a thousand documents a second.
_MAX_THREADS = 96


class Tasks(Protocol):
    def submit(self, work: Callable[[T], None], items: Sequence[T], done: Callable[[], None]) -> None:
        """Call `work` on each item, in any order or at once. After the last, a `poll` calls `done`."""

    def submit_read(self, work: Callable[[T], None], item: T, done: Callable[[], None]) -> None:
        """The same for a read of the source, of which one is under way at a time."""

    def poll(self, timeout: float) -> None:
        """Wait up to `timeout` for something to finish. What `work` raised is raised here."""

    def close(self) -> None:
        """Drop the work that has not begun."""


@dataclass(slots=True)
class _Group:
    work: Callable[[Any], None]
    done: Callable[[], None]
    unfinished: int


_Queue = queue.SimpleQueue[tuple[_Group, Any] | None]


class ThreadTasks:
    """Unlike an executor, this wakes the pipeline once a group, and makes no future for each request."""

    def __init__(self) -> None:
        self._waiting: _Queue = queue.SimpleQueue()
        self._reads: _Queue | None = None
        self._finished: queue.SimpleQueue[Callable[[], None] | BaseException] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = self._unfinished = 0
        self._closed = False

    def submit(self, work: Callable[[T], None], items: Sequence[T], done: Callable[[], None]) -> None:
        if not items:
            self._finished.put(done)
            return
        group = _Group(work, done, len(items))
        with self._lock:
            self._unfinished += len(items)
        for item in items:
            self._waiting.put((group, item))
        while self._threads < min(self._unfinished, _MAX_THREADS):
            self._start_thread(self._waiting)
            self._threads += 1

    def submit_read(self, work: Callable[[T], None], item: T, done: Callable[[], None]) -> None:
        """Always on one thread. A read takes megabytes, and glibc keeps what a thread has freed for that thread."""
        if self._reads is None:
            self._reads = queue.SimpleQueue()
            self._start_thread(self._reads)
        with self._lock:
            self._unfinished += 1
        self._reads.put((_Group(work, done, 1), item))

    def poll(self, timeout: float) -> None:
        try:
            finished = self._finished.get(timeout=timeout)
        except queue.Empty:
            return
        if isinstance(finished, BaseException):
            raise finished
        finished()

    def close(self) -> None:
        self._closed = True
        for _ in range(self._threads):
            self._waiting.put(None)
        if self._reads:
            self._reads.put(None)

    def _start_thread(self, waiting: _Queue) -> None:
        threading.Thread(target=self._work, args=(waiting,), name="nextstream-task", daemon=True).start()

    def _work(self, waiting: _Queue) -> None:
        while (task := waiting.get()) and not self._closed:
            group, item = task
            try:
                group.work(item)
            except BaseException as error:
                self._finished.put(error)
                return
            with self._lock:
                self._unfinished -= 1
                group.unfinished -= 1
                if not group.unfinished:
                    self._finished.put(group.done)
            del task, group, item  # an idle thread must not keep a document alive
