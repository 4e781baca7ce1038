"""Writing the marks that a ledger is ahead of, outside a run."""

from contextlib import closing

from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stream.resuming import write_owed_marks
from airflow_provider_nextstream.stream.tasks import ThreadTasks


def settle_marks(state: ObjectStore, journal: RunJournal) -> None:
    checkpoint = journal.checkpoint
    if checkpoint.marks_through < checkpoint.last_segment:
        with closing(ThreadTasks()) as tasks:
            write_owed_marks(state, checkpoint, tasks)
        journal.save(marks_through=checkpoint.last_segment)
