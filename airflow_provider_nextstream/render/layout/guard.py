"""Refuses a page whose text overlaps other text, is covered or clipped, or leaves the paper.

The flow cannot do any of that, so a page is inspected only if something on it was positioned, pulled by a negative
margin, or short of room.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.layout.box import Line
from airflow_provider_nextstream.render.paint.matrix import Matrix

Bounds: TypeAlias = tuple[float, float, float, float]  # top, bottom, left, right
# Where, how many boxes of text were drawn before, and for a cover the fault that it would cause; for text, nothing.
_Spot: TypeAlias = tuple[Bounds, int, str]

_IDENTITY: Matrix = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
# Text is taken to fill this much of its size above the baseline; tight lines may touch ascenders and descenders.
_BODY_HEIGHT = 0.65
_TOLERANCE = 0.5


class Setting(NamedTuple):
    """What is in force while a layer is painted."""

    matrix: Matrix
    is_backdrop: bool  # faded or behind the flow, like a watermark or a stamp: meant to be printed over
    clip: Bounds


class Guard:
    def __init__(self, number: int, width: float, height: float, *, is_needed: bool) -> None:
        self.is_needed = is_needed
        self.drawn: list[tuple[Sequence[Line], float, float]] = []  # with the origin of each
        self.setting = Setting(_IDENTITY, False, (0.0, height, 0.0, width))
        self._number = number
        self._stretches = [(0, self.setting)]  # from which index in `drawn` each setting holds
        self._covers: list[_Spot] = []

    def enter(self, setting: Setting) -> None:
        self.setting = setting
        self._stretches.append((len(self.drawn), setting))

    def clip(self, x: float, y: float, width: float, height: float) -> None:
        top, bottom, left, right = _transformed((y, y + height, x, x + width), self.setting.matrix)
        outer = self.setting.clip
        clip = max(top, outer[0]), min(bottom, outer[1]), max(left, outer[2]), min(right, outer[3])
        self.enter(self.setting._replace(clip=clip))

    def cover(self, x: float, y: float, width: float, height: float, fault: str) -> None:
        """No text drawn so far may lie here."""
        if not self.setting.is_backdrop and not self.setting.matrix[1]:
            self._covers.append(
                (_transformed((y, y + height, x, x + width), self.setting.matrix), len(self.drawn), fault)
            )

    def keep_on_page(self, x: float, baseline: float, width: float) -> None:
        self._check_inside(_transformed((baseline, baseline, x, x + width), self.setting.matrix), self.setting.clip)

    def inspect(self) -> None:
        if not self.is_needed:
            return
        reaching: list[_Spot] = []
        for spot in sorted([*self._texts(), *self._covers]):
            (top, _, left, right), order, fault = spot
            reaching = [other for other in reaching if other[0][1] > top + _TOLERANCE]
            for (_, _, other_left, other_right), other_order, other_fault in reaching:
                if other_left >= right - _TOLERANCE or left >= other_right - _TOLERANCE or (fault and other_fault):
                    continue
                if not (fault or other_fault):
                    raise self.refusal("text is printed over other text", top, max(left, other_left))
                if other_order < order if fault else order < other_order:
                    raise self.refusal(fault or other_fault, top, max(left, other_left))
            reaching.append(spot)

    def _texts(self) -> Iterator[_Spot]:
        stops = [*(start for start, _ in self._stretches[1:]), len(self.drawn)]
        for (start, (matrix, is_backdrop, clip)), stop in zip(self._stretches, stops, strict=True):
            is_turned = abs(matrix[1]) > 1e-6 and abs(matrix[0]) > 1e-6
            if is_backdrop and is_turned:
                continue  # a diagonal watermark may run off the corners
            for order, (lines, x, y) in enumerate(self.drawn[start:stop], start):
                for line in lines:
                    for left, baseline, text, style, width, _, _ in line[3]:
                        if not style.is_legible or text.isspace():
                            continue
                        bounds = (
                            y + baseline - style.font_size * _BODY_HEIGHT,
                            y + baseline,
                            x + left,
                            x + left + width,
                        )
                        bounds = _transformed(bounds, matrix)
                        self._check_inside(bounds, clip)
                        if not (is_backdrop or is_turned or style.color[3] < 0.5):
                            yield bounds, order, ""

    def _check_inside(self, bounds: Bounds, clip: Bounds) -> None:
        top, bottom, left, right = bounds
        if max(clip[0] - top, bottom - clip[1], clip[2] - left, right - clip[3]) > _TOLERANCE:
            raise self.refusal("text runs off the paper or out of a box that clips it", top, left)

    def refusal(self, fault: str, y: float, x: float) -> DocumentError:
        return DocumentError(
            ErrorCode.RENDER_EXCEPTION,
            f"On page {self._number}, {y * 25.4 / 72:.0f} mm from the top and {x * 25.4 / 72:.0f} mm from the left, "
            f"{fault}. Give it more room or smaller type. A header or footer gets its room from the @page margin.",
        )


def _transformed(bounds: Bounds, matrix: Matrix) -> Bounds:
    if matrix is _IDENTITY:
        return bounds
    a, b, c, d, e, f = matrix
    corners = [(x, y) for x in bounds[2:] for y in bounds[:2]]
    xs, ys = [a * x + c * y + e for x, y in corners], [b * x + d * y + f for x, y in corners]
    return min(ys), max(ys), min(xs), max(xs)
