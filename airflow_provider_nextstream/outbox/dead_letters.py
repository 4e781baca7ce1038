"""A run's dead letters as people read them: over its shards, by cause, or as a table."""

import re
from collections import defaultdict
from collections.abc import Iterable

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.errors import REMEDIES
from airflow_provider_nextstream.model.records import DeadLetterRecord
from airflow_provider_nextstream.outbox.spreadsheet import to_csv
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.status import RunStatus, load_statuses
from airflow_provider_nextstream.stores.protocol import ObjectStore

_EXAMPLES = 5
# What differs between documents that fail for one reason. A template's line, which follows a colon, is kept.
_PARTICULARS = re.compile(r"U\+[0-9A-F]{4,6}|(?<![\w:])\d+")
_COLUMNS = ("run_id", "source_offset", "job_id", "source_file", "source_line", "target", "attempts")


class Cause(Record, frozen=True):
    code: str
    message: str  # of the first record
    remedy: str
    count: int
    records: list[DeadLetterRecord]

    @property
    def examples(self) -> list[DeadLetterRecord]:
        return self.records[:_EXAMPLES]


def dead_letters_of(
    state: ObjectStore, run: str | RunStatus, *, include_resolved: bool = False
) -> list[DeadLetterRecord]:
    status = load_statuses(state, run)[0] if isinstance(run, str) else run
    return [record for it in status.current for record in DeadLetters(state, it).all(include_resolved=include_resolved)]


def group_by_cause(records: Iterable[DeadLetterRecord]) -> list[Cause]:
    """The largest group first."""
    groups: defaultdict[tuple[str, str], list[DeadLetterRecord]] = defaultdict(list)
    for record in records:
        groups[record.last_error_code, _PARTICULARS.sub("", record.last_error_message)].append(record)
    causes = [
        Cause(code, group[0].last_error_message, REMEDIES.get(code, ""), len(group), group)
        for (code, _), group in groups.items()
    ]
    return sorted(causes, key=lambda cause: -cause.count)


def dead_letters_csv(records: Iterable[DeadLetterRecord]) -> bytes:
    return to_csv((*_COLUMNS, "failed_at", "code", "message", "state", "reason"), map(_row, records))


def _row(record: DeadLetterRecord) -> tuple[object, ...]:
    state = (record.resolution.kind, record.resolution.reason) if record.resolution else ("open", "")
    failure = (record.failed_at.isoformat(timespec="seconds"), record.last_error_code, record.last_error_message)
    return (*(getattr(record, name) for name in _COLUMNS), *failure, *state)
