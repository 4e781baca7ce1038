"""Relaying and reconciling, on local folders so that only NextStream's own work is timed."""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.model.records import CommitReceipt, JobStatus, JobTerminalEvent, event_id
from airflow_provider_nextstream.model.run_ref import RunRef
from airflow_provider_nextstream.outbox.batches import batches
from airflow_provider_nextstream.outbox.consumers import Consumer
from airflow_provider_nextstream.outbox.reconcile import reconcile
from airflow_provider_nextstream.outbox.relay import Relay
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.stores.local import LocalStore
from airflow_provider_nextstream.stores.memory import MemoryStore
from airflow_provider_nextstream.stores.protocol import ObjectInfo
from benchmarks.table import Row, print_table

EVENTS = 100_000
DOCUMENTS = 20_000
IDLE_RUNS = 2_000
TARGET_PER_SECOND = 20_000
SEGMENT_ROWS = 100  # as a run writes them by default


def rows(seed: int) -> list[Row]:
    """The ledgers are made directly, since rendering is not what is measured."""
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        return [_relaying(Path(folder), chance), _reconciling(Path(folder), chance), _idling()]


def _relaying(folder: Path, chance: random.Random) -> Row:
    def imagined(offset: int) -> JobTerminalEvent:
        digest = chance.randbytes(32).hex()
        info = ObjectInfo(f"{offset}.pdf", chance.randrange(10_000, 40_000), chance.randbytes(16).hex())
        return _row(offset, _receipt(f"s3://sample/invoices/{info.key}", info, digest))

    state, offsets = LocalStore(folder / "relayed"), list[int]()
    _record(state, map(imagined, range(1, EVENTS + 1)))
    relay = Relay(state, "mailer", CallableSink(lambda event: offsets.append(event.source_offset)))
    rate = EVENTS / _cpu_seconds(lambda: not relay.deliver().faults and offsets == list(range(1, EVENTS + 1)))
    target = f"{TARGET_PER_SECOND:,} or more"
    return Row(f"Relay {EVENTS:,} events to a callable", rate, {}, "events/CPU s", target, rate >= TARGET_PER_SECOND)


def _reconciling(folder: Path, chance: random.Random) -> Row:
    def published(offset: int) -> JobTerminalEvent:
        key, data = f"{chance.getrandbits(64):x}.pdf", chance.randbytes(64)
        (folder / "target" / key).write_bytes(data)
        info = target.stat(key)
        assert info is not None
        return _row(offset, _receipt(f"{target.location}{key}", info, sha256(data).hexdigest()))

    (folder / "target").mkdir()
    state, target = LocalStore(folder / "reconciled"), LocalStore(folder / "target")
    _record(state, map(published, range(1, DOCUMENTS + 1)))
    rate = DOCUMENTS / _cpu_seconds(lambda: reconcile(state, "run").totals.intact == DOCUMENTS)
    return Row(f"Reconcile {DOCUMENTS:,} documents", rate, {}, "documents/CPU s", "", None)


def _idling() -> Row:
    state = MemoryStore()
    for number in range(IDLE_RUNS):
        RunJournal(state, RunRef(f"run-{number}")).save([_row(1, None, f"run-{number}")])
    Relay(state, "mailer", CallableSink(lambda event: None)).deliver()
    seconds = _cpu_seconds(lambda: Consumer(state, "mailer").lag().events == 0)
    return Row(f"An idle poke after {IDLE_RUNS:,} runs, in memory", 1000 * seconds, {}, "CPU ms", "", None)


def _record(state: LocalStore, events: Iterable[JobTerminalEvent]) -> None:
    journal = RunJournal(state, RunRef("run"))
    for segment in batches(events, SEGMENT_ROWS):
        journal.save(segment)
    journal.save(state=RunState.FINISHED)


def _receipt(target: str, info: ObjectInfo, digest: str) -> CommitReceipt:
    return CommitReceipt(
        job_id=info.key,
        target=target,
        sha256=digest,
        bytes_written=info.size,
        idempotent_reuse=False,
        committed_at=datetime.now(UTC),
        etag=info.version,
        publication_id=digest[:32],
        templates=digest[32:],
    )


def _row(offset: int, receipt: CommitReceipt | None, run_id: str = "run") -> JobTerminalEvent:
    fingerprint = sha256(str(offset).encode()).hexdigest()
    return JobTerminalEvent(
        event_id=event_id(run_id, offset, f"auto-{fingerprint}", JobStatus.COMMITTED),
        run_id=run_id,
        source_offset=offset,
        job_id=f"inv-{offset}",
        idempotency_key=f"auto-{fingerprint}",
        status=JobStatus.COMMITTED,
        receipt=receipt,
        publication_id=receipt.publication_id if receipt else None,
        occurred_at=datetime.now(UTC),
        metadata={"tenant_id": "sample", "email": f"customer-{offset}@example.com"},
        source_file="invoices.jsonl",
        source_line=offset,
        target=receipt.target if receipt else None,
        fingerprint=fingerprint,
    )


def _cpu_seconds(work_is_right: Callable[[], bool]) -> float:
    began = time.process_time()
    if not work_is_right():
        raise AssertionError("The work that was timed gave a wrong result.")
    return time.process_time() - began


if __name__ == "__main__":
    print_table(rows(int(sys.argv[1]) if len(sys.argv) > 1 else random.randrange(2**32)))
