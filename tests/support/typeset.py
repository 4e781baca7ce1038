"""Typesets HTML and tells where everything went."""

import io
from dataclasses import dataclass, field
from typing import NamedTuple

from PIL import Image

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout import Typesetter
from airflow_provider_nextstream.render.paint import Canvas

# Round numbers: the page area is 400 by 300 points, at (50, 50), and a line is 20 points high.
SMALL_PAGE = """
@page { size: 500pt 400pt; margin: 50pt }
html { font-size: 10pt; line-height: 20pt }
body, p { margin: 0 }
table { border-spacing: 0 }
td, th { padding: 0 }
"""


class Text(NamedTuple):
    page: int
    x: float
    baseline: float
    right: float
    text: str
    size: float
    color: tuple
    font: object


class Rect(NamedTuple):
    page: int
    x: float
    y: float
    width: float
    height: float
    paint: object


@dataclass
class Printed:
    """What was drawn. Pages count from 1."""

    canvas: Canvas = None
    texts: list[Text] = field(default_factory=list)
    rects: list[Rect] = field(default_factory=list)
    images: list[Rect] = field(default_factory=list)
    links: list[Rect] = field(default_factory=list)

    def __getitem__(self, text):
        (found,) = [each for each in self.texts if each.text.strip() == text]
        return found

    @property
    def pages(self):
        return self.canvas.page_count

    def words(self, page=None):
        return [word for each in self.texts if page in (None, each.page) for word in each.text.split()]

    def at(self, text):
        """The left end and the top of the line, within SMALL_PAGE's page area."""
        found = self[text]
        above = 10 + (found.font.ascent - found.font.descent) * 5
        return round(found.x - 50, 1), round(found.baseline - above - 50, 1)


class _RecordingCanvas(Canvas):
    def __init__(self):
        super().__init__()
        self.printed = Printed(self)

    def text(self, x, baseline, text, font, size, color, letter_spacing=0.0, word_spacing=0.0, rtl=False):
        width = font.width(text) * size + letter_spacing * len(text) + word_spacing * text.count(" ")
        self.printed.texts.append(Text(self.page_count, x, baseline, x + width, text, size, color, font))
        super().text(x, baseline, text, font, size, color, letter_spacing, word_spacing, rtl)

    def rect(self, x, y, width, height, color, radii=None):
        self.printed.rects.append(self._rounded(x, y, width, height, color))
        super().rect(x, y, width, height, color, radii)

    def image(self, image, x, y, width, height):
        self.printed.images.append(self._rounded(x, y, width, height, image))
        super().image(image, x, y, width, height)

    def link(self, x, y, width, height, url):
        self.printed.links.append(self._rounded(x, y, width, height, url))
        super().link(x, y, width, height, url)

    def _rounded(self, x, y, width, height, paint):
        return Rect(self.page_count, *(round(value, 2) for value in (x, y, width, height)), paint)


def png(width=80, height=40):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(file, "PNG")
    return file.getvalue()


_TYPESETTER = Typesetter(Assets({"logo.png": png()}))


def typeset(html, css="", *, files=None, typesetter=None):
    """On SMALL_PAGE. Unless other files are given, the folder holds logo.png, 60 by 30 points."""
    typesetter = typesetter or (_TYPESETTER if files is None else Typesetter(Assets(files)))
    canvas = _RecordingCanvas()
    typesetter.typeset(f"<!DOCTYPE html><style>{SMALL_PAGE}{css}</style>{html}", canvas, base="page.html")
    return canvas.printed


def lines(count, prefix="line"):
    return "<br>".join(f"{prefix}{number}" for number in range(count))
