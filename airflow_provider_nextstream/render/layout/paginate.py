"""Cuts the galley into pages."""

from bisect import bisect_right
from collections.abc import Sequence
from copy import copy
from typing import TypeAlias

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.layout.box import EPSILON, Box
from airflow_provider_nextstream.render.layout.breaks import acceptable_break, forced_between, has_ink
from airflow_provider_nextstream.render.layout.fragments import NO_BACKLOG, emptied, halves, take, whole
from airflow_provider_nextstream.render.layout.picture import Picture
from airflow_provider_nextstream.render.layout.table import Table
from airflow_provider_nextstream.render.layout.table_rows import Row

Halves: TypeAlias = tuple[Box | None, Box | None]

# Shares of the page's height.
_TALLEST_UNCUT_ROW = 0.5
_TALLEST_REPEATED_ROWS = 0.5


class PageCutter:
    def __init__(self, height: float, next_height: float) -> None:
        self._height = height
        self._next_height = next_height
        self._strict = True
        self.is_delicate = False  # it cut boxes that lie side by side, or waived a rule
        self.next_side = "auto"  # "left" or "right" if a forced break asked for it

    def cut_page(self, galley: Box) -> tuple[Box, Box | None]:
        room = self._height - galley.y
        head, tail = self._cut(galley, room)
        if head is None:
            self._strict, self.is_delicate = False, True
            head, tail = self._cut(galley, room)
        if head is None:
            raise DocumentError(
                ErrorCode.RENDER_EXCEPTION,
                "A line of text or a picture, with what must stay with it, is taller than the page. Make it smaller.",
            )
        return head, tail.moved(0.0) if tail else None

    def _cut(self, box: Box, room: float) -> Halves:
        """`room` is measured from the top of the box. No head means that none of it goes on this page."""
        if box.height + box.spill <= room + EPSILON and not box.forced:
            return whole(box), None
        if self._strict and not box.forced and self._keeps_together(box):
            return None, box
        if isinstance(box, Table):
            return self._cut_table(box, room)
        if box.side_by_side:
            return self._cut_across(box, room)
        if box.lines:
            return self._cut_lines(box, room)
        if box.parts or box.backlog:
            return self._cut_stack(box, room, box.edges(box.width).bottom)
        return self._cut_leaf(box, room)

    def _keeps_together(self, box: Box) -> bool:
        if box.backlog:
            return False
        if box.style.break_inside == "avoid":
            return box.height <= self._next_height
        is_small = box.height <= self._next_height * _TALLEST_UNCUT_ROW
        return is_small and (box.side_by_side or (box.style.has_height and bool(box.parts or box.lines)))

    def _may_skip_to(self, box: Box, content_top: float) -> bool:
        """As a last resort, the blank space above a box's content is left behind."""
        return not self._strict and content_top > box.scroll + EPSILON

    def _cut_leaf(self, box: Box, room: float) -> Halves:
        if isinstance(box, Picture):
            if self._strict or room < self._height / 2 or box.height <= self._height / 2:
                return None, box
            smaller = copy(box)
            smaller.width, smaller.height = box.width * room / box.height, room
            return smaller, None
        if self._strict and box.style.decorated and box.height <= self._next_height * _TALLEST_UNCUT_ROW:
            return None, box
        return halves(box, room, [], [], NO_BACKLOG)  # blank space ends with the page

    def _cut_lines(self, box: Box, room: float) -> Halves:
        lines, limit = box.lines, room + box.scroll + EPSILON
        count = bisect_right(lines, limit, key=lambda line: line[1])
        if count == len(lines) and self._strict and lines[-1][1] + box.edges(box.width).bottom > limit:
            count -= 1
        if self._strict and count < len(lines):
            count = min(count, len(lines) - box.style.widows)
            count = count if count >= box.style.orphans else 0
        if count <= 0 and not self._may_skip_to(box, lines[0][0]):
            return None, box
        head, tail = halves(box, room, [], [], NO_BACKLOG, lines[count][0] if count < len(lines) else None)
        head.lines = lines[:count]
        if tail:
            tail.lines = lines[count:]
        return head, tail

    def _cut_stack(self, box: Box, room: float, bottom_inset: float) -> Halves:
        limit = room + box.scroll
        parts, backlog = take(box, limit)
        heads: list[Box] = []
        floating: list[tuple[int, Box]] = []  # the tails of floats, each with its index in `parts`
        sources: list[int] = []  # the index in `parts` of each head
        previous = None
        rest: list[Box] = []
        for index, part in enumerate(parts):
            style = part.style
            if style.in_flow and previous and (box.forced and (side := forced_between(previous, part))):
                self.next_side = side
                rest = parts[index:]
                gap = max(min(part.y - previous.y - previous.height, part.top_margin(box.width)), 0.0)
                return halves(box, room, heads, [t for _, t in floating] + rest, backlog, part.y - gap)
            space = limit - part.y
            if part is parts[-1] and self._strict and part.height <= space + EPSILON and not backlog[0]:
                space -= bottom_inset  # the end of the content goes with the padding below it
            if part.height + part.spill <= space and not (part.forced or part.backlog):
                head: Box | None = part
                tail = None
            else:
                head, tail = self._cut(part, space)
            if head:
                heads.append(head)
                sources.append(index)
            if tail and not (style.in_flow and (head is None or tail.height > 0)):
                floating.append((index, tail))
                self.is_delicate = True
            elif tail:
                if head is None and self._strict:
                    index = acceptable_break(parts, index)
                    del heads[bisect_right(sources, index - 1) :]
                    floating = [entry for entry in floating if entry[0] < index]
                    tail = parts[index]
                rest = [tail, *parts[index + 1 :]]
                break
            if style.in_flow or (style.floats != "none" and not box.backlog):
                previous = part
        rest = [tail for _, tail in floating] + rest
        is_empty = not any(head.height or head.spill or head.parts for head in heads)
        if rest and is_empty and not self._may_skip_to(box, min(part.y for part in rest)):
            return None, box
        return halves(box, room, heads, rest, backlog)

    def _cut_across(self, box: Box, room: float) -> Halves:
        limit = room + box.scroll
        text_is_left = bool(box.lines) and box.lines[0][2] > limit
        if text_is_left and self._strict and box.height <= self._next_height:
            return None, box
        self.is_delicate = True
        if isinstance(box, Row):
            limit = _between_tiers(box, limit, self._next_height)
        parts, backlog = take(box, limit)
        heads, tails = [], []
        has_progress = False
        for part in parts:
            if part.y >= limit - EPSILON:
                tails.append(part)
                continue
            if part.scroll < 0 and part.y + part.height > limit + EPSILON:
                part = copy(part)
                part.scroll = 0.0  # a cell that is cut starts at its top
            head, tail = self._cut(part, limit - part.y)
            if head is None and self._strict and not box.backlog and part.y <= box.scroll + EPSILON:
                return None, box
            heads += [head] if head else []
            has_progress |= head is not None and (tail is not None or has_ink(head))
            if tail is None and isinstance(box, Row) and part.y + part.height > limit + EPSILON:
                tail = emptied(part, limit)
            tails += [tail] if tail else []
        tops = [tail.y for tail in tails] + ([box.lines[0][2] - box.style.above] if text_is_left else [])
        top = min(tops, default=None)
        if not has_progress and (text_is_left or any(map(has_ink, tails))) and not self._may_skip_to(box, min(tops)):
            return None, box
        if not (text_is_left or backlog[0] or any(map(has_ink, tails))):
            tails, top = [], None
        for index, tail in enumerate(tails):
            is_cell_rest = tail.backlog and isinstance(box, Row)
            if is_cell_rest and top is not None and not any(_share_columns(tail, other) for other in tails[:index]):
                tails[index] = raised = tail.moved(top)
                raised.height += tail.y - top
        first, second = halves(box, limit - box.scroll, heads, tails, backlog, top)
        if second:
            first.lines, second.lines = ((), box.lines) if text_is_left else (box.lines, ())
        return first, second

    def _cut_table(self, table: Table, room: float) -> Halves:
        spacing = table.style.border_spacing[1]
        carried = table.carry_rows(None, in_foot=True)
        repeated = _stack_height([*table.head, *table.foot, *carried], spacing)
        if repeated > self._next_height * _TALLEST_REPEATED_ROWS or not (table.parts or table.backlog):
            plain = copy(table)
            plain.parts = whole(table).shown()
            plain.head = plain.own_head = plain.foot = ()
            plain.backlog = table.backlog and NO_BACKLOG
            return self._cut_stack(plain, room, 0.0) if plain.parts else self._cut_leaf(plain, room)
        reserve = _stack_height([*carried, *table.foot], spacing) + spacing + table.edges(table.width).bottom
        while True:
            head, tail = self._cut_stack(table, room - reserve, 0.0)
            if not isinstance(head, Table):
                return None, table
            # Empty rows fit anywhere, but the foot cannot follow them past the end of the page.
            last_top = room - reserve + table.scroll + EPSILON
            head.parts = rows = [row for row in head.parts if isinstance(row, Row) and row.y <= last_top]
            if not rows:
                return None, table
            finished = rows[:-1] if tail and tail.parts and tail.parts[0].backlog else rows
            balance = next((row.balance for row in reversed(finished) if row.balance is not None), table.balance)
            carried = table.carry_rows(balance, in_foot=True) if tail and balance is not None else []
            needed = _stack_height([*carried, *table.foot], spacing)
            if needed <= reserve + EPSILON:
                break
            reserve = needed
        bottom = rows[-1].y + rows[-1].height + spacing
        head.foot = _stacked([*carried, *table.foot], bottom, spacing)
        head.height = bottom + needed + table.edges(table.width).bottom - head.scroll
        if isinstance(tail, Table):
            brought = table.carry_rows(balance, in_foot=False) if balance is not None else []
            above = [*table.own_head, *brought]
            top = tail.scroll - _stack_height(above, spacing)
            tail.head, tail.balance = _stacked(above, top, spacing), balance
            growth = tail.scroll - top + spacing + table.edges(table.width).top
            tail.scroll, tail.y, tail.height = tail.scroll - growth, tail.y - growth, tail.height + growth
        return head, tail


def _between_tiers(row: Row, limit: float, page_height: float) -> float:
    """Rows that cells span are cut between two rows, unless one of them is itself tall."""
    top, height, _ = row.tiers[max(bisect_right(row.tiers, limit, key=lambda tier: tier[0]) - 1, 0)]
    is_cut = top + height > limit + EPSILON
    return top if is_cut and top > row.scroll + EPSILON and height <= page_height * _TALLEST_UNCUT_ROW else limit


def _share_columns(cell: Box, other: Box) -> bool:
    return cell.x < other.x + other.width - EPSILON and other.x < cell.x + cell.width - EPSILON


def _stack_height(rows: Sequence[Box], spacing: float) -> float:
    return sum(row.height + spacing for row in rows)


def _stacked(rows: Sequence[Row], y: float, spacing: float) -> list[Row]:
    placed = []
    for row in rows:
        placed.append(row.moved(y))
        y += row.height + spacing
    return placed
