"""The dead letters that are still open, indexed by what can close them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from airflow_provider_nextstream.model.errors import ErrorCode
from airflow_provider_nextstream.model.records import DeadLetterRecord, JobStatus
from airflow_provider_nextstream.stream.job import Job


class OpenLetters:
    def __init__(self, records: Iterable[DeadLetterRecord]) -> None:
        self._by_line: dict[tuple[str | None, int | None], DeadLetterRecord] = {}
        self._by_target: defaultdict[str, dict[int, DeadLetterRecord]] = defaultdict(dict)
        self._by_offset: dict[int, DeadLetterRecord] = {}
        for record in records:
            self.add(record)

    def __iter__(self) -> Iterator[DeadLetterRecord]:
        return iter(list(self._by_offset.values()))

    def __contains__(self, offset: int) -> bool:
        return offset in self._by_offset

    def add(self, record: DeadLetterRecord) -> None:
        self._by_offset[record.source_offset] = record
        self._by_line[record.source_file, record.source_line] = record
        if record.target:
            self._by_target[record.target][record.source_offset] = record

    def remove(self, record: DeadLetterRecord) -> None:
        del self._by_offset[record.source_offset]
        self._by_line.pop((record.source_file, record.source_line), None)
        if record.target:
            del self._by_target[record.target][record.source_offset]

    def about_line_of(self, job: Job) -> DeadLetterRecord | None:
        return self._by_line.get((job.entry.file, job.entry.line))

    def superseded_by(self, job: Job) -> list[DeadLetterRecord]:
        """Those of earlier lines whose target this job has now filled.

        A conflict stays open unless the job overwrites: it may merely have found the object that caused it.
        """
        if not job.receipt or job.receipt.target != job.target or job.target not in self._by_target:
            return []
        # An overwrite is skipped only when the target already holds its document, and it still has the last word.
        if job.status is JobStatus.SKIPPED and not job.overwrite:
            return []
        return [
            record
            for record in self._by_target[job.target].values()
            if record.source_position < job.position
            and (job.overwrite or record.last_error_code != ErrorCode.COMMIT_CONFLICT)
        ]
