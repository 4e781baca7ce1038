"""What an attempt does between taking a run over and reading on."""

import threading
from collections.abc import Iterator
from typing import Any

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.records import LedgerPlace
from airflow_provider_nextstream.model.source import SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.protocol import Source
from airflow_provider_nextstream.state.dead_letters import DeadLetters, missing_files
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.marks import Marks, marks_of
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stream.config import StreamProcessorConfig
from airflow_provider_nextstream.stream.open_letters import OpenLetters
from airflow_provider_nextstream.stream.recorder import Recorder
from airflow_provider_nextstream.stream.tasks import Tasks


def write_owed_marks(store: ObjectStore, checkpoint: RunCheckpoint, tasks: Tasks) -> None:
    """Those of checkpointed commits, which the last attempt did not live to write. Duplicates are told by them."""
    for segment in Ledger(store, checkpoint).segments(checkpoint.marks_through, depth=1):
        marks = Marks(store, checkpoint.writer_of(segment.number).dedupe_scope)
        written = threading.Event()
        tasks.submit(marks.write, marks_of(segment.rows, LedgerPlace(checkpoint.run, segment.number)), written.set)
        while not written.is_set():
            tasks.poll(1.0)


def pin_source(
    source: Source, previous: SourcePlan, journal: RunJournal, recorder: Recorder, config: StreamProcessorConfig
) -> tuple[SourcePlan, dict[str, Any]]:
    """The plan from here on, and the changes to the checkpoint that make it count."""
    checkpoint = journal.checkpoint
    edition = digest_of(config.templates_digest, config.watermark, config.overwrite, source.mapping)
    overwrites = config.overwrite or checkpoint.has_overwrites
    reissue = overwrites and checkpoint.committed_offset > 0 and edition != checkpoint.edition
    pinning = source.pin(previous, missing=missing_files(recorder.letters), reissue=reissue)
    changes: dict[str, Any] = {"edition": edition, "source_digest": pinning.digest}
    if pinning.plan != previous:
        journal.write_plan(pinning.plan)
        changes["plan_epoch"] = journal.epoch
    for record in recorder.letters:
        if record.source_file in pinning.superseded:
            recorder.resolve(record, "superseded", "Its source file is being read afresh.")
    return pinning.plan, changes


def keeping_rank(entries: Iterator[SourceEntry], plan: SourcePlan) -> Iterator[SourceEntry]:
    """A line that is read again is no later for that: it neither overwrites later lines nor closes their letters."""
    ranks = plan.ranks()
    for entry in entries:
        if ranks and not (entry.reissue and entry.error):
            entry.first_part = ranks[entry.position.part]
        yield entry


def lines_to_redrive(earlier: DeadLetters, letters: OpenLetters) -> Iterator[SourceEntry]:
    """Earlier attempts' dead letters that are still open. Each keeps its position, and so its rank among overwrites."""
    if not any(letters):
        return
    for letter in earlier.with_lines():
        record = letter.record
        if letter.line is not None and record.source_offset in letters:
            position = SourcePosition(*record.source_position)
            yield SourceEntry(letter.line, position, record.source_file, record.source_line, redrive=True)
