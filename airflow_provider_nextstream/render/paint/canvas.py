"""What layout draws on."""

import math
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_PAGES
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint.lettering import Lettering
from airflow_provider_nextstream.render.paint.objects import NUMBERS, Image, number, precise
from airflow_provider_nextstream.render.paint.options import PdfOptions
from airflow_provider_nextstream.render.paint.page import Color, Link, Page, Radii, polygon_path, rectangle_path
from airflow_provider_nextstream.render.text import Font, FontBook, starts_rtl
from airflow_provider_nextstream.render.text.bidi import keeps_its_order
from airflow_provider_nextstream.render.text.font import Run
from airflow_provider_nextstream.render.text.typeface import EM

# The page sizes that PDF allows, in points.
_SMALLEST_PAGE, _LARGEST_PAGE = 3, 14_400
_SAFE_URL = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)
_URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;="
# An imitated italic leans by this much, and an imitated bold is outlined by this part of its size.
_SLANT = 0.21
_EMBOLDENING = 0.03
_USUAL_TEXT_SETTINGS = (False, 0.0)  # not outlined, and no letter spacing

_WATERMARK_COLOR = (0.5, 0.5, 0.5, 0.25)
_WATERMARK_LENGTH = 0.7  # of the page's diagonal
_WATERMARK_HEIGHT = 0.22  # of its shorter side, at most
_BUNDLED_FONTS = FontBook(Assets({}))
_NO_OPTIONS = PdfOptions()


