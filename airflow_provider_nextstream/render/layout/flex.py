"""Flex rows and columns, and the lining up of items that grids share with them."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_nextstream.render.layout.box import (
    EPSILON,
    Box,
    Strip,
    Widths,
    auto_margin_shift,
    share_shortfall,
)
from airflow_provider_nextstream.render.layout.floats import Flow
from airflow_provider_nextstream.render.style.computed import Edges, Style
from airflow_provider_nextstream.render.style.values import Relative, resolve

ALIGNMENT_SHARES = {"center": 0.5, "end": 1.0}


class ItemHolder(Box):
    """A flex or grid container. Its parts are Strips of items, unless it is a flex column."""

    __slots__ = ("_inner_width", "_widths", "items", "placeholders")
    has_areas = False  # whether an item's percentage height refers to its row, however it is aligned

    def __init__(self, style: Style, children: Sequence[Box]) -> None:
        super().__init__(style)
        self.items = sorted((child for child in children if child.style.in_flow), key=lambda item: item.style.order)
        self.placeholders = [child for child in children if not child.style.in_flow]
        self._widths: Widths | None = None
        self._inner_width = 0.0

    def content_widths(self) -> Widths:
        if self._widths is None:
            self._widths = self.measure([item.outer_widths() for item in self.items] or [(0.0, 0.0)])
        return self._widths

    def children(self) -> Sequence[Box]:
        return self.items

    def measure(self, widths: list[Widths]) -> Widths:
        raise NotImplementedError

    def stack(self, rows: Sequence[Sequence[Box]], left: float, top: float, width: float) -> float:
        """Put rows of items, laid out and placed across, one below the other. Returns their height."""
        self._inner_width = width
        gap, y = resolve(self.style.row_gap, 0.0), top
        strips: list[Box] = []
        for row in rows:
            strip = self.line_up(row)
            strip.y = y
            strips.append(strip)
            y += strip.height + gap
        self.set_parts(strips, left, top)
        return y - top - gap if rows else 0.0

    def line_up(self, items: Sequence[Box]) -> Box:
        strip = Strip(self.style.bare())
        strip.parts, strip.width = items, self.width
        self.align(strip, 0.0)
        return strip

    def set_parts(self, parts: list[Box], left: float, top: float) -> None:
        for placeholder in self.placeholders:
            placeholder.x, placeholder.y = left + self._inner_width * (self.style.direction == "rtl"), top
        self.parts = self.placeholders + parts

    def stretch(self, height: float) -> None:
        strips = self.parts[len(self.placeholders) :]
        if height > self.height and strips:
            growth = (height - self.height) / len(strips)
            for index, strip in enumerate(strips):
                strip.y += index * growth
                self.align(strip, strip.height + growth)
        super().stretch(height)

    def alignment(self, item: Box) -> str:
        return self.style.align_items if item.style.align_self == "auto" else item.style.align_self

    def align(self, strip: Box, least_height: float) -> None:
        items = [(item, item.edges(self._inner_width)) for item in strip.parts]
        baselines = {
            item: edges.margin_top + (item.baseline() or item.height)
            for item, edges in items
            if self.alignment(item) == "baseline"
        }
        drops = {item: max(baselines.values()) - baseline for item, baseline in baselines.items()}
        outer = [item.height + edges.margin_top + edges.margin_bottom + drops.get(item, 0.0) for item, edges in items]
        strip.height = max(least_height, *outer)
        for (item, edges), height in zip(items, outer, strict=True):
            free, alignment = strip.height - height, self.alignment(item)
            if isinstance(item.style.height, Relative) and (alignment == "stretch" or self.has_areas):
                before, share = item.height, item.border_size(item.style.height, strip.height, edges.top + edges.bottom)
                item.fill(min(share or 0.0, before + free), edges)
                free -= item.height - before
            shift = auto_margin_shift(item.style.margin_top, item.style.margin_bottom, free)
            if shift is None:
                shift = drops.get(item, free * ALIGNMENT_SHARES.get(alignment, 0.0))
                if alignment == "stretch" and item.style.height is None:
                    item.fill(item.height + free, edges)
            item.y = edges.margin_top + shift


@dataclass(slots=True)
class _Item:
    box: Box
    edges: Edges
    margins: float
    base: float
    least: float
    most: float
    width: float = 0.0

    def bounded(self, width: float) -> float:
        return max(min(width, self.most), self.least)


class FlexRow(ItemHolder):
    __slots__ = ()

    def measure(self, widths: list[Widths]) -> Widths:
        gaps = resolve(self.style.column_gap, 0.0) * (len(widths) - 1)
        least, most = zip(*widths, strict=True)
        return max(least) if self.style.flex_wrap == "wrap" else sum(least) + gaps, sum(most) + gaps

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        style = self.style
        gap = resolve(style.column_gap, width)
        rows: list[list[_Item]] = []
        used = 0.0
        for box in self.items:
            item = _size_up(box, width)
            outer = item.bounded(item.base) + item.margins
            used += outer + gap
            if not rows or (style.flex_wrap == "wrap" and used > width + EPSILON):
                rows.append([])
                used = outer
            rows[-1].append(item)
        is_mirrored = (style.flex_direction == "row-reverse") != (style.direction == "rtl")
        for row in rows:
            room = width - gap * (len(row) - 1) - sum(item.margins for item in row)
            _flex(row, room)
            for item in row:
                item.box.lay_out(item.width, item.edges, height)
            if is_mirrored:
                row.reverse()
            spans = [(item.box.style.margin_left, item.box.style.margin_right) for item in row]
            free = room - sum(item.box.width for item in row)
            x = left
            for item, lead in zip(row, _leads(style, spans, free, is_mirrored), strict=True):
                item.box.x = x + lead + item.edges.margin_left
                x += lead + item.box.width + item.margins + gap
        return self.stack([[item.box for item in row] for row in rows], left, top, width)


class FlexColumn(ItemHolder):
    __slots__ = ("_top",)

    def measure(self, widths: list[Widths]) -> Widths:
        least, most = zip(*widths, strict=True)
        return max(least), max(most)

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        self._top, self._inner_width = top, width
        for item in self.items:
            edges, alignment, style = item.edges(width), self.alignment(item), item.style
            room = width - edges.margin_left - edges.margin_right
            shrink = alignment != "stretch" or None in (style.margin_left, style.margin_right)
            item.lay_out(item.choose_width(room, width, edges, shrink=shrink), edges, height)
            item.stretch(item.border_size(style.flex_basis, height, edges.top + edges.bottom) or 0.0)
            free = room - item.width
            shift = auto_margin_shift(style.margin_left, style.margin_right, free)
            if shift is None:
                share = ALIGNMENT_SHARES.get(alignment, 0.0)
                shift = free * (1 - share if self.style.direction == "rtl" else share)
            item.x = left + edges.margin_left + shift
        self.set_parts(self._in_order(), left, top)
        return self._space_out(0.0)

    def stretch(self, height: float) -> None:
        if height <= self.height:
            return
        edges = self.edges(self._inner_width)
        free = height - edges.top - edges.bottom - self._space_out(0.0)
        if total := sum(item.style.flex_grow for item in self.items):
            for item in self.items:
                item.fill(item.height + free * item.style.flex_grow / total, item.edges(self._inner_width))
            free = 0.0
        self._space_out(free)
        self.height = height

    def _in_order(self) -> list[Box]:
        return self.items[::-1] if self.style.flex_direction == "column-reverse" else self.items

    def _space_out(self, free: float) -> float:
        items, gap, y = self._in_order(), resolve(self.style.row_gap, 0.0), self._top
        spans = [(item.style.margin_top, item.style.margin_bottom) for item in items]
        leads = _leads(self.style, spans, free, self.style.flex_direction == "column-reverse")
        for item, lead in zip(items, leads, strict=True):
            edges = item.edges(self._inner_width)
            item.y = y + lead + edges.margin_top
            y = item.y + item.height + edges.margin_bottom + gap
        return max(y - gap - self._top, 0.0) if items else 0.0


def _size_up(box: Box, containing: float) -> _Item:
    style, edges = box.style, box.edges(containing)
    inset = edges.left + edges.right
    least, most = box.content_widths()
    asked = box.border_size(style.width, containing, inset)
    base = box.border_size(style.flex_basis, containing, inset)
    if base is None:
        base = most + inset if asked is None else asked
    limit = box.bound_width(float("inf"), containing, inset)
    floor = box.border_size(style.min_width, containing, inset)
    if floor is None:
        floor = min(least + inset, limit)
        if asked is not None:
            floor = min(floor, box.choose_width(containing, containing, edges, shrink=True))
    return _Item(box, edges, edges.margin_left + edges.margin_right, base, floor, limit)


def _flex(items: list[_Item], room: float) -> None:
    """Resolve flexible lengths, as section 9.7 of the flexbox specification does."""
    for item in items:
        item.width = item.bounded(item.base)
    grows = sum(item.width for item in items) < room
    loose = [item for item in items if (item.box.style.flex_grow if grows else item.box.style.flex_shrink * item.base)]
    while loose:
        free = room - sum(item.width for item in items) + sum(item.width - item.base for item in loose)
        factors = [item.box.style.flex_grow if grows else item.box.style.flex_shrink * item.base for item in loose]
        total = max(sum(factors), 1.0) if grows else sum(factors)
        excesses = []
        for item, factor in zip(loose, factors, strict=True):
            wanted = item.base + free * factor / total
            item.width = item.bounded(wanted)
            excesses.append(item.width - wanted)
        if abs(overall := sum(excesses)) < EPSILON:
            break
        loose = [item for item, excess in zip(loose, excesses, strict=True) if excess * overall <= 0]
    if sum(item.width for item in items) > room + EPSILON:
        for item, width in zip(items, share_shortfall([item.width for item in items], room), strict=True):
            item.width = width


def _leads(style: Style, margins: Sequence[tuple[object, object]], free: float, is_mirrored: bool) -> list[float]:
    """The free space that goes before each item: to auto margins (None), or else as justify-content says."""
    count = len(margins)
    if free < EPSILON or not count:
        return [0.0] * count
    if autos := sum(pair.count(None) for pair in margins):
        after_previous = [False, *(after is None for _, after in margins)]
        return [free / autos * ((before is None) + after_previous[i]) for i, (before, _) in enumerate(margins)]
    match style.justify_content:
        case "space-between" if count > 1:
            first, between = 0.0, free / (count - 1)
        case "space-around":
            first, between = free / count / 2, free / count
        case "space-evenly":
            first = between = free / (count + 1)
        case alignment:
            share = ALIGNMENT_SHARES.get(alignment, 0.0)
            first, between = free * (1 - share if is_mirrored else share), 0.0
    return [first] + [between] * (count - 1)
