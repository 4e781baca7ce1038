"""Puts the pieces of a line that mixes directions in order from left to right."""

from collections.abc import Iterator
from itertools import groupby
from typing import TypeAlias

from airflow_provider_nextstream.render.layout.pieces import OBJECT, Edge, Portion, Span
from airflow_provider_nextstream.render.text import starts_rtl, visual_runs

Placed: TypeAlias = tuple[Portion, bool]  # and whether it runs from right to left

_LEFT_TO_RIGHT_MARK, _RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"


def in_visual_order(portions: list[Portion], rtl: bool) -> list[Placed]:
    """A span's margin and padding take no part, or they would cut a number in two. They go around its content."""
    filled = {span for piece, text in portions if text for span in _ancestry(piece.span)}
    edges = [piece for piece, _ in portions if isinstance(piece, Edge) and piece.owner in filled]
    ordered = list(_ordered([portion for portion in portions if portion[0] not in edges], 0, rtl))
    # From the inside out: padding lies within its span, and a margin in the parent.
    for edge in sorted(edges, key=lambda edge: (-len(_ancestry(edge.owner)), edge.span is not edge.owner)):
        inside = [index for index, ((piece, _), _) in enumerate(ordered) if edge.owner in _ancestry(piece.span)]
        is_left = edge.opens == (edge.style.direction == "ltr")
        ordered.insert(inside[0] if is_left else inside[-1] + 1, ((edge, ""), rtl))
    return ordered


def continued(portions: list[Portion], after_latin: bool) -> tuple[list[Portion], bool]:
    """A line of a right-to-left paragraph, and whether the last letter so far runs from left to right.

    Lines are ordered one by one, but groups of digits follow the letter before them, as in an IBAN that wraps.
    """
    loose = [i for i, (piece, text) in enumerate(portions) if text and not (piece.box or _isolate_at(piece.span, 0))]
    line = "".join(portions[index][1] for index in loose)
    if after_latin and line and not line[0].isalpha():
        piece, text = portions[loose[0]]
        portions[loose[0]] = piece, _LEFT_TO_RIGHT_MARK + text
    return portions, not starts_rtl(line[::-1] + (_LEFT_TO_RIGHT_MARK if after_latin else _RIGHT_TO_LEFT_MARK))


def _ordered(portions: list[Portion], depth: int, rtl: bool) -> Iterator[Placed]:
    """An isolated span counts as one neutral character, and what is inside it is ordered by itself."""
    units: list[tuple[Span | None, list[Portion]]] = []
    for isolate, group in groupby(portions, key=lambda portion: _isolate_at(portion[0].span, depth)):
        members = list(group)
        units += [(isolate, members)] if isolate else [(None, [member]) for member in members]
    stand_ins = [OBJECT if isolate else members[0][1] or OBJECT for isolate, members in units]
    for index, text, is_reversed in visual_runs(stand_ins, rtl):
        isolate, members = units[index]
        if isolate:
            yield from _ordered(members, depth + 1, isolate.style.direction == "rtl")
        else:
            piece, whole = members[0]
            yield (piece, whole and text), is_reversed


def _isolate_at(span: Span | None, depth: int) -> Span | None:
    isolates = [each for each in reversed(_ancestry(span)) if each.style.unicode_bidi != "normal"]
    return isolates[depth] if depth < len(isolates) else None


def _ancestry(span: Span | None) -> list[Span]:
    found = []
    while span:
        found.append(span)
        span = span.parent
    return found
