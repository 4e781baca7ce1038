"""Gradients, which are painted in flat colours. Leaving one out would leave white text on white paper."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Color,
    Context,
    Length,
    Relative,
    Token,
    Tokens,
    angle,
    color,
    function_name,
    keyword,
    length,
    mean_color,
    resolve,
    significant,
    split_at,
)

Stop: TypeAlias = tuple[Color, Length | None]
Band: TypeAlias = tuple[float, float, Color]  # from where to where on the gradient's line

_SIDES = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}
_NOMINAL_LENGTH = 100.0
# On a line of that length: a change within less than this is an edge, and a longer stretch of one colour is a band.
_EDGE, _BAND = 3.0, 25.0
_FAINT = 0.25
_ONE_TONE = 0.35


@dataclass(frozen=True, slots=True)
class Gradient:
    stops: tuple[Stop, ...]
    towards: tuple[float, float]  # across and down; both are 1 or -1 for a corner
    repeats: bool
    is_even: bool  # it is one soft blend, for which its mean colour can stand

    @property
    def mean(self) -> Color:
        return mean_color([paint for paint, _ in self.stops], [1.0] * len(self.stops), len(self.stops))

    @property
    def is_one_tone(self) -> bool:
        """Whether text that shows on one of its colours shows on all, as with a glossy bar."""
        channels = zip(*(paint for paint, _ in self.stops), strict=True)
        return all(max(channel) - min(channel) <= _ONE_TONE for channel in channels)

    def heading(self, width: float, height: float) -> tuple[float, float]:
        """The direction of its line in a box, as a unit vector."""
        across, down = self.towards
        if abs(across) == abs(down) == 1:
            across, down = across * height, down * width
        size = math.hypot(across, down)
        return across / size, down / size

    def bands(self, extent: float) -> list[Band]:
        """Each stretch between two stops in its mean colour. They cover a line of this length, or one period."""
        placed = _placed(self.stops, extent)
        if not self.repeats or placed[0][1] == placed[-1][1]:
            placed = [(placed[0][0], min(placed[0][1], 0.0)), *placed, (placed[-1][0], max(placed[-1][1], extent))]
        return [
            (start, end, mean_color((first, second), (1, 1), 2))
            for (first, start), (second, end) in pairwise(placed)
            if end > start
        ]


def gradient(token: Token, context: Context) -> Gradient | None:
    name, parts = function_name(token), split_at(token.arguments, ",")
    stops = tuple(stop for part in parts for stop in _stops(part, context))
    if not any(paint[3] for paint, _ in stops):
        return None
    placed = _placed(stops, _NOMINAL_LENGTH)
    has_edge = any(first != second and end - start < _EDGE for (first, start), (second, end) in pairwise(placed))
    if "linear" not in name:
        # As one colour, a pie chart would tell nothing, and a pattern of dots would darken the page.
        if has_edge and any(paint[3] > _FAINT for paint, _ in stops):
            raise BadValueError
        return Gradient(stops, _SIDES["bottom"], repeats=False, is_even=True)
    repeats = "repeating" in name
    has_band = max(placed[0][1], _NOMINAL_LENGTH - placed[-1][1]) > _BAND or any(
        first == second and end - start > _BAND for (first, start), (second, end) in pairwise(placed)
    )
    has_length = any(resolve(at or 0.0, 0.0) for _, at in stops)
    is_even = len({paint for paint, _ in stops}) == 1 or not (has_edge or has_band or has_length or repeats)
    return Gradient(stops, _towards(parts[0], is_prefixed=name.startswith("-")), repeats, is_even)


def _stops(part: Tokens, context: Context) -> list[Stop]:
    """None for a part that gives the direction or shape."""
    if part and function_name(part[0]) in ("from", "to", "color-stop"):  # of -webkit-gradient()
        part = significant(part[0].arguments)[-1:]
    for token in part:
        with suppress(BadValueError):
            paint = color(token, context)
            break
    else:
        return []
    return [(paint, _place(other, context)) for other in part if other is not token] or [(paint, None)]


def _place(token: Token, context: Context) -> Length:
    try:
        return length(token, context)
    except BadValueError:
        return Relative(angle(token) / math.tau)


def _placed(stops: tuple[Stop, ...], extent: float) -> list[tuple[Color, float]]:
    """No stop lies before an earlier one, and those that name no place are spread evenly."""
    known = {0: 0.0, len(stops) - 1: extent} | {
        index: resolve(at, extent) for index, (_, at) in enumerate(stops) if at is not None
    }
    places = [known[0]]
    for before, after in pairwise(sorted(known)):
        start, end = places[-1], max(known[after], places[-1])
        places += [start + (end - start) * step / (after - before) for step in range(1, after - before + 1)]
    return [(paint, at) for (paint, _), at in zip(stops, places, strict=True)]


def _towards(part: Tokens, *, is_prefixed: bool) -> tuple[float, float]:
    """The prefixed functions name the side that they start from, and count angles as geometry does."""
    sides = [_SIDES[word] for word in map(keyword, part) if word in _SIDES]
    sign = -1 if is_prefixed else 1
    across, down = (sign * sum(side[axis] for side in sides) for axis in (0, 1))
    if across or down:
        return across, down
    if part and part[0].type in ("dimension", "number"):
        turn = math.pi / 2 - angle(part[0]) if is_prefixed else angle(part[0])
        return round(math.sin(turn), 9), round(-math.cos(turn), 9)
    return _SIDES["bottom"]
