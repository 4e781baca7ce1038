"""Threads, processes and time, all played on one real thread in an order that only the seed decides."""

import heapq
import itertools
from collections import deque
from datetime import UTC, datetime, timedelta

from greenlet import getcurrent, greenlet

_START = datetime(2026, 7, 1, tzinfo=UTC)
_LONGEST_HISTORY_SECONDS = 3600


class Crash(BaseException):
    """Unwinds a thread of a process that has been killed. No handler of the product's may catch it."""


class Scheduler:
    """Also the injected clock. A thread runs until it sleeps, and the earliest sleeper goes next."""

    def __init__(self):
        self._seconds = 0.0
        self._alarms = []
        self._ties = itertools.count()
        self._loop = getcurrent()

    def now(self):
        return _START + timedelta(seconds=self._seconds)

    def monotonic(self):
        return self._seconds

    def sleep(self, seconds):
        self.wait([], seconds)

    def spawn(self, function, delay=0.0):
        self._set_alarm([greenlet(function, self._loop)], delay)

    def wait(self, waiters, timeout=None):
        """Until `wake(waiters)`, or the timeout."""
        ticket = [getcurrent()]  # emptied by whichever comes first
        waiters.append(ticket)
        if timeout is not None:
            self._set_alarm(ticket, timeout)
        self._loop.switch()

    def wake(self, waiters):
        while waiters:
            self._set_alarm(waiters.pop(), 0.0)

    def run(self, main):
        """Raises what any thread raises."""
        thread = greenlet(main, self._loop)
        self._set_alarm([thread], 0.0)
        while self._alarms:
            moment, _, ticket = heapq.heappop(self._alarms)
            if ticket:
                assert moment < _LONGEST_HISTORY_SECONDS, "an attempt never ends"
                self._seconds = moment
                ticket.pop().switch()
        assert thread.dead, "every thread is waiting for another"

    def _set_alarm(self, ticket, delay):
        heapq.heappush(self._alarms, (self._seconds + delay, next(self._ties), ticket))


class Process:
    """One attempt's threads, which are killed or paused together."""

    def __init__(self, scheduler):
        self.scheduler = scheduler
        self.dead = self.paused = False
        self.threads = 0
        self._held = []

    def spawn(self, function):
        def thread():
            try:
                self.carry_on()
                function()
            except Crash:
                pass
            finally:
                self.threads -= 1

        self.threads += 1
        self.scheduler.spawn(thread)

    def carry_on(self):
        """Every thread comes through here on waking."""
        while self.paused:
            self.scheduler.wait(self._held)
        if self.dead:
            raise Crash

    def resume(self):
        self.paused = False
        self.scheduler.wake(self._held)


class SimulatedTasks:
    """The product's `Tasks`, on simulated threads."""

    def __init__(self, process):
        self._process = process
        self._finished = deque()
        self._polling = []
        self._closed = False

    def submit(self, work, items, done):
        unfinished = len(items)

        def run(item):
            nonlocal unfinished
            if self._closed:
                return
            try:
                work(item)
            except Exception as error:
                self._report(error)
                return
            unfinished -= 1
            if not unfinished:
                self._report(done)

        for item in items:
            self._process.spawn(lambda item=item: run(item))
        if not items:
            self._report(done)

    def submit_read(self, work, item, done):
        self.submit(work, [item], done)

    def poll(self, timeout):
        if not self._finished:
            self._process.scheduler.wait(self._polling, timeout)
        self._process.carry_on()
        if self._finished:
            finished = self._finished.popleft()
            if isinstance(finished, Exception):
                raise finished
            finished()

    def close(self):
        self._closed = True

    def _report(self, finished):
        self._finished.append(finished)
        self._process.scheduler.wake(self._polling)
