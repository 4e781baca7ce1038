"""Sets inline content in lines."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from airflow_provider_nextstream.render.layout.box import EPSILON, Box, Line, Run, Strip, Widths
from airflow_provider_nextstream.render.layout.floats import Flow
from airflow_provider_nextstream.render.layout.pieces import (
    SOFT_HYPHEN,
    Portion,
    Segment,
    Span,
    Words,
    baseline_rise,
    longest_word,
)
from airflow_provider_nextstream.render.layout.reading_order import continued, in_visual_order
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.values import resolve
from airflow_provider_nextstream.render.text import break_words, has_rtl

# Pagination copies what is left of a box's lines for every page, so a very long paragraph comes in bundles.
_LINES_PER_BUNDLE = 500
# In right-to-left text, what follows a left-to-right letter can take its direction across the end of a line.
_LEFT_TO_RIGHT_LETTER = re.compile(r"[^\W\d_\u0590-\u08ff]")


def inline_widths(segments: Sequence[Segment], style: Style) -> Widths:
    least = most = 0.0
    indent = resolve(style.text_indent, 0.0)
    for segment in segments:
        if len(segment) == 1 and segment[0].text and not segment[0].box:
            piece = segment[0]
            width = piece.style.text_width(piece.text)
            most = max(most, indent + width)
            if width > least:
                least = max(least, longest_word([piece.text], piece.style))
        elif segment:
            boxes = [(piece, piece.box.outer_widths()) for piece in segment if piece.box]
            for piece, widths in boxes:
                piece.width = widths[0]
            least = max(least, Words(segment).longest())
            for piece, widths in boxes:
                piece.width = widths[1]
            most = max(most, indent + sum([piece.measure(piece.text) for piece in segment]))
        indent = 0.0
    return least, max(least, most)


def wrap_text(text: str, style: Style, left: float, top: float, room: float) -> list[Line] | None:
    """The lines of text in one style, or None if it takes more than ending them between words."""
    if SOFT_HYPHEN in text or style.text_align == "justify" or not 0 < style.font_size < room:
        return None
    font, size, rtl = style.font, style.font_size, style.direction == "rtl"
    if rtl and _LEFT_TO_RIGHT_LETTER.search(text):
        return None
    words = break_words(text)
    ends = [0.0, *accumulate(map(font.width, words))]
    ems = (room + EPSILON) / size
    lines: list[Line] = []
    start = 0
    while start < len(words):
        stop = bisect_right(ends, ends[start] + ems + font.space_width, start) - 1
        if words[stop - 1][-1] != " " and ends[stop] - ends[start] > ems:
            stop -= 1
        if stop <= start or len(lines) == _LINES_PER_BUNDLE:
            return None
        line = "".join(words[start:stop])
        width = (ends[stop] - ends[start] - (font.space_width if line[-1] == " " else 0.0)) * size
        baseline = top + style.above
        run = (left + (room - width) * style.line_shift, baseline, line.rstrip(" "), style, width, 0.0, rtl)
        lines.append((top, top + style.leading, baseline, [run]))
        top += style.leading
        start = stop
    return lines


class Paragraph:
    """Sets the segments of one box. A line that holds more than text becomes a Strip among the box's parts."""

    def __init__(self, box: Box, left: float, top: float, width: float, flow: Flow | None) -> None:
        self._box = box
        self._style = box.style
        self._rtl = box.style.direction == "rtl"
        self._left, self._width = left, width
        self._flow = flow
        self._indent = resolve(box.style.text_indent, width)
        self._lines: list[Line] = []
        self._boxes: dict[int, list[Box]] = {}  # by line
        self.bottom = top

    def set(self, segments: Sequence[Segment], basis: float | None) -> None:
        if self._box.extra:
            self._box.extra.cuts_amount = False  # it may have been tried at another width
        for segment in segments:
            for piece in segment:
                if piece.box:
                    piece.width = self._lay_out_inline_box(piece.box, basis)
            self._set_segment(segment)
        box, lines = self._box, self._lines
        if self._boxes:
            box.lines = ()
            box.parts = [self._bundle(Strip, [line], self._boxes.get(i, [])) for i, line in enumerate(lines)]
        elif len(lines) > _LINES_PER_BUNDLE:
            starts = range(0, len(lines), _LINES_PER_BUNDLE)
            box.lines, box.parts = (), [self._bundle(Box, lines[i : i + _LINES_PER_BUNDLE], []) for i in starts]
        else:
            box.lines, box.parts = lines, ()

    def _bundle(self, kind: type[Box], lines: list[Line], parts: list[Box]) -> Box:
        bundle = kind(self._style.bare())
        bundle.y = bundle.scroll = lines[0][0]
        bundle.width, bundle.height = self._box.width, lines[-1][1] - bundle.y
        bundle.lines, bundle.parts = lines, parts
        return bundle

    def _lay_out_inline_box(self, box: Box, basis: float | None) -> float:
        edges = box.edges(self._width)
        margins = edges.margin_left + edges.margin_right
        box.lay_out(box.choose_width(self._width - margins, self._width, edges, shrink=True), edges, basis)
        return box.width + margins

    def _set_segment(self, segment: Segment) -> None:
        widths = [piece.measure(piece.text) for piece in segment]
        if not self._meets_floats() and sum(widths) <= self._width - self._indent + EPSILON:
            self._add_line([(piece, piece.text) for piece in segment], widths, self._left, self._width, justify=False)
            return
        words = Words(segment, self._width - max(self._indent, 0.0))
        if not words.words:
            self._add_line([], [], self._left, self._width, justify=False)
        start, after_latin = 0, False
        while start < len(words.words):
            left, room = self._left, self._width
            if self._flow and self._meets_floats():
                needed = words.width(start, words.next_break(start)) + self._indent
                left, right, self.bottom = self._flow.find_room(
                    left, left + room, self.bottom, needed, self._style.leading
                )
                room = right - left
            stop = words.line_end(start, room - self._indent)
            if stop in words.within_amount:
                self._box.need_extra().cuts_amount = True
            portions = _without_final_spaces(words.portions(start, stop))
            if self._rtl:
                portions, after_latin = continued(portions, after_latin)
            widths = [piece.measure(text) for piece, text in portions]
            justify = self._style.text_align == "justify" and stop < len(words.words)
            self._add_line(portions, widths, left, room, justify=justify)
            start = stop

    def _meets_floats(self) -> bool:
        return self._flow is not None and not self._flow.is_clear_from(self.bottom)

    def _add_line(self, portions: list[Portion], widths: list[float], x: float, room: float, *, justify: bool) -> None:
        style, top = self._style, self.bottom
        free = room - self._indent - sum(widths)
        if free < -EPSILON * 2:
            self._box.need_extra().cramped = True
        spaces = sum(text.count(" ") for _, text in portions) if justify else 0
        stretch = max(free, 0.0) / spaces if spaces else 0.0
        x += (0.0 if spaces else free * style.line_shift) + (0.0 if self._rtl else self._indent)
        self._indent = 0.0
        above, height = self._measure_line(portions)
        baseline = top + above

        runs: list[Run] = []
        boxes: list[Box] = []
        extents: dict[Span, tuple[float, float]] = {}
        for (piece, text), width, rtl in self._in_visual_order(portions, widths):
            span = piece.span
            if piece.box:
                piece.box.x = x + piece.box.edges(self._width).margin_left
                piece.box.y += top if piece.box.style.vertical_align == "top" else baseline
                if piece.box.style.vertical_align == "bottom":
                    piece.box.y += height - above
                boxes.append(piece.box)
            elif text:
                width += stretch * text.count(" ") if stretch else 0.0
                runs.append((x, baseline - span.rise if span else baseline, text, piece.style, width, stretch, rtl))
            for drawn in span.drawn if span else ():
                extents[drawn] = (extents[drawn][0] if drawn in extents else x), x + width
            x += width
        if boxes or extents:
            self._boxes[len(self._lines)] = [_span_box(*entry, baseline) for entry in extents.items()] + boxes
        self.bottom = top + height
        self._lines.append((top, self.bottom, baseline, runs))

    def _measure_line(self, portions: list[Portion]) -> tuple[float, float]:
        """Its baseline and height. Leaves each inline box's y relative to what it aligns with."""
        above, below = self._style.above, self._style.leading - self._style.above
        hanging = standing = 0.0
        for piece, _ in portions:
            if span := piece.span:
                above, below = max(above, span.above), max(below, span.below)
            if box := piece.box:
                edges = box.edges(self._width)
                height = box.height + edges.margin_top + edges.margin_bottom
                if box.style.vertical_align == "top":
                    hanging, reach = max(hanging, height), 0.0
                elif box.style.vertical_align == "bottom":
                    standing, reach = max(standing, height), height
                else:
                    own = box.baseline(last=box.style.display in ("inline-block", "inline"))
                    reach = height if own is None or box.style.overflow != "visible" else own + edges.margin_top
                    reach += baseline_rise(box.style, piece.style, reach, height - reach) + (span.rise if span else 0.0)
                    above, below = max(above, reach), max(below, height - reach)
                box.y = edges.margin_top - reach
        below = max(below, hanging - above)
        above = max(above, standing - below)
        return above, above + below

    def _in_visual_order(self, portions: list[Portion], widths: list[float]) -> list[tuple[Portion, float, bool]]:
        if len(portions) == 1 and portions[0][0].style.direction == self._style.direction:
            return [(portions[0], widths[0], self._rtl)]
        texts = [text for _, text in portions]
        if not (self._rtl or has_rtl("".join(texts)) or _isolates_rtl(portions)):
            return [(portion, width, False) for portion, width in zip(portions, widths, strict=True)]
        return [
            ((piece, text), piece.measure(text), rtl) for (piece, text), rtl in in_visual_order(portions, self._rtl)
        ]


def _isolates_rtl(portions: list[Portion]) -> bool:
    return any(piece.style.direction == "rtl" for piece, _ in portions)


def _without_final_spaces(portions: list[Portion]) -> list[Portion]:
    for index in reversed(range(len(portions))):
        piece, text = portions[index]
        portions[index] = piece, text.rstrip(" ")
        if portions[index][1]:
            break
    return portions


def _span_box(span: Span, extent: tuple[float, float], baseline: float) -> Box:
    """The background, border and link area of a span on one line."""
    style = span.style
    box = Box(style.but(position="static") if style.has_effects else style)
    edges = box.edges(0.0)
    box.x, box.width = extent[0], extent[1] - extent[0]
    box.y = baseline - span.rise - style.font.ascent * style.font_size - edges.top
    box.height = (style.font.ascent + style.font.descent) * style.font_size + edges.top + edges.bottom
    if span.link:
        box.need_extra().link = span.link
    return box
