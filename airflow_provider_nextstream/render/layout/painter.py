"""Draws the boxes of one page, in the order that CSS stacks them."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from airflow_provider_nextstream.render.layout import decoration
from airflow_provider_nextstream.render.layout.box import EPSILON, Box, Extra
from airflow_provider_nextstream.render.layout.guard import Guard, Setting
from airflow_provider_nextstream.render.layout.picture import Picture
from airflow_provider_nextstream.render.layout.source import Source
from airflow_provider_nextstream.render.layout.table import Table
from airflow_provider_nextstream.render.layout.table_rows import Measures, Row
from airflow_provider_nextstream.render.paint import Canvas
from airflow_provider_nextstream.render.paint.matrix import Matrix, multiply
from airflow_provider_nextstream.render.style.computed import Border
from airflow_provider_nextstream.render.style.values import resolve

_FAINT = 0.6

Layer: TypeAlias = tuple[Box, float, float]  # a positioned box, and the origin that it is placed from


class Painter:
    """Methods take the position of the parent's content, or, if named for a box's own part, of its border box."""

    def __init__(self, canvas: Canvas, source: Source, guard: Guard, page_top: float) -> None:
        self._canvas = canvas
        self._source = source
        self._guard = guard
        self._page_top = page_top
        self._met: list[Layer] = []  # while painting the flow of the current layer

    def paint_layer(self, box: Box, x: float, y: float, more: Sequence[Layer] = ()) -> None:
        """A box with its effects, and the positioned boxes in it."""
        style, canvas, guard = box.style, self._canvas, self._guard
        if style.opacity <= 0:
            return
        x, y = x + box.x, y + box.y
        if style.position == "relative":
            x += resolve(style.left, box.width) if style.left is not None else -resolve(style.right or 0.0, box.width)
            y += resolve(style.top, 0.0) if style.top is not None else -resolve(style.bottom or 0.0, 0.0)
        clips = style.overflow != "visible" and bool(style.radii or (box.extra and box.extra.overlays))
        outer = guard.setting
        if has_state := clips or style.opacity < 1 or bool(style.transform):
            canvas.push()
        if has_state or _depth(box) < 0:
            self._apply_effects(box, x, y)
        if style.decorated:
            self._decorate(box, x, y)
        if clips:
            canvas.clip(x, y, box.width, box.height, decoration.corner_radii(style, box.width, box.height))
            guard.clip(x, y, box.width, box.height)
        self._paint_stack(box, x, y, more)
        if clips and style.has_border:
            decoration.draw_border(canvas, style, x, y, box.width, box.height)
        if has_state:
            canvas.pop()
        if guard.setting is not outer:
            guard.enter(outer)

    def _apply_effects(self, box: Box, x: float, y: float) -> None:
        style, (matrix, is_backdrop, clip) = box.style, self._guard.setting
        if style.transform:
            own = _matrix(box, x, y)
            self._canvas.transform(*own)
            matrix = multiply(own, matrix)
        if style.opacity < 1:
            self._canvas.fade(style.opacity)
        # Slightly faded text is content like any other.
        is_backdrop |= style.opacity <= _FAINT or _depth(box) < 0
        self._guard.enter(Setting(matrix, is_backdrop, clip))

    def _paint_stack(self, box: Box, x: float, y: float, more: Sequence[Layer]) -> None:
        if self._source.has_backdrops:
            for layer in sorted([*self._layers_in(box, x, y), *more], key=_stacking_order):
                if _depth(layer[0]) < 0:
                    self.paint_layer(*layer)
        outer, self._met = self._met, list(more)
        self._paint_parts([box], x - box.x, y - box.y, entered=box)
        met, self._met = self._met, outer
        for layer in sorted(met, key=_stacking_order):
            if _depth(layer[0]) >= 0:
                self.paint_layer(*layer)

    def _layers_in(self, box: Box, x: float, y: float) -> Iterator[Layer]:
        y -= box.scroll
        if box.extra:
            yield from self._overlays(box.extra, x, y)
        for part in box.shown():
            if part.style.is_layer:
                yield part, x, y
            elif not (part.text or part.style.has_effects):
                yield from self._layers_in(part, x + part.x, y + part.y)

    def _overlays(self, extra: Extra, x: float, y: float) -> list[Layer]:
        return [(box, x, self._page_top if box.extra and box.extra.on_page else y) for box in extra.overlays]

    def _paint_parts(self, parts: Sequence[Box], left: float, top: float, entered: Box | None = None) -> None:
        """`entered` is a layer whose effects and background are seen to already."""
        draw, note = self._canvas.text, self._guard.drawn.append
        for box in parts:
            style = box.style
            x, y = left + box.x, top + box.y
            if style.has_effects and box is not entered:
                if style.is_layer:
                    self._met.append((box, left, top))
                else:
                    self.paint_layer(box, left, top)
                continue
            if style.decorated and box is not entered:
                self._decorate(box, x, y)
            if box.extra:
                self._paint_extra(box, box.extra, x, y)
            y -= box.scroll
            if type(box) is Table:
                self._paint_table(box, x, y)
            elif type(box) is Picture:
                self._paint_picture(box, x, y)
            elif box.parts:
                self._paint_parts(box.parts, x, y)
            if lines := box.lines:
                note((lines, x, y))
                for line in lines:
                    for start, baseline, text, style, width, stretch, rtl in line[3]:
                        if not style.plain_ink:
                            if not style.is_legible:
                                continue
                            decoration.draw_text_lines(self._canvas, style, x + start, y + baseline, width)
                        font, size, spacing = style.font, style.font_size, style.letter_spacing
                        draw(
                            x + start,
                            y + baseline,
                            text,
                            font,
                            size,
                            style.color,
                            spacing,
                            style.word_spacing + stretch,
                            rtl,
                        )

    def _paint_picture(self, box: Picture, x: float, y: float) -> None:
        if box.style.visibility == "visible":
            decoration.draw_picture(self._canvas, box, x, y)
            if box.image.is_opaque and box.style.object_fit != "contain" and not box.style.radii:
                self._guard.cover(x, y, box.width, box.height, "a picture hides text")

    def _decorate(self, box: Box, x: float, y: float) -> None:
        style = box.style
        if isinstance(box, Row) or box.height <= 0:
            return
        elsewhere = box.extra.elsewhere if box.extra else (0.0, 0.0)
        decoration.draw_background(self._canvas, self._source.assets, style, x, y, box.width, box.height, elsewhere)
        if style.has_border:
            decoration.draw_border(self._canvas, style, x, y, box.width, box.height)
        if style.fill and style.fill[3] == 1 and style.display != "inline":
            self._guard.cover(x, y, box.width, box.height, "a background hides text")

    def _paint_extra(self, box: Box, extra: Extra, x: float, y: float) -> None:
        self._guard.is_needed |= extra.cramped
        if extra.cuts_amount and box.style.is_legible:
            raise self._guard.refusal("an amount is too wide for its box, and would be misread on two lines", y, x)
        self._met += self._overlays(extra, x, y - box.scroll)
        if extra.link:
            self._canvas.link(x, y, box.width, box.height, extra.link)
        if extra.anchor:
            self._canvas.anchor(extra.anchor, x, y)
        if (marker := extra.marker) and marker.style.is_legible:
            style, edges = marker.style, box.edges(box.width)
            width, rtl = style.text_width(marker.text), style.direction == "rtl"
            left = x + box.width if rtl else x - width
            baseline = y + (box.baseline() or edges.top + style.above)
            self._canvas.text(left, baseline, marker.text, style.font, style.font_size, style.color, rtl=rtl)
            self._guard.keep_on_page(left, baseline, width)

    def _paint_table(self, table: Table, x: float, y: float) -> None:
        """All fills come before all cells, and collapsed borders last, since they lie across two rows."""
        rows = [row for row in table.shown() if isinstance(row, Row)]
        tiers = [(y + row.y + top, height, measures) for row in rows for top, height, measures in _tiers_shown(row)]
        canvas = self._canvas
        for top, height, measures in tiers:
            for left, width, color in measures.fills:
                canvas.rect(x + left, top, width, height, color)
        self._paint_parts(rows, x, y)
        previous: list[tuple[float, float, Border]] | None = None
        for top, height, measures in tiers:
            if measures.above and measures.above != previous:
                self._paint_rules(measures.above, x, top)
            previous = measures.below
            for left, border in measures.uprights:
                half = border.width / 2
                decoration.draw_rule(canvas, border, x + left - half, top - half, border.width, height + border.width)
            self._paint_rules(measures.below, x, top + height)

    def _paint_rules(self, rules: list[tuple[float, float, Border]], x: float, y: float) -> None:
        for left, width, border in rules:
            decoration.draw_rule(self._canvas, border, x + left, y - border.width / 2, width, border.width)


def _depth(box: Box) -> int:
    return 0 if box.style.position == "static" else box.style.z_index


def _stacking_order(layer: Layer) -> tuple[int, int]:
    box = layer[0]
    return _depth(box), box.extra.serial if box.extra else 0


def _tiers_shown(row: Row) -> Sequence[tuple[float, float, Measures]]:
    """Of a row that a page break has cut, only as much as is on this page."""
    tiers = row.tiers
    if len(tiers) == 1 and tiers[0][1] == row.height:
        return tiers
    first, last = (bisect_right(tiers, y, key=lambda tier: tier[0]) for y in (row.scroll, row.scroll + row.height))
    shown = []
    for top, height, measures in tiers[max(first - 1, 0) : last]:
        start, end = max(top - row.scroll, 0.0), min(top + height - row.scroll, row.height)
        if end - start > EPSILON:
            shown.append((start, end - start, measures))
    return shown


def _matrix(box: Box, x: float, y: float) -> Matrix:
    across, down = box.style.transform_origin
    origin_x, origin_y = x + resolve(across, box.width), y + resolve(down, box.height)
    matrix: Matrix = (1.0, 0.0, 0.0, 1.0, origin_x, origin_y)
    for kind, first, second in box.style.transform:
        a, b = resolve(first, box.width), resolve(second, box.height)
        if kind == "rotate":
            step = (math.cos(a), math.sin(a), -math.sin(a), math.cos(a), 0.0, 0.0)
        else:
            step = (a, 0.0, 0.0, b, 0.0, 0.0) if kind == "scale" else (1.0, 0.0, 0.0, 1.0, a, b)
        matrix = multiply(step, matrix)
    return multiply((1.0, 0.0, 0.0, 1.0, -origin_x, -origin_y), matrix)
