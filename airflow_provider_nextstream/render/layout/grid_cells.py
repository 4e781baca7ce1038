"""Which cells of a grid each item takes."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from airflow_provider_nextstream.render.layout.box import Box
from airflow_provider_nextstream.render.style.computed import GridLine, Style


class Cell(NamedTuple):
    item: Box
    rows: range
    columns: range


class _Wish(NamedTuple):
    """Along one axis: the first track, if the item names one, and how many it spans."""

    start: int | None
    span: int


def columns_needed(grid: Style, items: Sequence[Box]) -> int:
    """Areas, and items that name a column, can ask for more than grid-template-columns gives."""
    named = max(map(len, grid.grid_template_areas), default=0)
    wishes = [_wishes(grid, style, 1)[1] for style in {item.style for item in items}]
    return max([named, *(start + span for start, span in wishes if start is not None)])


def fill_cells(grid: Style, items: Sequence[Box], width: int) -> list[Cell]:
    """Items that name their row go first. The others fill the gaps, row by row, and never go back."""
    wishes = {style: _wishes(grid, style, width) for style in {item.style for item in items}}
    taken: set[tuple[int, int]] = set()
    cells: dict[Box, Cell] = {}
    cursor = 0  # counts cells, row by row
    for item in sorted(items, key=lambda item: wishes[item.style][0].start is None):
        down, across = wishes[item.style]
        span = min(across.span, width)
        starts = range(width - span + 1) if across.start is None else [min(across.start, width - span)]
        row = cursor // width if down.start is None else down.start
        while True:
            rows = range(row, row + down.span)
            ahead = [start for start in starts if down.start is not None or row * width + start >= cursor]
            start = next((x for x in ahead if taken.isdisjoint(product(rows, range(x, x + span)))), None)
            if start is not None:
                break
            if down.start is not None and across.start is not None:
                start = starts[0]
                item.need_extra().cramped = True  # it lies on another item, as it asked to
                break
            row += 1
        cell = cells[item] = Cell(item, rows, range(start, start + span))
        taken.update(product(rows, cell.columns))
        if down.start is None:
            cursor = row * width + cell.columns.stop
    return [cells[item] for item in items]


def _wishes(grid: Style, item: Style, width: int) -> tuple[_Wish, _Wish]:
    areas = grid.grid_template_areas
    height = max(len(areas), len(grid.grid_template_rows))
    return (
        _wish(item.grid_row_start, item.grid_row_end, areas, height),
        _wish(item.grid_column_start, item.grid_column_end, list(zip(*areas, strict=True)), width),
    )


def _wish(first: GridLine, last: GridLine, names: Sequence[Sequence[str]], count: int) -> _Wish:
    """`names` holds the areas in each track, and a negative line counts back from `count` tracks."""

    def line(given: GridLine, *, is_end: bool) -> int | None:
        if isinstance(given, str):
            tracks = [index for index, found in enumerate(names) if given in found]
            return None if not tracks else tracks[-1] + 1 if is_end else tracks[0]
        if given is None or given[0]:
            return None
        return given[1] - 1 if given[1] > 0 else count + 1 + given[1]

    start = line(first, is_end=False)
    stop = line(first if last is None and isinstance(first, str) else last, is_end=True)
    span = next((abs(end[1]) for end in (first, last) if isinstance(end, tuple) and end[0]), 1)
    if start is not None and stop is not None:
        start, span = min(start, stop), max(abs(stop - start), 1)
    elif stop is not None:
        start = stop - span
    return _Wish(None if start is None else max(start, 0), span)
