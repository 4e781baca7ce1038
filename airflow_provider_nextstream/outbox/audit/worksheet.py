"""A reconciliation's working data, in a temporary database on disk, so that memory stays flat on millions of rows."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Self

from airflow_provider_nextstream.model.errors import StoreError
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent
from airflow_provider_nextstream.outbox.report import Finding, Kind
from airflow_provider_nextstream.stores.protocol import ObjectInfo

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -16000;
CREATE TABLE receipts (target, run, source_offset, job_id, committed, moment, etag, size, sha256, publication_id);
CREATE TABLE objects (target PRIMARY KEY, size, etag) WITHOUT ROWID;
CREATE TABLE doubts (target PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE findings (gravity, run_id, source_offset, target, finding);
CREATE TABLE ledger_rows (target PRIMARY KEY, row);
CREATE INDEX findings_by_target ON findings (target);
"""
_RECEIPT = "target, run, source_offset, job_id, committed, moment, receipts.etag, receipts.size, sha256, publication_id"
_GRAVITY = {kind: number for number, kind in enumerate(Kind)}


class Receipt(NamedTuple):
    """What one ledger row says of one object."""

    target: str
    run: str  # the label of the run or shard
    source_offset: int
    job_id: str
    committed: bool  # or else a skipped row's word of an earlier commit
    moment: float
    etag: str
    size: int
    sha256: str
    publication_id: str


class Case(NamedTuple):
    """All that is known of one target."""

    target: str
    listed: tuple[str, int] | None  # the object's ETag and size
    receipts: list[Receipt]  # in ledger order within a run


def receipts_in(rows: Iterable[JobTerminalEvent]) -> Iterator[Receipt]:
    for row in rows:
        if it := row.receipt:
            source = (row.run_id, row.source_offset, row.job_id, row.status is JobStatus.COMMITTED)
            moment = it.committed_at.timestamp()
            yield Receipt(it.target, *source, moment, it.etag, it.bytes_written, it.sha256, it.publication_id)


class Worksheet:
    """Use it from one thread."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a file that no other process can open, and that goes when this one does
        self._db.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.OperationalError):
            raise StoreError(f"Reconcile's temporary file failed: {error}. Give TMPDIR more room.") from error

    def add_receipts(self, receipts: Iterable[Receipt]) -> None:
        self._db.executemany("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", receipts)

    def index_receipts(self) -> None:
        self._db.execute("CREATE INDEX receipts_by_target ON receipts (target)")

    def add_objects(self, folder: str, listed: Iterable[tuple[ObjectInfo, bool]]) -> None:
        """Those that a receipt speaks of. Any other that is paired with True is kept too, as a doubt."""
        self._db.executemany(
            "INSERT OR IGNORE INTO objects SELECT ?1, ?2, ?3 "
            "WHERE ?4 OR EXISTS (SELECT 1 FROM receipts WHERE target = ?1)",
            ((folder + info.key, info.size, info.version, suspect) for info, suspect in listed),
        )

    def doubt(self, target: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO doubts VALUES (?)", (target,))

    def doubt_strays(self) -> None:
        """The objects that no receipt speaks of."""
        self._db.execute("INSERT INTO doubts SELECT target FROM objects EXCEPT SELECT target FROM receipts")

    def has_doubts(self) -> bool:
        return self._db.execute("SELECT 1 FROM doubts").fetchone() is not None

    def earliest_doubted_receipt(self) -> float | None:
        [moment] = self._db.execute("SELECT min(moment) FROM doubts CROSS JOIN receipts USING (target)").fetchone()
        return None if moment is None else float(moment)

    def add_receipts_about_doubts(self, receipts: Iterable[Receipt]) -> None:
        self._db.executemany(
            "INSERT INTO receipts SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM doubts WHERE target = ?1",
            receipts,
        )

    def expected(self) -> Iterator[Case]:
        return self._cases("receipts")

    def doubts(self) -> Iterator[Case]:
        return self._cases("doubts LEFT JOIN receipts USING (target)")

    def add_finding(self, finding: Finding) -> None:
        values = (_GRAVITY[finding.kind], finding.run_id, finding.source_offset, finding.target, finding.to_json())
        self._db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?)", values)

    def findings(self) -> Iterator[Finding]:
        rows = self._db.execute("SELECT finding FROM findings ORDER BY gravity, run_id, source_offset, target")
        return (Finding.from_json(finding) for (finding,) in rows)

    def finding_about(self, target: str, *kinds: Kind) -> Finding | None:
        rows = self._db.execute("SELECT finding FROM findings WHERE target = ?", (target,))
        return next((it for (finding,) in rows.fetchall() if (it := Finding.from_json(finding)).kind in kinds), None)

    def revise(self, old: Finding, new: Finding) -> None:
        self._db.execute("DELETE FROM findings WHERE target = ? AND gravity = ?", (old.target, _GRAVITY[old.kind]))
        self.add_finding(new)

    def keep_rows_of_findings(self, rows: Iterable[JobTerminalEvent]) -> None:
        """Those that describe missing documents which may be restored."""
        for row in rows:
            finding = row.receipt and self.finding_about(row.receipt.target, Kind.MISSING)
            if not finding or finding.not_repaired:
                continue
            if (finding.run_id, finding.source_offset) == (row.run_id, row.source_offset):
                self._db.execute("INSERT INTO ledger_rows VALUES (?, ?)", (finding.target, row.to_json()))

    def row_of(self, finding: Finding) -> JobTerminalEvent | None:
        found = self._db.execute("SELECT row FROM ledger_rows WHERE target = ?", (finding.target,)).fetchone()
        return JobTerminalEvent.from_json(found[0]) if found else None

    def _cases(self, tables: str) -> Iterator[Case]:
        rows = self._db.execute(
            f"SELECT {_RECEIPT}, objects.size, objects.etag "
            f"FROM {tables} LEFT JOIN objects USING (target) ORDER BY target, receipts.rowid"
        )
        for target, group in groupby(rows, itemgetter(0)):
            joined = list(group)
            size, etag = joined[0][-2:]
            receipts = [Receipt._make(row[:-2]) for row in joined if row[1] is not None]
            yield Case(target, None if etag is None else (etag, size), receipts)
