"""A history: troubled attempts, then calm ones that finish every run."""

import itertools
import threading
import uuid
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass, field
from random import Random
from unittest.mock import patch

from airflow_provider_nextstream.stores import reading
from tests.simulation.attempt import Attempt
from tests.simulation.network import Bucket
from tests.simulation.scheduler import Scheduler
from tests.simulation.workload import Hazards, Workload, file_bytes


@dataclass
class SimulatedRun:
    run_id: str
    scope: str
    emits_skipped: bool
    files: dict = field(default_factory=dict)  # the lines of each source file that is there now
    removed: dict = field(default_factory=dict)  # as they last were, also once they are back

    @property
    def folder(self):
        return f"source-{self.run_id}/"


class World:
    def __init__(self, seed):
        self.random = Random(seed)
        self.hazards = Hazards.draw(self.random)
        self.scheduler, self.bucket = Scheduler(), Bucket()
        self.thread = threading.get_ident()
        self.templates = "first"
        self.attempts, self.trace = [], []
        self.happened = Counter()
        self._workload = Workload(self.random, self.hazards)
        self.runs = [
            SimulatedRun(name, self.random.choice(["", name]), self.random.random() < 0.5)
            for name in ("one", "two")[: 1 + self.hazards.two_runs]
        ]

    def play(self):
        # Attempts' tokens are the product's only randomness, and `read_ahead` has its only threads outside Tasks.
        tokens = (uuid.UUID(int=number) for number in itertools.count())
        with patch.object(reading, "ThreadPoolExecutor", _NoThreads), patch.object(uuid, "uuid4", tokens.__next__):
            self.scheduler.run(self._main)
        return self

    def note(self, text, happening=None):
        self.trace.append((self.scheduler.monotonic(), text, happening))
        self.happened[happening] += 1

    def _main(self):
        for run in self.runs:
            for name in self.random.sample(["a.jsonl", "c.jsonl", "e.jsonl.gz"], self.random.randint(1, 3)):
                self._put(run, name, self._workload.lines(5))
        if self.hazards.two_runs:
            one, two = self.runs
            self._put(two, "d.jsonl", self.random.choice(list(one.files.values())))
        for _ in range(self.random.randint(1, 6)):
            self._episode()
        self._settle()
        if any(attempt.process.paused for attempt in self.attempts):
            self._finish_runs()
            self.note("paused attempts wake", "woken after the successor finished")
            while paused := [attempt for attempt in self.attempts if attempt.process.paused]:
                self.random.choice(paused).process.resume()
                self._settle()
        self._finish_runs()

    def _episode(self):
        random, hazards = self.random, self.hazards
        fate = random.choice(["crash", "crash", "crash", "stop", None] + ["pause"] * 3 * hazards.pauses)
        redrives = hazards.redrives and bool(self.attempts) and random.random() < 0.25
        run = random.choice(self.runs)
        Attempt(self, run, fate=fate, at_step=random.randint(1, random.choice([30, 70, 120])), redrives=redrives)
        if hazards.overlapping_attempts and random.random() < 0.6:
            self.scheduler.sleep(random.uniform(0, 0.8))
        else:
            self._settle()
        if hazards.changing_source and random.random() < 0.6:
            self._change_source(run)
        if hazards.changing_templates and random.random() < 0.4:
            self.templates = f"edit-{len(self.attempts)}"
            self.note(f"templates are now {self.templates}", "templates changed")
        if random.random() < 0.15:
            random.choice(self.attempts).process.resume()

    def _change_source(self, run):
        name = self.random.choice(["a.jsonl", "b.jsonl", "c.jsonl", "e.jsonl.gz"])
        if name not in run.files:
            self._put(run, name, run.removed.get(name) or self._workload.lines(4), "file added")
            return
        others = any(lines for other, lines in run.files.items() if other != name)
        if others and self.random.random() < 0.35:
            run.removed[name] = run.files.pop(name)
            self.bucket.objects.delete(run.folder + name)
            self.note(run.folder + name, "file removed")
        elif (lines := self._workload.corrected(run.files[name])) or others:
            self._put(run, name, lines, "file replaced")

    def _put(self, run, name, lines, happening=None):
        run.files[name] = lines
        self.bucket.objects.delete(run.folder + name)
        self.bucket.objects.create(run.folder + name, file_bytes(name, lines))
        self.note(f"{run.folder}{name} = {lines}", happening)

    def _finish_runs(self):
        for run in self.runs:
            self.scheduler.sleep(4)  # until writes that are still on the wire have landed
            Attempt(self, run, calm=True)
            self._settle()

    def _settle(self):
        while any(attempt.process.threads and not attempt.process.paused for attempt in self.attempts):
            self.scheduler.sleep(0.25)


class _NoThreads:
    """In place of the pool behind `read_ahead`."""

    def __init__(self, *arguments, **options):
        pass

    def submit(self, function, *arguments):
        future = Future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def shutdown(self, **options):
        pass
