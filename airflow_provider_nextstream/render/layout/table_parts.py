"""Puts the parts of a table together, supplying the cells, rows and tables that the markup leaves out."""

from collections.abc import Callable, Sequence
from itertools import groupby

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.layout.block import Block
from airflow_provider_nextstream.render.layout.box import Box
from airflow_provider_nextstream.render.layout.table import Captioned, CarryRow, Group, Table
from airflow_provider_nextstream.render.layout.table_rows import Row
from airflow_provider_nextstream.render.style.computed import NO_BACKGROUND, NO_BORDER, NO_PADDING, SIDES, Style

GROUPS = ("table-row-group", "table-header-group", "table-footer-group")
COLUMNS = ("table-column", "table-column-group")
TABLE_PARTS = frozenset({"table-cell", "table-row", "table-caption", *GROUPS, *COLUMNS})
_NO_MARGIN: dict[str, object] = {f"margin_{side}": 0.0 for side in SIDES}
_UNPLACED: dict[str, object] = {"position": "static", "floats": "none", "opacity": 1.0, "transform": ()}


class PendingCarryRow(Box):
    __slots__ = ("build",)

    def __init__(self, style: Style, build: Callable[[str], Row]) -> None:
        super().__init__(style)
        self.build = build


def make_row(style: Style, children: Sequence[Box]) -> Row:
    for child in children:
        if child.style.display != "table-cell":
            return Row(style, _wrap(children, {"table-cell"}, lambda loose: _cell(style, loose)))
    return Row(style, children)


def make_table(style: Style, children: Sequence[Box]) -> Box:
    captions, columns = [], []
    bodies: list[Group] = []
    ends: dict[str, Group] = {}
    for child in _wrap(children, {"table-caption", *GROUPS, *COLUMNS}, lambda loose: _group_box(style, loose)):
        display = child.style.display
        if display == "table-caption":
            captions.append(child)
        elif display in COLUMNS:
            for column in child.parts or [child]:
                columns += [_column_style(column.style, child.style)] * column.style.colspan
        elif display == "table-row-group" or display in ends:
            bodies.append(_group(child))
            if bodies[-1].carry:
                raise DocumentError(ErrorCode.RENDER_EXCEPTION, "A data-carry row belongs in <thead> or <tfoot>.")
        else:
            ends[display] = _group(child)
    head, foot = (ends.get(display) or Group(style, []) for display in GROUPS[1:])
    if not captions:
        return Table(style, head, bodies, foot, columns)
    table = Table(style.but(**_NO_MARGIN, **_UNPLACED), head, bodies, foot, columns)
    return Captioned(style.but(**NO_BORDER, **NO_PADDING, **NO_BACKGROUND), table, captions)


def with_implied_tables(style: Style, children: list[Box]) -> list[Box]:
    """Each run of table parts in a block gets a table around it."""
    result: list[Box] = []
    for is_part, run in groupby(children, key=lambda child: child.style.display in TABLE_PARTS):
        boxes = list(run)
        result += [make_table(style.bare().but(display="table"), boxes)] if is_part else boxes
    return result


def _wrap(children: Sequence[Box], proper: set[str], wrapper: Callable[[list[Box]], Box]) -> list[Box]:
    result: list[Box] = []
    for is_proper, run in groupby(children, key=lambda child: child.style.display in proper):
        boxes = list(run)
        result += boxes if is_proper else [wrapper(boxes)]
    return result


def _cell(row: Style, children: list[Box]) -> Box:
    style = row.bare().but(display="table-cell")
    return Block(style, with_implied_tables(style, children))


def _group_box(table: Style, children: list[Box]) -> Box:
    return Block(table.bare().but(display="table-row-group"), children)


def _group(box: Box) -> Group:
    row_style = box.style.bare().but(display="table-row")
    parts = _wrap(box.parts, {"table-row"}, lambda loose: make_row(row_style, loose))
    rows = [part for part in parts if isinstance(part, Row)]
    if box.extra and rows:
        rows[0].need_extra().marks[:0] = box.extra.marks
        rows[0].need_extra().anchor = box.extra.anchor
    return Group(box.style, rows, [CarryRow(part.build) for part in parts if isinstance(part, PendingCarryRow)])


def _column_style(column: Style, group: Style) -> Style:
    if column is group:
        return column
    width = group.width if column.width is None else column.width
    return column.but(width=width, **NO_BACKGROUND | {"background_color": column.fill or group.fill})
