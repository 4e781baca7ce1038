"""ReportLab Platypus, with its C accelerator, fonts and logo loaded once, and a Paragraph only where text must wrap."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from reportlab import rl_config
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, Image, LongTable, PageTemplate, Paragraph, TableStyle

from benchmarks.engines.cases import Case, MakePdf
from benchmarks.engines.documents import Data
from benchmarks.engines.workspace import folder

_WIDTHS = [170 * mm * share for share in (0.14, 0.48, 0.10, 0.14, 0.14)]
_BODY = ParagraphStyle("body", fontName="regular", fontSize=9, leading=12, spaceAfter=8)
_TITLE = ParagraphStyle("title", fontName="bold", fontSize=18, leading=24, spaceBefore=8, spaceAfter=8)
_TOTAL = ParagraphStyle("total", _BODY, fontName="bold", alignment=TA_RIGHT, spaceBefore=8)
_TABLE = [
    ("FONT", (0, 0), (-1, -1), "regular", 9, 12),
    ("FONT", (0, 0), (-1, 0), "bold", 9, 12),
    ("BACKGROUND", (0, 0), (-1, 0), "#0f5c63"),
    ("TEXTCOLOR", (0, 0), (-1, 0), "#ffffff"),
    ("LINEBELOW", (0, 1), (-1, -1), 0.5, "#cccccc"),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("ALIGN", (2, 0), (-1, -1), "RIGHT"),
    ("LEFTPADDING", (0, 0), (-1, -1), 4),
    ("RIGHTPADDING", (0, 0), (-1, -1), 4),
]


def prepare(case: Case) -> MakePdf | None:
    # The open-source edition writes no PDF/A, orders no right-to-left text and embeds no CFF font such as Noto CJK.
    if case.archival or case.language != "en":
        return None
    _set_up()
    if case.is_starter:
        from benchmarks.engines.with_reportlab_starters import starter_pdf

        return lambda data: starter_pdf(case.design, data)
    logo = Image(io.BytesIO((folder() / "logo.png").read_bytes()), 40 * mm, 12 * mm, hAlign="LEFT")
    return lambda data: build([logo, *_story(data)], data["title"], margin=20 * mm, number_x=97 * mm)


def build(
    story: list[Any], title: str, *, margin: float, number_x: float, decorate: Callable[[Canvas], None] | None = None
) -> bytes:
    """One pass: the count of pages is a form, drawn on each page and filled in at the end."""

    def on_page(canvas: Canvas, document: BaseDocTemplate) -> None:
        label = f"Page {document.page} of "
        canvas.saveState()
        if decorate:
            decorate(canvas)
        canvas.setFont("regular", 8)
        canvas.drawString(number_x, 11 * mm, label)
        canvas.translate(number_x + canvas.stringWidth(label), 11 * mm)
        canvas.doForm("pages")
        canvas.restoreState()

    output = io.BytesIO()
    frame = Frame(20 * mm, margin, 170 * mm, A4[1] - margin - 20 * mm, 0, 0, 0, 0)
    pages = [PageTemplate(frames=[frame], onPage=on_page)]
    document = BaseDocTemplate(output, pagesize=A4, pageTemplates=pages, title=title, initialFontName="regular")
    document.build(story, canvasmaker=_CountingCanvas)
    return output.getvalue()


class _CountingCanvas(Canvas):  # type: ignore[misc]
    def save(self) -> None:
        self.beginForm("pages")
        self.setFont("regular", 8)
        self.drawString(0, 0, str(self.getPageNumber() - 1))
        self.endForm()
        super().save()


@cache
def _set_up() -> None:
    rl_config.useA85 = False
    rl_config.shapeChecking = False
    for face in ("regular", "bold"):
        pdfmetrics.registerFont(TTFont(face, str(folder() / f"{face}.ttf")))
    pdfmetrics.registerFontFamily("regular", normal="regular", bold="bold")


def _story(data: Data) -> list[Any]:
    address = "<br/>".join([f"<b>{escape(data['customer'])}</b>", *map(escape, data["address"])])
    story = [Paragraph(escape(data["title"]), _TITLE), Paragraph(address, _BODY)]
    if "paragraphs" in data:
        return story + [Paragraph(escape(paragraph), _BODY) for paragraph in data["paragraphs"]]
    rows = [["Item", "Description", "Qty", "Price", "Amount"]]
    for line in data["lines"]:
        rows.append([line["item"], _wrapped(line["description"]), line["quantity"], line["price"], line["amount"]])
    table = LongTable(rows, _WIDTHS, repeatRows=1, style=TableStyle(_TABLE))
    return [*story, table, Paragraph(f"Total {data['total']}", _TOTAL)]


def _wrapped(text: str) -> Any:
    fits = pdfmetrics.stringWidth(text, "regular", 9) <= _WIDTHS[1] - 8
    return text if fits else Paragraph(escape(text), _BODY)
