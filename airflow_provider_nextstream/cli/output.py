"""Writing for people and for scripts. Results go to standard output, and all else to standard error."""

import re
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum

# In users' text these could drive the terminal or reorder the line.
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Exit(IntEnum):
    OK = 0
    FAULTS = 1
    WRONG_USAGE = 2
    INTERRUPTED = 3


def plain(text: object) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def print_lines(lines: Iterable[object]) -> None:
    for line in lines:
        print(plain(line))
    sys.stdout.flush()


def print_json(*values: object) -> None:
    """One line for each value."""
    from airflow_provider_nextstream.model.codec import to_json

    sys.stdout.buffer.write(b"".join(to_json(value) + b"\n" for value in values))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    cells = list(rows)
    for column, title in enumerate(header):
        numeric = bool(cells) and isinstance(cells[0][column], int)
        table.add_column(title, justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else plain(cell) for cell in row))
    # Away from a terminal, a row stays on one line.
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 10_000).print(table)
