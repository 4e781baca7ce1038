"""What follows from a table row's styles alone: where its cells fall, their insets, and its collapsed borders.

The rows of a long table have few distinct styles, and the next document has the same, so all this is cached.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import groupby
from typing import NamedTuple, TypeAlias

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_TABLE_COLUMNS
from airflow_provider_nextstream.render.style.computed import NO_BACKGROUND, NO_BORDER, Border, Edges, Style
from airflow_provider_nextstream.render.style.values import BLACK, Color, layered

_TOP, _RIGHT, _BOTTOM, _LEFT = range(4)
_NO_LINE = Border(0.0, "none", BLACK)
_STRENGTH = {
    name: rank for rank, name in enumerate(["inset", "groove", "outset", "ridge", "dotted", "dashed", "solid"])
}
_STRENGTH["double"] = len(_STRENGTH)
# A cell's percentage padding is needed before the table has a width.
_NOMINAL_WIDTH = 480.0

Rule: TypeAlias = tuple[int, int, Border]  # from one grid line to another


class Slot(NamedTuple):
    """The columns that a cell takes in one row."""

    start: int
    stop: int
    style: Style
    rows_left: int  # after this one


@dataclass(eq=False)
class Shape:
    group: Style
    row: Style
    cells: list[Slot]
    slots: list[Slot]  # with those that reach down from the rows above
    continuing: tuple[Slot, ...]  # as the next row sees them

    def at(self, column: int) -> Slot | None:
        return next((slot for slot in self.slots if slot.start <= column < slot.stop), None)


class CellPlan(NamedTuple):
    slot: Slot
    style: Style  # without what the row paints for it
    edges: Edges
    least_height: float


@dataclass(eq=False)
class RowPlan:
    cells: list[CellPlan]
    fills: list[tuple[int, int, Color]]
    above: list[Rule]
    below: list[Rule]
    uprights: list[tuple[int, Border]]
    least_height: float
    is_plain: bool  # no cell spans rows or sits on a shared baseline


class Frame(NamedTuple):
    """What a table contributes to each of its rows."""

    style: Style
    columns: int
    column_fills: tuple[Color | None, ...]


@lru_cache(maxsize=512)
def shape_of(group: Style, row: Style, styles: tuple[Style, ...], from_above: tuple[Slot, ...]) -> Shape:
    cells = []
    column = 0
    for style in styles:
        for slot in from_above:
            if slot.start <= column < slot.stop:
                column = slot.stop
        # A cell that would run into one from above stops short, where a browser would print one over the other.
        stop = min([column + style.colspan, *(slot.start for slot in from_above if slot.start > column)])
        cells.append(Slot(column, stop, style, style.rowspan - 1))
        column = stop
    if cells and cells[-1].start >= MAX_TABLE_COLUMNS:
        raise DocumentError(ErrorCode.LIMIT_EXCEEDED, f"A table has more than {MAX_TABLE_COLUMNS} columns.")
    slots = sorted([*cells, *from_above], key=lambda slot: slot.start)
    # A negative count, from rowspan="0", never runs out.
    continuing = tuple(slot._replace(rows_left=max(slot.rows_left - 1, -1)) for slot in slots if slot.rows_left)
    return Shape(group, row, cells, slots, continuing)


@lru_cache(maxsize=512)
def plan_row(
    frame: Frame, previous: Shape | None, shape: Shape, following: Shape | None, opens_group: bool, closes_group: bool
) -> RowPlan:
    collapses = frame.style.border_collapse == "collapse"
    above = below = [_NO_LINE] * frame.columns
    uprights: dict[int, Border] = {}
    if collapses:
        above = _boundary(frame, previous, shape, opens_group)
        below = _boundary(frame, shape, following, closes_group)
        uprights = _uprights(frame, shape)
    cells = []
    for slot in shape.cells:
        slot = slot._replace(stop=min(slot.stop, frame.columns))
        style = slot.style.but(**NO_BORDER) if collapses else slot.style
        if _row_paints(slot):
            style = style.but(**NO_BACKGROUND)
        elif slot.rows_left and (ground := reduce(layered, _grounds(frame, shape, slot))):
            # The backgrounds of its first row reach as far down as the cell does.
            style = style.but(background_color=layered(ground, style.background_color))
        edges = style.edges_in(_NOMINAL_WIDTH)
        if collapses:
            left, right = uprights[slot.start].width / 2, uprights[slot.stop].width / 2
            if frame.style.direction == "rtl":
                left, right = right, left
            lower = [slot.style.borders[_BOTTOM]] if slot.rows_left else below[slot.start : slot.stop]
            edges = edges._replace(
                top=edges.top + max(line.width for line in above[slot.start : slot.stop]) / 2,
                bottom=edges.bottom + max(line.width for line in lower) / 2,
                left=edges.left + left,
                right=edges.right + right,
            )
        height = style.height if isinstance(style.height, float) else 0.0
        if height and style.box_sizing == "content-box":
            height += edges.top + edges.bottom
        cells.append(CellPlan(slot, style, edges, height))
    heights = [cell.least_height for cell in cells if not cell.slot.rows_left]
    on_baseline = [cell for cell in cells if cell.style.vertical_align not in ("top", "middle", "bottom")]
    return RowPlan(
        cells,
        _fills(frame, shape),
        _rules(above),
        _rules(below),
        [(line, border) for line, border in uprights.items() if border.width],
        max([shape.row.height if isinstance(shape.row.height, float) else 0.0, *heights]),
        is_plain=len(on_baseline) < 2 and len(shape.slots) == len(cells) and not shape.continuing,
    )


def _row_paints(slot: Slot) -> bool:
    style = slot.style
    return not (slot.rows_left or style.radii or style.has_effects or style.picture)


def _grounds(frame: Frame, shape: Shape, slot: Slot) -> tuple[Color | None, ...]:
    """What lies under a cell's own background, from the bottom up."""
    column = frame.column_fills[slot.start] if slot.start < len(frame.column_fills) else None
    return column, shape.group.fill, shape.row.fill


