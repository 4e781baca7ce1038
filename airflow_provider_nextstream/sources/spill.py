"""Gathering rows into groups on disk, so that memory does not grow with the source."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import StoreError

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA cache_size = -32768;
    CREATE TABLE row (label TEXT, file INTEGER, line INTEGER, data BLOB);
    CREATE TABLE fault (
        label TEXT PRIMARY KEY, file INTEGER, line INTEGER, code TEXT, message TEXT, misaligned INTEGER
    );
"""


class Fault(NamedTuple):
    """A group's first unreadable row."""

    label: str
    file: int
    line: int
    code: str
    message: str
    misaligned: bool


class Group(NamedTuple):
    label: str
    number: int  # of its first row among all rows, from 1
    file: int  # and where that row stands
    line: int
    rows: list[bytes]
    too_large: bool  # if so, `rows` is only its beginning


class Spill:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.row_count = 0

    def fill(self, rows: Iterable[tuple[str, int, int, bytes]]) -> None:
        """Takes each row's label, file, line and data."""
        self.row_count = self._database.executemany("INSERT INTO row VALUES (?, ?, ?, ?)", rows).rowcount
        self._database.execute("CREATE INDEX by_label ON row (label)")

    def add_fault(self, fault: Fault) -> None:
        self._database.execute("INSERT OR IGNORE INTO fault VALUES (?, ?, ?, ?, ?, ?)", fault)

    def fault_in(self, label: str) -> Fault | None:
        found = self._database.execute("SELECT * FROM fault WHERE label = ?", (label,)).fetchone()
        return Fault(*found) if found else None

    def lone_misaligned_row(self) -> Fault | None:
        """One whose label no other row shares, so that nothing shows it to be a label at all."""
        query = "SELECT * FROM fault WHERE misaligned AND (SELECT count(*) FROM row WHERE row.label = fault.label) = 1"
        found = self._database.execute(query).fetchone()
        return Fault(*found) if found else None

    def groups(self, after: int) -> Iterator[Group]:
        """In the order of their first rows, and each with its rows in source order."""
        firsts = "SELECT label, min(rowid) AS first FROM row GROUP BY label HAVING first > ? ORDER BY first"
        members = "SELECT file, line, data FROM row WHERE label = ? ORDER BY rowid"
        for label, number in self._database.execute(firsts, (after,)):
            cursor = self._database.execute(members, (label,))
            file, line, first = next(cursor)
            rows, size = [first], len(first)
            for _, _, data in cursor:
                size += len(data)
                if size > limits.MAX_LINE_BYTES:
                    break
                rows.append(data)
            yield Group(label, number, file, line, rows, size > limits.MAX_LINE_BYTES)


@contextmanager
def temporary_spill() -> Iterator[Spill]:
    """SQLite unlinks a nameless database's file on opening it, so not even a kill leaves rows on the disk."""
    try:
        # The pipeline reads on from whichever thread is free, one at a time.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(_SCHEMA)
            yield Spill(database)
    except sqlite3.OperationalError as error:
        raise StoreError(f"Cannot group rows in a temporary file: {error}. Free space, or set TMPDIR.") from error
