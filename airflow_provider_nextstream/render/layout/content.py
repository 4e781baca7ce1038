"""Gathers what is inside one block: white space is collapsed, and inline content between blocks gets a box."""

import re
from itertools import pairwise

from airflow_provider_nextstream.render.layout.block import Block, RichText, Text
from airflow_provider_nextstream.render.layout.box import Box
from airflow_provider_nextstream.render.layout.pieces import OBJECT, Edge, Piece, Segment, Span
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.text import JOINER, are_joined, in_case

WHITE_SPACE = " \t\n\r\f"
_COLLAPSIBLE = re.compile(f"[{WHITE_SPACE}]+")
_WORD_START = re.compile(r"(?<![\w'’])[^\W\d_]")


def collapse_spaces(text: str) -> str:
    return _COLLAPSIBLE.sub(" ", text) if "  " in text or not text.isprintable() else text


class Content:
    __slots__ = ("_after_space", "_segments", "blocks", "has_inline", "style")

    def __init__(self, style: Style) -> None:
        self.style = style
        self.blocks: list[Box] = []
        self.has_inline = False  # since the last block
        self._segments: list[Segment] = [[]]
        self._after_space = True

    def add_text(self, text: str, style: Style, span: Span | None) -> None:
        if not style.plain_text:
            text = _transformed(text, style.text_transform, self._after_space)
        if style.white_space in ("normal", "nowrap"):
            self._add_collapsed(text, style, span)
            return
        for index, line in enumerate(text.split("\n")):
            if index:
                self.break_line()
            if style.white_space == "pre-line":
                self._add_collapsed(line, style, span)
            elif line := line.rstrip("\r"):
                self._add(Piece(line.expandtabs(), style, span))

    def add_inline_box(self, box: Box, around: Style, span: Span | None) -> None:
        self._add(Piece(OBJECT, around, span, box))

    def open_span(self, span: Span, outer: Span | None) -> Span:
        self._add_edge(span, outer, opens=True)
        return span

    def close_span(self, span: Span, outer: Span | None) -> None:
        self._add_edge(span, outer, opens=False)

    def break_line(self) -> None:
        self._trim()
        self._segments.append([])
        self.has_inline = self._after_space = True

    def add_block(self, box: Box) -> None:
        if self.has_inline and box.style.in_flow:
            self._close_paragraph()
        elif len(self._segments) > 1:
            # A float or placeholder goes level with the start of the text since the last forced line break.
            current, after_space = self._segments[-1], self._after_space
            self._segments[-1] = []
            self._close_paragraph()
            self._segments, self._after_space, self.has_inline = [current], after_space, bool(current)
        self.blocks.append(box)

    def children(self) -> list[Box]:
        if self.has_inline:
            self._close_paragraph()
        return self.blocks

    def as_block(self) -> Box:
        return Block(self.style, self.children()) if self.blocks else self._paragraph(self.style)

    def _add_edge(self, span: Span, outer: Span | None, *, opens: bool) -> None:
        edges = span.style.edges or span.style.edges_in(0.0)
        is_left = opens == (span.style.direction == "ltr")
        margin, inset = (edges.margin_left, edges.left) if is_left else (edges.margin_right, edges.right)
        if margin or inset:
            pieces = [Edge(span, outer, margin, opens=opens), Edge(span, span, inset, opens=opens)]
            self._segments[-1] += pieces if opens else reversed(pieces)
            self.has_inline = True

    def _add_collapsed(self, text: str, style: Style, span: Span | None) -> None:
        text = collapse_spaces(text)
        if text := text.lstrip(" ") if self._after_space else text:
            self._add(Piece(text, style, span))
            self._after_space = text[-1] == " "

    def _add(self, piece: Piece) -> None:
        self._segments[-1].append(piece)
        self.has_inline, self._after_space = True, False

    def _trim(self) -> None:
        if self._after_space:
            segment = self._segments[-1]
            for piece in reversed(segment):
                if piece.text == " ":
                    segment.remove(piece)
                    break
                if piece.text:
                    piece.text = piece.text.rstrip(" ")
                    break

    def _close_paragraph(self) -> None:
        style = self.style.bare()
        if style.text_indent and any(block.style.in_flow for block in self.blocks):
            style = style.but(text_indent=0.0)
        self.blocks.append(self._paragraph(style))
        self._segments, self.has_inline, self._after_space = [[]], False, True

    def _paragraph(self, style: Style) -> Box:
        self._trim()
        segments = self._segments if self._segments[-1] else self._segments[:-1]
        if len(segments) == 1 and len(segments[0]) == 1:
            piece = segments[0][0]
            if (
                piece.style is self.style
                and not (piece.box or piece.span)
                and style.white_space in ("normal", "nowrap")
            ):
                return Text(style, piece.text)
        if style.direction == "rtl":
            _join_letters(segments)
        return RichText(style, segments)


def _join_letters(segments: list[Segment]) -> None:
    for segment in segments:
        for before, after in pairwise(segment):
            if are_joined(before.text, after.text):
                before.text, after.text = before.text + JOINER, JOINER + after.text


def _transformed(text: str, transform: str, starts_word: bool) -> str:
    if transform == "capitalize":
        return _WORD_START.sub(lambda letter: letter[0].title() if letter.start() or starts_word else letter[0], text)
    if transform in ("uppercase", "none"):
        return text if transform == "none" else text.upper()
    return text.lower() if transform == "lowercase" else in_case(text, *transform.split()[:2])
