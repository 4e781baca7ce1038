"""The whole way from HTML to a drawn canvas."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_HTML_DEPTH, MAX_PAGES
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.html.document import Document, SheetSource
from airflow_provider_nextstream.render.layout.block import Block
from airflow_provider_nextstream.render.layout.box import Box, Mark
from airflow_provider_nextstream.render.layout.breaks import has_ink, mark_forced_breaks
from airflow_provider_nextstream.render.layout.builder import Builder
from airflow_provider_nextstream.render.layout.counters import Counters, PageValues
from airflow_provider_nextstream.render.layout.decoration import draw_background, draw_border
from airflow_provider_nextstream.render.layout.furniture import Furniture
from airflow_provider_nextstream.render.layout.generator import Generator
from airflow_provider_nextstream.render.layout.guard import Guard
from airflow_provider_nextstream.render.layout.paginate import PageCutter
from airflow_provider_nextstream.render.layout.painter import Painter
from airflow_provider_nextstream.render.layout.positioning import Area, place_positioned
from airflow_provider_nextstream.render.layout.source import Source
from airflow_provider_nextstream.render.paint import Canvas
from airflow_provider_nextstream.render.style.cascade import Cascade, default_sheet
from airflow_provider_nextstream.render.style.computed import NO_BACKGROUND, Style
from airflow_provider_nextstream.render.style.literals import lift_literals
from airflow_provider_nextstream.render.style.pages import PageStyle, PageStyles
from airflow_provider_nextstream.render.text import clean

_MOST_CASCADES = 32
_MOST_CASCADE_ENTRIES = 20_000
_MOST_LAYOUT_TRIES = 4
# An element can imply a table, a group, a row and a cell, and each of those takes several calls to lay out.
_FRAMES_PER_ELEMENT = 30


class _Page(NamedTuple):
    style: PageStyle
    boxes: list[Box]

    def marks(self) -> list[Mark]:
        return [mark for root in self.boxes for mark in root.marks()]


class Typesetter:
    """Keeps the styles of recent documents, so a worker should use one for all of them."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._defaults = default_sheet(assets)
        self._cascades: dict[tuple[tuple[SheetSource, ...], str], tuple[Cascade, PageStyles]] = {}

    def typeset(self, html: str, canvas: Canvas, *, base: str) -> None:
        """`base` is the path in the template folder that relative URLs start from."""
        document = Document(clean(html))
        canvas.title = canvas.title or document.title
        canvas.language = document.language or canvas.language
        sheets, literals = lift_literals(document.sheets)
        cascade, page_styles = self._styles(sheets, base)
        source = Source(self._assets, cascade, base, literals, document.has_inner_links)
        try:
            with _tuned_interpreter():
                _Job(document, source, page_styles).print_on(canvas)
        finally:
            if sum(kept.size for kept, _ in self._cascades.values()) > _MOST_CASCADE_ENTRIES:
                self._cascades.clear()

    def _styles(self, sheets: tuple[SheetSource, ...], base: str) -> tuple[Cascade, PageStyles]:
        if (found := self._cascades.pop((sheets, base), None)) is None:
            cascade = Cascade(self._defaults, sheets, base)
            found = cascade, PageStyles(cascade)
        if len(self._cascades) >= _MOST_CASCADES:
            del self._cascades[next(iter(self._cascades))]
        self._cascades[sheets, base] = found
        return found


