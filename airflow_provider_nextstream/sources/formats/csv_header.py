"""Finding a CSV file's header and delimiter.

The settings name at least one column, so the header is the row that has those names, and neither is guessed.
"""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from airflow_provider_nextstream.model.errors import DocumentError, SetupError
from airflow_provider_nextstream.model.patterns import column_name, suggest_column
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.sources.formats.record import refuse_repeated_names, unreadable

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t|"


class Header(NamedTuple):
    delimiter: str
    names: list[str]  # one for each cell of a row; empty for a column with no heading
    headings: list[str]  # as written
    last_line: int
    rows_above: list[int] = []  # lines above it that look like data rather than a title


def cells_of(lines: Iterable[str], delimiter: str, settings: RowSettings, *, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, escapechar=settings.escape, skipinitialspace=True, strict=strict)


def find_header(key: str, sample: Sequence[str], settings: RowSettings) -> Header:
    """`sample` is the file's first lines."""
    if "\0" in "".join(sample)[:8]:
        raise wrong_encoding("The file", settings)
    tables = {mark: list(_rows(sample, mark, settings)) for mark in settings.delimiter or _DELIMITERS}
    if settings.columns is not None:
        header = _given_header(tables, settings.columns.split(","))
    else:
        header = _written_header(key, tables, settings)
    refuse_repeated_names(header.names)
    # Some programs end every row, but not the header, with a delimiter.
    below = [cells for line, cells in tables[header.delimiter] if line > header.last_line]
    if len(below) > 1 and all(cells[len(header.names) :] == [""] for cells in below):
        return header._replace(names=[*header.names, ""])
    return header


def wrong_encoding(what: str, settings: RowSettings) -> DocumentError:
    return unreadable(
        f"{what} is not {settings.encoding or 'UTF-8'} text. Save the file as UTF-8, "
        "or set encoding (--encoding) to the one it has, such as cp1252 or utf-16."
    )


_Table = list[tuple[int, list[str]]]


def _rows(sample: Sequence[str], delimiter: str, settings: RowSettings) -> Iterator[tuple[int, list[str]]]:
    reader = cells_of(sample, delimiter, settings)
    with suppress(csv.Error):
        yield from ((reader.line_num, cells) for cells in reader if _filled(cells))


def _given_header(tables: dict[str, _Table], headings: list[str]) -> Header:
    delimiter = max(tables, key=lambda mark: sum(len(cells) == len(headings) for _, cells in tables[mark]))
    return Header(delimiter, [column_name(heading) for heading in headings], headings, 0)


def _written_header(key: str, tables: dict[str, _Table], settings: RowSettings) -> Header:
    wanted = {column_name(column.name) for column in settings.named_columns()}
    candidates = [
        Header(delimiter, [column_name(cell) for cell in cells], cells, line)
        for delimiter, table in tables.items()
        for line, cells in table
    ]
    # A title may hold a column's name too, but it has fewer cells.
    nothing = Header(",", [], [], 0)
    header = max(candidates, key=lambda it: (len(wanted.intersection(it.names)), _filled(it.names)), default=nothing)
    missing = sorted(wanted.difference(header.names))
    if not _is_text("".join(header.headings)):
        raise wrong_encoding("The header", settings)
    if missing:
        raise SetupError(
            f"{key} has no header with the column '{missing[0]}'.{suggest_column(missing[0], header.names)} "
            "Correct the setting that names it, or the file. For a file with no header set columns (--columns), "
            "and for an unusual separator set delimiter (--delimiter)."
        )
    data_like = max(3, _filled(header.names) // 2 + 1)
    above = [(line, cells) for line, cells in tables[header.delimiter] if line < header.last_line]
    rows = [line for line, cells in above if len(cells) == len(header.names) and _filled(cells) >= data_like]
    return header._replace(rows_above=rows)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_text(decoded: str) -> bool:
    return not any("\udc80" <= character <= "\udcff" for character in decoded)
