"""Sets table rows between the columns."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from airflow_provider_nextstream.render.layout.box import EPSILON, VERTICAL_SHARES, Box
from airflow_provider_nextstream.render.layout.table_shapes import RowPlan
from airflow_provider_nextstream.render.style.computed import Border, Style
from airflow_provider_nextstream.render.style.values import Color


class Measures(NamedTuple):
    """A RowPlan in points."""

    # style, x, width, inset left, inset top, content width, insets top and bottom
    cells: list[tuple[Style, float, float, float, float, float, float]]
    shares: list[float]  # of a cell's spare height, how much goes above its content
    fills: list[tuple[float, float, Color]]
    above: list[tuple[float, float, Border]]
    below: list[tuple[float, float, Border]]
    uprights: list[tuple[float, Border]]


class Row(Box):
    """A table row. Once set, the first of several rows that cells span holds the cells of them all."""

    __slots__ = ("balance", "cells", "plan", "tiers")
    side_by_side = True

    plan: RowPlan
    tiers: Sequence[tuple[float, float, Measures]]  # the top and height of each row in it

    def __init__(self, style: Style, cells: Sequence[Box]) -> None:
        Box.__init__(self, style)
        self.cells = cells
        self.balance: str | None = None

    def stretch(self, height: float) -> None:
        growth = height - self.height
        for cell in self.parts:
            if cell.y + cell.height > self.height - EPSILON:
                cell.height += growth
                cell.scroll -= growth * VERTICAL_SHARES.get(cell.style.vertical_align, 0.0)
        top, last_height, measures = self.tiers[-1]
        self.tiers = [*self.tiers[:-1], (top, last_height + growth, measures)]
        self.height = height


class RowSetter:
    def __init__(self, widths: Sequence[float], left: float, spacing: tuple[float, float], rtl: bool) -> None:
        self._starts = list(accumulate((width + spacing[0] for width in widths), initial=left + spacing[0]))
        self._across, self.spacing = spacing
        self._mirror = self._starts[-1] + left if rtl else None
        self._measures: dict[RowPlan, Measures] = {}

    def set(self, rows: Sequence[Row], y: float, width: float) -> tuple[list[Row], float]:
        """Set rows from `y` down. Returns those that hold cells, and the y for the next."""
        placed = []
        joined: list[Row] = []
        reach = 0  # how many more rows the cells so far span
        for row in rows:
            plan = row.plan
            if plan.is_plain and not joined:
                self._set_row(row, plan)
            else:
                joined.append(row)
                spans = [cell.slot.rows_left if cell.slot.rows_left >= 0 else len(rows) for cell in plan.cells]
                reach = max([reach - 1, 0, *spans])
                if reach and row is not rows[-1]:
                    continue
                row, joined = self._set_together(joined), []
            row.y, row.width = y, width
            y += row.height + self.spacing
            placed.append(row)
        return placed, y

    def _set_row(self, row: Row, plan: RowPlan) -> None:
        measures = self._measures.get(plan) or self._measure(plan)
        row.parts = cells = row.cells
        row.height = height = _set_cells(cells, measures, plan.least_height)
        for index, share in enumerate(measures.shares):
            cell = cells[index]
            cell.scroll = (cell.height - height) * share
            cell.height = height
        row.tiers = ((0.0, height, measures),)

    def _set_together(self, rows: list[Row]) -> Row:
        all_measures = [self._measures.get(row.plan) or self._measure(row.plan) for row in rows]
        heights = [row.plan.least_height for row in rows]
        spans = []
        for first, (row, measures) in enumerate(zip(rows, all_measures, strict=True)):
            _set_cells(row.cells, measures)
            _share_baseline(row.cells)
            for cell, plan, share in zip(row.cells, row.plan.cells, measures.shares, strict=True):
                left = plan.slot.rows_left
                count = len(rows) - first if left < 0 else min(left + 1, len(rows) - first)
                spans.append((count, first, cell, share, max(cell.height, plan.least_height)))
        for count, first, _, _, needed in sorted(spans, key=lambda span: span[0]):
            missing = needed - sum(heights[first : first + count]) - self.spacing * (count - 1)
            for index in range(first, first + count) if missing > 0 else ():
                heights[index] += missing / count
        tops = list(accumulate((height + self.spacing for height in heights), initial=0.0))
        for count, first, cell, share, _ in spans:
            height = tops[first + count] - tops[first] - self.spacing
            cell.scroll += (cell.height - height) * share
            cell.y, cell.height = tops[first], height
        holder = rows[0]
        holder.parts = [cell for row in rows for cell in row.cells]
        holder.height = tops[-1] - self.spacing
        holder.tiers = list(zip(tops, heights, all_measures, strict=False))
        for row in rows[1:]:
            holder.balance = holder.balance if row.balance is None else row.balance
            if row.extra:
                holder.need_extra().marks += row.extra.marks
        return holder

    def _measure(self, plan: RowPlan) -> Measures:
        cells = []
        for slot, style, edges, _ in plan.cells:
            x, width = self._extent(slot.start, slot.stop)
            inner = width - edges.left - edges.right
            cells.append((style, x, width, edges.left, edges.top, inner, edges.top + edges.bottom))
        measures = self._measures[plan] = Measures(
            cells,
            [VERTICAL_SHARES.get(cell.style.vertical_align, 0.0) for cell in plan.cells],
            [(*self._extent(start, stop), color) for start, stop, color in plan.fills],
            [(*self._extent(start, stop), border) for start, stop, border in plan.above],
            [(*self._extent(start, stop), border) for start, stop, border in plan.below],
            [(self._extent(line, line)[0], border) for line, border in plan.uprights],
        )
        return measures

    def _extent(self, start: int, stop: int) -> tuple[float, float]:
        x, width = self._starts[start], self._starts[stop] - self._starts[start] - self._across
        return x if self._mirror is None else self._mirror - x - width, width


def _set_cells(cells: Sequence[Box], measures: Measures, tallest: float = 0.0) -> float:
    for index, (style, x, width, left, top, inner, insets) in enumerate(measures.cells):
        cell = cells[index]
        cell.style = style
        cell.x = x
        cell.width = width
        cell.height = height = cell.arrange(left, top, inner, None, None) + insets
        if height > tallest:
            tallest = height
    return tallest


def _share_baseline(cells: Sequence[Box]) -> None:
    baselines = {}
    for cell in cells:
        cell.scroll = 0.0
        if cell.style.vertical_align not in ("top", "middle", "bottom") and (found := cell.baseline()) is not None:
            baselines[cell] = found
    for cell, baseline in baselines.items():
        drop = max(baselines.values()) - baseline
        cell.scroll, cell.height = -drop, cell.height + drop
