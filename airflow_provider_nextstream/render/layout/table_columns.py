"""The widths of a table's columns, after "Computing column measures" in CSS Tables 3."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from airflow_provider_nextstream.render.layout.box import Box, Widths, share_shortfall
from airflow_provider_nextstream.render.layout.pieces import longest_word, widest
from airflow_provider_nextstream.render.layout.table_shapes import CellPlan, RowPlan
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.values import Length, Relative, resolve

_VERY_WIDE = 1e6
_WIDEST_KEPT_WORD = 120.0  # points


class Columns:
    def __init__(
        self, count: int, rows: Mapping[RowPlan, list[Sequence[Box]]], columns: Sequence[Style], spacing: float
    ) -> None:
        """`rows` holds the cells of the rows that share each plan, so that a whole column is measured at a time."""
        self._least = [0.0] * count
        self._most = [0.0] * count
        self._shares = [0.0] * count
        self._asked: list[float | None] = [None] * count
        self._spacing = spacing
        for index, column in enumerate(columns[:count]):
            self._ask(index, column.width, 0.0)
        alike: dict[tuple[int, int, Style, float], list[Box]] = {}
        for plan, cell_rows in rows.items():
            for cell, cells in zip(plan.cells, zip(*cell_rows, strict=True), strict=True):
                key = (
                    cell.slot.stop - cell.slot.start,
                    cell.slot.start,
                    cell.style,
                    cell.edges.left + cell.edges.right,
                )
                alike.setdefault(key, []).extend(cells)
        spanning = []
        for (span, start, style, inset), boxes in alike.items():
            least, most = _cell_widths(boxes, style, inset)
            if span == 1:
                self._least[start], self._most[start] = max(self._least[start], least), max(self._most[start], most)
                self._ask(start, style.width, 0.0 if style.box_sizing == "border-box" else inset)
            else:
                spanning.append((span, start, least, most, style.width))
        for index, asked in enumerate(self._asked):
            self._most[index] = max(self._least[index], self._most[index] if asked is None else asked)
        for span, start, least, most, width in sorted(spanning, key=lambda entry: entry[0]):
            self._spread(range(start, start + span), least, most, width)
        left = 1.0
        for index, share in enumerate(self._shares):
            self._shares[index] = min(share, left)
            left -= self._shares[index]

    def widths(self) -> Widths:
        pairs = list(zip(self._most, self._shares, strict=True))
        rest, rest_share = sum(most for most, share in pairs if not share), 1 - sum(self._shares)
        for_rest = rest / rest_share if rest_share > 1e-6 else _VERY_WIDE if rest else 0.0
        return sum(self._least), max(sum(self._most), for_rest, *(most / share for most, share in pairs if share))

    def distribute(self, room: float) -> list[float]:
        least, most, asked, shares = self._least, self._most, self._asked, self._shares
        if sum(least) >= room:
            return share_shortfall(least, room)
        indexes = range(len(least))
        with_shares = [max(least[i], shares[i] * room) for i in indexes]
        with_asked = [with_shares[i] if shares[i] or asked[i] is None else most[i] for i in indexes]
        with_all = [with_shares[i] if shares[i] else most[i] for i in indexes]
        for lower, upper in pairwise([least, with_shares, with_asked, with_all]):
            if sum(upper) >= room:
                progress = (room - sum(lower)) / (sum(upper) - sum(lower))
                return [low + (high - low) * progress for low, high in zip(lower, upper, strict=True)]
        is_free = [not shares[i] and asked[i] is None for i in indexes]
        takers: list[list[float]] = [
            [most[i] * is_free[i] for i in indexes],
            [float(free) for free in is_free],
            [0.0 if shares[i] else most[i] for i in indexes],
            shares,
            [1.0] * len(least),
        ]
        return _topped_up(with_all, next((weights for weights in takers if any(weights)), []), room)

    def widened(self, widths: list[float]) -> list[float]:
        """Fixed widths, but a column too narrow for a short word, such as an amount, takes from the others."""
        needed = [least if least <= _WIDEST_KEPT_WORD else 0.0 for least in self._least]
        lacking = sum(max(need - width, 0.0) for need, width in zip(needed, widths, strict=True))
        spare = [
            max(width - min(least, _WIDEST_KEPT_WORD), 0.0) for least, width in zip(self._least, widths, strict=True)
        ]
        if not 0 < lacking <= sum(spare):
            return widths
        taken = lacking / sum(spare)
        return [max(width - free * taken, need) for width, free, need in zip(widths, spare, needed, strict=True)]

    def _ask(self, index: int, width: Length | None, inset: float) -> None:
        if isinstance(width, Relative):
            self._shares[index] = max(self._shares[index], width.share)
        elif width:
            self._asked[index] = max(self._asked[index] or 0.0, width + inset)

    def _spread(self, span: range, least: float, most: float, width: Length | None) -> None:
        gaps = self._spacing * (len(span) - 1)
        part = slice(span.start, span.stop)
        weights = [self._most[i] * (self._asked[i] is None) for i in span]
        if not any(weights):
            weights = self._most[part] if any(self._most[part]) else [1.0] * len(span)
        if isinstance(width, Relative):
            self._shares[part] = _topped_up(self._shares[part], weights, width.share)
        elif width:
            most = max(least, width)
        self._least[part] = _topped_up(self._least[part], weights, least - gaps)
        self._most[part] = map(max, self._least[part], _topped_up(self._most[part], weights, most - gaps))


def fixed_widths(count: int, first_row: Sequence[CellPlan], columns: Sequence[Style], room: float) -> list[float]:
    """For table-layout: fixed, in which content has no say."""
    asked: dict[int, float] = {}
    for cell in first_row:
        if (width := cell.style.width) is not None:
            is_outer = isinstance(width, Relative) or cell.style.box_sizing == "border-box"
            outer = resolve(width, room) + (0.0 if is_outer else cell.edges.left + cell.edges.right)
            asked |= dict.fromkeys(range(cell.slot.start, cell.slot.stop), outer / (cell.slot.stop - cell.slot.start))
    asked |= {i: resolve(column.width, room) for i, column in enumerate(columns[:count]) if column.width is not None}
    # A column that the others leave nothing for would print its text over theirs.
    rest = (
        max((room - sum(asked.values())) / (count - len(asked)), min(room / count, 24)) if len(asked) < count else 0.0
    )
    widths = [asked.get(index, rest) for index in range(count)]
    return [width * room / (sum(widths) or 1.0) for width in widths]


def _cell_widths(cells: Sequence[Box], style: Style, inset: float) -> Widths:
    least = most = 0.0
    if texts := [cell.text for cell in cells if cell.text]:
        most = widest(texts, style)
        least = most if style.white_space == "nowrap" else longest_word(texts, style)
        most += resolve(style.text_indent, 0.0)
    if len(texts) < len(cells):
        for cell in cells:
            if not cell.text:
                cell_least, cell_most = cell.content_widths()
                least, most = max(least, cell_least), max(most, cell_most)
    if style.has_width:
        least = max(least + inset, cells[0].border_size(style.min_width, None, inset) or 0.0)
        return least, max(least, cells[0].bound_width(most + inset, None, inset))
    return least + inset, most + inset


def _topped_up(values: Sequence[float], weights: Sequence[float], total: float) -> list[float]:
    missing, weight_sum = max(total - sum(values), 0.0), sum(weights)
    return [value + missing * weight / weight_sum for value, weight in zip(values, weights, strict=True)]