class Canvas:
    """One document. Marks are painted in the order of the calls. `fonts` serves the watermark."""

    _page: Page

    def __init__(self, options: PdfOptions = _NO_OPTIONS, fonts: FontBook = _BUNDLED_FONTS) -> None:
        self.title = options.title
        self.language = options.language
        self._options = options
        self._fonts = fonts
        self._pages: list[Page] = []
        self._lettering = Lettering()
        self._images: dict[Image, int] = {}
        self._opacities: dict[str, int] = {}
        self._anchors: dict[str, tuple[Page, float, float]] = {}

    @property
    def page_count(self) -> int:
        return len(self._pages)

    def add_page(self, width: float, height: float) -> None:
        if len(self._pages) >= MAX_PAGES:
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, f"The document has more than {MAX_PAGES:,} pages.")
        if not all(_SMALLEST_PAGE <= side <= _LARGEST_PAGE for side in (width, height)):
            message = f"Each side of a page must be between {_SMALLEST_PAGE} and {_LARGEST_PAGE:,} points."
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, message)
        self._page = Page(width, height, self._opacities)
        self._page.push()  # so that the watermark can start from a clean state
        self._pages.append(self._page)

    def select_page(self, index: int) -> None:
        self._page = self._pages[index]

    def text(
        self,
        x: float,
        baseline: float,
        text: str,
        font: Font,
        size: float,
        color: Color,
        letter_spacing: float = 0.0,
        word_spacing: float = 0.0,
        rtl: bool = False,
    ) -> None:
        """One line, in logical order, with its left edge at `x`. `rtl` is the direction of its paragraph."""
        if size <= 0 or not text:
            return
        page = self._page
        if color != page.fill:
            page.set_fill(color)
        if not page.in_text:
            page.begin_text()
        primary = font.primary
        rtl = rtl and not keeps_its_order(text)
        if rtl or letter_spacing or word_spacing or primary.slant or primary.embolden or not font.is_plain(text):
            self._draw_runs(x, baseline, font.runs(text, rtl), size, color, letter_spacing, word_spacing)
            return
        # Nearly every call ends here, so this is `spell` and `show` for one plain run, without their calls.
        face = self._lettering[primary.typeface]
        if face is not page.face:
            page.set_face(face)
        scale = NUMBERS[size]
        page.operators.append(f"{scale} 0 0 -{scale} {NUMBERS[x]} {NUMBERS[baseline]} Tm[(%s)]TJ\n")
        page.texts.append(text)
        page.codes.append(face.codes)
        face.texts.append(text)

    def rect(self, x: float, y: float, width: float, height: float, color: Color, radii: Radii | None = None) -> None:
        # A viewer draws an empty rectangle as a hairline.
        if width > 0 and height > 0:
            page = self._page
            if color != page.fill:
                page.set_fill(color)
            page.draw(f"{rectangle_path(x, y, width, height, radii)} f\n")

    def outline(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        color: Color,
        thickness: float,
        radii: Radii | None = None,
        dash: tuple[float, ...] = (),
    ) -> None:
        self._stroke(rectangle_path(x, y, width, height, radii), color, thickness, dash)

    def line(
        self, x1: float, y1: float, x2: float, y2: float, color: Color, thickness: float, dash: tuple[float, ...] = ()
    ) -> None:
        self._stroke(polygon_path([(x1, y1), (x2, y2)]), color, thickness, dash)

    def polygon(self, points: Sequence[tuple[float, float]], color: Color) -> None:
        self._page.set_fill(color)
        self._page.draw(f"{polygon_path(points)} f\n")

    def image(self, image: Image, x: float, y: float, width: float, height: float) -> None:
        if width <= 0 or height <= 0:
            return
        if shape := image.fixed_shape:
            fitted_height = min(height, width / shape)
            x += (width - fitted_height * shape) / 2
            y += (height - fitted_height) / 2
            width, height = fitted_height * shape, fitted_height
        a, b, c, d, e, f = image.to_unit_square
        matrix = precise(a * width, b * height, c * width, d * height, x + e * width, y + f * height)
        image_number = self._images.setdefault(image, len(self._images) + 1)
        self._page.set_opacity(1)
        self._page.draw(f"q {matrix} cm/I{image_number} Do Q\n")

    def link(self, x: float, y: float, width: float, height: float, url: str) -> None:
        """Only web, mail and telephone addresses and "#anchor" become links: a PDF can also launch programs."""
        url = url.strip()
        if _SAFE_URL.match(url):
            self._page.links.append(Link(x, y, width, height, quote(url, _URL_PUNCTUATION, errors="replace")))
        elif url.startswith("#"):
            self._page.links.append(Link(x, y, width, height, unquote(url)))

    def anchor(self, name: str, x: float, y: float) -> None:
        self._anchors.setdefault(f"#{name}", (self._page, x, y))

    def push(self) -> None:
        """Clipping, fading and transforms last until the matching `pop`."""
        self._page.push()

    def pop(self) -> None:
        self._page.pop()

    def clip(self, x: float, y: float, width: float, height: float, radii: Radii | None = None) -> None:
        self._page.draw(f"{rectangle_path(x, y, width, height, radii)} W n\n")

    def fade(self, opacity: float) -> None:
        self._page.fading *= opacity
        self._page.fill = None

    def transform(self, a: float, b: float, c: float, d: float, e: float, f: float) -> None:
        self._page.draw(f"{precise(a, b, c, d, e, f)} cm\n")

    def finish(self) -> bytes:
        # Importing fpdf2 takes a quarter of a second, which checking a template need not pay.
        from airflow_provider_nextstream.render.paint.document import write_document
        from airflow_provider_nextstream.render.paint.fpdf_bridge import Resources

        if self._options.watermark:
            for index in range(self.page_count):
                self.select_page(index)
                self._draw_watermark(self._options.watermark)
        resources = Resources(self._lettering.embed(), [image.objects for image in self._images], list(self._opacities))
        return write_document(self._pages, resources, self._anchors, self._options, self.title, self.language)

    def _draw_runs(
        self,
        x: float,
        baseline: float,
        runs: list[Run],
        size: float,
        color: Color,
        letter_spacing: float,
        word_spacing: float,
    ) -> None:
        page = self._page
        scale = NUMBERS[size]
        word_nudge = round(word_spacing / size * EM)
        manner, face = None, None
        settings = _USUAL_TEXT_SETTINGS
        for run in runs:
            choice = run.choice
            spacing = 0 if run.shaped else letter_spacing
            # Within one manner the viewer moves the pen from run to run by itself.
            if manner != (manner := (choice.slant, choice.embolden, spacing)):
                if choice.embolden:
                    page.set_pen(color, size * _EMBOLDENING)
                if settings != (settings := (choice.embolden, spacing)):
                    page.operators.append(f"{2 if choice.embolden else 0} Tr {number(spacing / size, 4)} Tc\n")
                slant = NUMBERS[size * _SLANT * choice.slant]
                position = f"{scale} 0 {slant} -{scale} {NUMBERS[x]} {NUMBERS[baseline]} Tm"
            else:
                position = ""
            # A phrase in a fallback face stays one string, spaces and all, so that it copies out whole.
            if face is None or run.text.strip(" ") or " " not in face.typeface.characters:
                face = self._lettering[choice.typeface]
            page.show(face, face.spell(run, word_nudge), position)
            x += (run.width + word_nudge * run.text.count(" ")) * size / EM + spacing * len(run.text)
        if settings != _USUAL_TEXT_SETTINGS:
            page.operators.append("0 Tr 0 Tc\n")

    def _stroke(self, path: str, color: Color, thickness: float, dash: tuple[float, ...]) -> None:
        if thickness > 0:
            self._page.set_pen(color, thickness, dash)
            self._page.draw(f"{path} S\n")

    def _draw_watermark(self, text: str) -> None:
        page = self._page
        font = self._fonts.select((), 700)
        width = font.width(text)
        if not width or text.isspace():
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, "The watermark has no visible character.")
        diagonal = math.hypot(page.width, page.height)
        size = min(diagonal * _WATERMARK_LENGTH / width, min(page.width, page.height) * _WATERMARK_HEIGHT)
        cos, sin = page.width / diagonal, page.height / diagonal
        page.pop_all()
        page.draw("/Artifact<</Type/Pagination/Subtype/Watermark>>BDC\n")
        self.push()
        self.transform(cos, -sin, sin, cos, page.width / 2, page.height / 2)
        self.text(-width * size / 2, size * 0.35, text, font, size, _WATERMARK_COLOR, rtl=starts_rtl(text))
        self.pop()
        page.draw("EMC\n")