def _fills(frame: Frame, shape: Shape) -> list[tuple[int, int, Color]]:
    """Backgrounds from the bottom up, neighbours of one colour as one."""
    is_spaced = frame.style.border_collapse != "collapse" and frame.style.border_spacing[0] > 0
    cells = [slot for slot in shape.cells if not slot.rows_left]
    stacks = [(*_grounds(frame, shape, slot), slot.style.fill if _row_paints(slot) else None) for slot in cells]
    fills: list[tuple[int, int, Color]] = []
    for colors in zip(*stacks, strict=True):
        for slot, color in zip(cells, colors, strict=True):
            if color:
                joins = fills and not is_spaced and fills[-1][1:] == (slot.start, color)
                fills.append((fills.pop()[0] if joins else slot.start, min(slot.stop, frame.columns), color))
    return fills


def _strongest(candidates: Iterable[Border]) -> Border:
    """Candidates come in the order in which they win a tie: cell, row, group, table."""
    lines = list(candidates)
    if any(line.style == "hidden" for line in lines):
        return _NO_LINE
    return max(lines, key=lambda line: (line.width, _STRENGTH.get(line.style, -1)), default=_NO_LINE)


def _boundary(frame: Frame, upper: Shape | None, lower: Shape | None, between_groups: bool) -> list[Border]:
    sides = [(shape, side) for shape, side in ((upper, _BOTTOM), (lower, _TOP)) if shape]
    shared = [shape.row.borders[side] for shape, side in sides]
    if between_groups:
        shared += [shape.group.borders[side] for shape, side in sides]
    if len(sides) == 1:
        shared.append(frame.style.borders[sides[0][1]])
    lines = []
    for column in range(frame.columns):
        over = upper.at(column) if upper else None
        if over and over.rows_left and not between_groups:
            lines.append(_NO_LINE)
        else:
            cells = [slot.style.borders[side] for shape, side in sides if (slot := shape.at(column))]
            lines.append(_strongest(cells + shared))
    return lines


def _uprights(frame: Frame, shape: Shape) -> dict[int, Border]:
    start, end = (_RIGHT, _LEFT) if frame.style.direction == "rtl" else (_LEFT, _RIGHT)
    candidates: dict[int, list[Border]] = {0: [], frame.columns: []}
    for slot in shape.slots:
        candidates.setdefault(slot.start, []).append(slot.style.borders[start])
        candidates.setdefault(min(slot.stop, frame.columns), []).append(slot.style.borders[end])
    for style in (shape.row, shape.group, frame.style):
        candidates[0].append(style.borders[start])
        candidates[frame.columns].append(style.borders[end])
    return {line: _strongest(found) for line, found in candidates.items()}


def _rules(lines: list[Border]) -> list[Rule]:
    rules = []
    start = 0
    for line, same in groupby(lines):
        stop = start + len(list(same))
        if line.width:
            rules.append((start, stop, line))
        start = stop
    return rules
