"""One page's content stream, which repeats no setting that is already in force."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from airflow_provider_nextstream.render.paint.lettering import FaceUse, without_empty_strings
from airflow_provider_nextstream.render.paint.objects import NUMBERS, number, precise

Color = tuple[float, float, float, float]  # red, green, blue and alpha, from 0 to 1
Radii = tuple[float, float, float, float]  # clockwise from the top left

# How far from a corner a Bézier control point lies, as a part of the radius, for a quarter circle.
_CORNER = 1 - 0.5523


class Link(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    url: str


class Page:
    """`operators` holds a %s for each of `texts`, which `codes` will translate."""

    def __init__(self, width: float, height: float, opacities: dict[str, int]) -> None:
        self.width = width
        self.height = height
        self.operators = [f"1 0 0 -1 0 {number(height)} cm\n"]
        self.texts: list[str] = []
        self.codes: list[dict[int, str]] = []
        self.links: list[Link] = []
        self._opacities = opacities  # the document's, each with the number of its graphics state
        self.in_text = False
        self.fill: Color | None = None
        self.face: FaceUse | None = None
        self.fading = 1.0
        self._opacity = 1.0
        self._pen = ""
        self._saved: list[tuple[Color | None, FaceUse | None, float, float, str]] = []

    def begin_text(self) -> None:
        if not self.in_text:
            self.in_text = True
            self.operators.append("BT\n")

    def draw(self, operators: str) -> None:
        """Anything but text."""
        if self.in_text:
            self.in_text = False
            self.operators.append("ET\n")
        self.operators.append(operators)

    def show(self, face: FaceUse, spelled: str, position: str) -> None:
        """Without a position it goes on from the text before it, and within the same string if the face is the same."""
        if not position and face is self.face:
            self.texts[-1] += spelled
            return
        self.set_face(face)
        self.operators.append(f"{position}[(%s)]TJ\n")
        self.texts.append(spelled)
        self.codes.append(face.codes)

    def set_face(self, face: FaceUse) -> None:
        if face is not self.face:
            self.face = face
            self.operators.append(f"{face.selection} 1 Tf\n")

    def set_fill(self, color: Color) -> None:
        self.set_opacity(color[3])
        self.fill = color
        self.operators.append(_color_operator(color, "rg"))

    def set_pen(self, color: Color, thickness: float, dash: Sequence[float] = ()) -> None:
        self.set_opacity(color[3])
        pen = f"{number(thickness, 4)} w[{precise(*dash)}]0 d {_color_operator(color, 'RG')}"
        if pen != self._pen:
            self._pen = pen
            self.operators.append(pen)

    def set_opacity(self, alpha: float) -> None:
        opacity = alpha * self.fading
        if opacity != self._opacity:
            self._opacity = opacity
            self.fill = None  # a fill colour in force vouches for its opacity too
            state = self._opacities.setdefault(number(min(max(opacity, 0), 1), 3), len(self._opacities))
            self.operators.append(f"/GS{state} gs\n")

    def push(self) -> None:
        self.draw("q\n")
        self._saved.append((self.fill, self.face, self.fading, self._opacity, self._pen))

    def pop(self) -> None:
        self.draw("Q\n")
        self.fill, self.face, self.fading, self._opacity, self._pen = self._saved.pop()

    def pop_all(self) -> None:
        while self._saved:
            self.pop()

    def content(self) -> bytes:
        """Only after the fonts are embedded."""
        self.draw("")
        self.pop_all()
        operators = "".join(self.operators) % tuple(map(str.translate, self.texts, self.codes))
        return without_empty_strings(operators).encode("latin-1")


def rectangle_path(x: float, y: float, width: float, height: float, radii: Radii | None) -> str:
    if not radii or not any(radii):
        return f"{NUMBERS[x]} {NUMBERS[y]} {NUMBERS[width]} {NUMBERS[height]} re"
    top_left, top_right, bottom_right, bottom_left = _fitted(radii, width, height)
    right, bottom = x + width, y + height
    return (
        f"{_points((x + top_left, y))} m "
        + _corner((right - top_right, y), (right, y), (right, y + top_right))
        + _corner((right, bottom - bottom_right), (right, bottom), (right - bottom_right, bottom))
        + _corner((x + bottom_left, bottom), (x, bottom), (x, bottom - bottom_left))
        + _corner((x, y + top_left), (x, y), (x + top_left, y))
        + "h"
    )


def polygon_path(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{_points(point)} {'l' if index else 'm'}" for index, point in enumerate(points))


def _fitted(radii: Radii, width: float, height: float) -> list[float]:
    """As in CSS, radii that would overlap all shrink alike."""
    a, b, c, d = (max(radius, 0) for radius in radii)
    sides = ((width, a + b), (height, b + c), (width, c + d), (height, d + a))
    factor = min([1, *(length / needed for length, needed in sides if needed)])
    return [a * factor, b * factor, c * factor, d * factor]


def _corner(start: tuple[float, float], corner: tuple[float, float], end: tuple[float, float]) -> str:
    controls = [(corner[0] + (x - corner[0]) * _CORNER, corner[1] + (y - corner[1]) * _CORNER) for x, y in (start, end)]
    return f"{_points(start)} l {_points(*controls, end)} c "


def _points(*points: tuple[float, float]) -> str:
    return " ".join([f"{NUMBERS[x]} {NUMBERS[y]}" for x, y in points])


@lru_cache(maxsize=1024)
def _color_operator(color: Color, operator: str) -> str:
    return f"{' '.join(number(min(max(channel, 0), 1), 3) for channel in color[:3])} {operator}\n"
