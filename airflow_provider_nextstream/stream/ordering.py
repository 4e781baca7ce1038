"""Jobs that share an idempotency key or a target take their turns in source order."""

from airflow_provider_nextstream.model.records import JobStatus
from airflow_provider_nextstream.stream.job import Job

_Name = tuple[bool, str]


class Ordering:
    def __init__(self) -> None:
        self._last_unsettled: dict[_Name, Job] = {}
        self._last_tried: dict[_Name, int] = {}  # the sequence number, kept until it is saved
        self._saved = 0

    def enter(self, job: Job) -> bool:
        """Whether the job may start now. If not, `leave` hands it back later."""
        for name in _names(job):
            if earlier := self._last_unsettled.get(name):
                earlier.followers.append(job)
                job.waiting_for += 1
            self._last_unsettled[name] = job
        return not job.waiting_for

    def leave(self, job: Job) -> list[Job]:
        """The jobs that may start now that this one is settled."""
        for name in _names(job):
            if self._last_unsettled[name] is job:
                del self._last_unsettled[name]
            if job.status is not JobStatus.SKIPPED:
                self._last_tried[name] = job.sequence
        free = []
        for follower in job.followers:
            follower.waiting_for -= 1
            if not follower.waiting_for:
                free.append(follower)
        return free

    def may_write(self, job: Job) -> bool:
        """A write that relies on an earlier outcome waits until that outcome is saved.

        Otherwise a crash could leave a replaced object that no event told of. Or a replay could publish a line that
        failed the first time, after its duplicate had been published in its place.
        """
        key, target = _names(job)
        return key not in self._last_tried and not (job.overwrite and target in self._last_tried)

    def note_saved(self, jobs: int) -> None:
        """The first `jobs` jobs are in the checkpoint."""
        if jobs > self._saved:
            self._saved = jobs
            self._last_tried = {name: sequence for name, sequence in self._last_tried.items() if sequence >= jobs}


def _names(job: Job) -> tuple[_Name, _Name]:
    return (False, job.key), (True, job.output or "")
