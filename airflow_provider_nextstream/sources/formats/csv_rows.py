"""CSV and TSV. Every cell stays text, so leading zeros, long ids and decimals come through as written."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import IO

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.patterns import column_name
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.source import SourcePosition
from airflow_provider_nextstream.sources.formats.csv_header import Header, cells_of, find_header, wrong_encoding
from airflow_provider_nextstream.sources.formats.record import FileRecord, unreadable

_SAMPLE_LINES = 50
# A row's cells, joined: the word that a spreadsheet puts below a table, and otherwise no letter.
_TOTALS = re.compile(
    r"\W*(?:grand |sub-? ?)?(?:totals?|totaal|totale|sum|summe|gesamt|gesamtsumme|gesamtergebnis|ergebnis)[\W\d]*",
    re.IGNORECASE,
)


def read_csv(stream: IO[bytes], key: str, start: SourcePosition, settings: RowSettings) -> Iterator[FileRecord]:
    # The module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CSV_ROW_LENGTH))
    # Bytes that do not decode spoil their own row, and no other.
    with io.TextIOWrapper(stream, settings.encoding or "utf-8-sig", "surrogateescape", newline="") as text:
        try:
            sample = _sample(text)
            if not "".join(sample).strip():
                return
            header = find_header(key, sample, settings)
            for line in header.rows_above:
                if line > start.record:
                    error = unreadable("This row stands above the header. Move it below, or remove it.")
                    yield FileRecord(b"", line, line, error=error)
            yield from _rows(_Lines(text, max(header.last_line, start.record)), header, settings)
        except UnicodeError:
            raise wrong_encoding("The file", settings) from None


def _sample(text: IO[str]) -> list[str]:
    text.seek(0)
    return list(islice(io.StringIO(text.read(limits.MIB // 4), newline=""), _SAMPLE_LINES))


class _Lines:
    """Feeds the csv module, which would gather a row of any length."""

    def __init__(self, text: IO[str], passed: int) -> None:
        self._text = text
        self.number = passed
        self.row_length = 0
        text.seek(0)
        deque(islice(iter(self._read, ""), passed), maxlen=0)

    def __iter__(self) -> Iterator[str]:
        for line in iter(self._read, ""):
            self.number += 1
            self.row_length += len(line)
            if self.row_length > limits.MAX_CSV_ROW_LENGTH:
                raise DocumentError(
                    ErrorCode.LIMIT_EXCEEDED,
                    f"A row has more than {limits.MAX_CSV_ROW_LENGTH:,} characters, or a quote that is never closed. "
                    "The file is not read from here on.",
                )
            yield line.removeprefix("\ufeff")

    def _read(self) -> str:
        return self._text.readline(limits.MAX_CSV_ROW_LENGTH + 1)


def _rows(lines: _Lines, header: Header, settings: RowSettings) -> Iterator[FileRecord]:
    reader = cells_of(lines, header.delimiter, settings, strict=True)
    names = header.names
    last_named = max((index for index, name in enumerate(names) if name), default=0)
    last_heading = header.headings[last_named].strip()
    while True:
        first, lines.row_length = lines.number + 1, 0
        try:
            cells = list(map(str.strip, next(reader)))
        except StopIteration:
            return
        except csv.Error:
            yield FileRecord(b"", first, lines.number, error=_bad_quotes(first, lines.number))
            continue
        if not any(cells):
            continue
        if not last_named < len(cells) <= len(names) or any(cells[last_named + 1 :]):
            yield _misaligned(cells, names[: last_named + 1], first, lines.number)
        # Files that were joined end to end repeat their header.
        elif cells[last_named] != last_heading or list(map(column_name, cells)) != names[: len(cells)]:
            row = dict(zip(names, cells, strict=False))
            row.pop("", None)
            try:
                record = FileRecord(to_json(row), first, lines.number)
            except UnicodeEncodeError:
                record = FileRecord(_decoded_part(row), first, lines.number, error=wrong_encoding("The row", settings))
            if "" in row.values() and _TOTALS.fullmatch(" ".join(cells)):
                record.error = unreadable("This looks like a row of totals. Remove it, or else fill its empty cells.")
            yield record


def _misaligned(cells: list[str], names: list[str], first: int, last: int) -> FileRecord:
    if len(cells) > len(names):
        cause = "A value that holds the delimiter needs quotes."
    else:
        cause = "It may be cut short, or hold a line break without quotes."
    error = unreadable(f"The row has {len(cells)} cells where the header has {len(names)}. {cause}")
    # A lone cell may have been cut in two, and twice as many cells may be two rows.
    first_cell_holds = 1 < len(cells) < 2 * len(names) - 1
    data = _decoded_part({names[0]: cells[0]}) if first_cell_holds else b""
    return FileRecord(data, first, last, error=error, misaligned=True)


def _decoded_part(row: dict[str, str]) -> bytes:
    return to_json({name: cell for name, cell in row.items() if cell.isprintable()})


def _bad_quotes(first: int, last: int) -> DocumentError:
    extent = f" Lines {first} to {last} are not read." if last > first else ""
    return unreadable(
        f"A quoted value does not end where it should.{extent} Write a quote inside a value twice; "
        "or, if the file puts a backslash before it, set escape (--escape) to a backslash."
    )