class _Job:
    def __init__(self, document: Document, source: Source, styles: PageStyles) -> None:
        self._document = document
        self._styles = styles
        self._root = styles.root(document.root)
        self._page_root = styles.named(document.root, self._root)
        self._source = source
        self._paper: Style | None = None  # whose background fills the page

    def print_on(self, canvas: Canvas) -> None:
        pages = self._settle()
        source, furniture = self._source, Furniture(self._source)
        if not (source.fixed or any(map(_shows_anything, pages[0].boxes))):
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, "The document is blank. Check the template and its data.")
        values = PageValues(0, len(pages))
        for page in pages:
            values = values.next_page(page.marks() if source.has_marks else [])
            style = page.style
            fixed = furniture.fixed_boxes(style, values)
            margin_boxes, too_tall = furniture.margin_boxes(style, values)
            canvas.add_page(*style.style.size)
            self._paint_paper(canvas, style, values.number - 1, len(pages) - values.number)
            guard = Guard(values.number, *style.style.size, is_needed=bool(too_tall) or source.may_collide)
            painter = Painter(canvas, source, guard, style.top)
            sheet = Block(self._root.style.bare(), page.boxes)
            painter.paint_layer(sheet, style.left, style.top, [(box, style.left, style.top) for box in fixed])
            for box in too_tall:
                guard.cover(box.x, box.y, box.width, box.height, "a page header or footer reaches into the text")
            for box in margin_boxes:
                painter.paint_layer(box, 0.0, 0.0)
            guard.inspect()

    def _settle(self) -> list[_Page]:
        """A page number in the flow can change the flow, so such a document is laid out until it stays the same."""
        total = 1
        numbers: list[int] = []
        for _ in range(_MOST_LAYOUT_TRIES):
            self._source.fixed = []
            generator = Generator(self._source, PageValues(1, total), Counters(), numbers)
            pages = self._paginate(self._lay_out(Builder(self._source, generator)))
            if not generator.depends_on_page:
                return pages
            found = [
                (value, number)
                for number, page in enumerate(pages, 1)
                for kind, _, value in page.marks()
                if kind == "counter"
            ]
            page_of = dict(found)
            if len(page_of) < len(found):
                break
            settled = [page_of.get(index, 1) for index in range(generator.page_counters)]
            if len(pages) == total and settled == (numbers or [1] * len(settled)):
                return pages
            total, numbers = len(pages), settled
        raise DocumentError(
            ErrorCode.RENDER_EXCEPTION,
            "A page number in the flow has no single value. Put it in an @page margin box or a fixed element.",
        )

    def _lay_out(self, builder: Builder) -> Box:
        root = builder.box(self._document.root, self._root)
        if self._root.style.display == "none":
            root = Block(self._root.style.bare(), ())
        # The background of <html>, or else of <body>, belongs to the paper.
        for box in (root, *root.parts[-1:]):
            if box.style.fill or box.style.background_image:
                self._paper, box.style = box.style, box.style.but(**NO_BACKGROUND)
                break
        pages = [self._styles.of(self._page_root, number) for number in (1, 2, 3)]
        width, height = min(page.width for page in pages), pages[0].height
        edges = root.edges(width)
        root.x, root.y = edges.margin_left, edges.margin_top
        room = width - edges.margin_left - edges.margin_right
        root.lay_out(root.choose_width(room, width, edges, shrink=False), edges, height)
        if self._source.has_absolutes:
            place_positioned(root, Area(None, 0.0, 0.0, width, height))
        if self._source.has_forced_breaks:
            mark_forced_breaks(root)
        return root

    def _paginate(self, galley: Box) -> list[_Page]:
        pages: list[_Page] = []
        style_of, root = self._styles.of, self._page_root
        blank: list[Box] = []  # what would have made an empty page goes on the next
        rest: Box | None = galley
        while rest is not None:
            if len(pages) >= MAX_PAGES:
                raise DocumentError(ErrorCode.LIMIT_EXCEEDED, f"The document has more than {MAX_PAGES:,} pages.")
            style = style_of(root, len(pages) + 1)
            cutter = PageCutter(style.height, style_of(root, len(pages) + 2).height)
            head, rest = cutter.cut_page(rest)
            self._source.may_collide |= cutter.is_delicate
            if not has_ink(head) and (rest is not None or pages):
                blank += [] if pages and not self._source.has_marks else [_marks_only(head)]
                continue
            pages.append(_Page(style, [*blank, head]))
            blank = []
            next_is_right = (len(pages) % 2 == 0) == (root.direction == "ltr")
            if cutter.next_side == ("left" if next_is_right else "right") and rest is not None and has_ink(rest):
                pages.append(_Page(style_of(root, len(pages) + 1, blank=True), []))
        pages[-1].boxes.extend(blank)
        return pages

    def _paint_paper(self, canvas: Canvas, page: PageStyle, pages_before: int, pages_after: int) -> None:
        (width, height), margins, assets = page.style.size, page.margins, self._source.assets
        if page.style.decorated:
            draw_background(canvas, assets, page.style, 0.0, 0.0, width, height)
        inner = (
            margins.margin_left,
            margins.margin_top,
            width - margins.margin_left - margins.margin_right,
            height - margins.margin_top - margins.margin_bottom,
        )
        if self._paper:
            draw_background(canvas, assets, self._paper, *inner, (pages_before * inner[3], pages_after * inner[3]))
        if page.style.has_border:
            draw_border(canvas, page.style, *inner)


def _shows_anything(box: Box) -> bool:
    return has_ink(box) or box.style.decorated or any(map(_shows_anything, box.shown()))


def _marks_only(root: Box) -> Box:
    holder = Box(root.style.bare())
    holder.need_extra().marks = root.marks()
    return holder


@contextmanager
def _tuned_interpreter() -> Iterator[None]:
    """Boxes are many and all in use until the end, so the cycle collector would only go over them again and again."""
    was_collecting = gc.isenabled()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_HTML_DEPTH * _FRAMES_PER_ELEMENT))
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
