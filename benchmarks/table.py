"""The one table that every benchmark reports into."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One piece of work, measured for NextStream and for its peers in the same run."""

    work: str
    ours: float
    peers: dict[str, float]
    unit: str
    target: str  # in words; empty for a figure that is only reported
    met: bool | None  # None where there is no target


def print_table(rows: Iterable[Row]) -> None:
    """Print the rows as a Markdown table, aligned so that it also reads well in a terminal."""
    header = ("Work", "Unit", "NextStream", "Peers", "Target", "Met")
    body = [_cells(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    for cells in (header, tuple("-" * width for width in widths), *body):
        print("| " + " | ".join(map(str.ljust, cells, widths)) + " |")


def _cells(row: Row) -> tuple[str, ...]:
    peers = ", ".join(f"{name} {_figure(value)}" for name, value in sorted(row.peers.items(), key=lambda peer: peer[1]))
    return row.work, row.unit, _figure(row.ours), peers, row.target, {True: "yes", False: "NO", None: ""}[row.met]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
