"""The starters, written again for ReportLab Platypus."""

import re
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, LongTable, Paragraph, Spacer, Table

from benchmarks.engines.documents import Data
from benchmarks.engines.starter_text import payment_code, starter_text
from benchmarks.engines.with_reportlab import build

_BRAND, _TINT, _MUTED, _RULE = "#0f5c63", "#eef5f5", "#62727a", "#dbe3e5"
_BODY = ParagraphStyle("body", fontName="regular", fontSize=9.5, leading=13.8, textColor="#1d2a2e")
_SMALL = ParagraphStyle("small", _BODY, fontSize=8, leading=11.6, textColor=_MUTED)
_PROSE = ParagraphStyle("prose", _BODY, fontSize=10.5, leading=16.3, spaceAfter=4 * mm)
_SUBJECT = ParagraphStyle("subject", _PROSE, fontName="bold", fontSize=14, leading=21, textColor=_BRAND)
_ALL, _TOP, _LAST = ((0, 0), (-1, -1)), ((0, 0), (-1, 0)), ((0, -1), (-1, -1))
_REGULAR = ("FONT", *_ALL, "regular", 9)
_LOGO_BARS = (
    ("#ffffff", ((11, 35), (37, 35), (33, 29), (11, 29))),
    ("#f2b544", ((11, 27), (29, 27), (25, 21), (11, 21))),
    ("#ffffff", ((11, 19), (33, 19), (37, 13), (11, 13))),
)


def starter_pdf(design: str, data: Data) -> bytes:
    text = starter_text(design, data)
    story = [Spacer(0, 29 * mm), _opening(text), Spacer(0, 14 * mm)]
    if "summary" in text:
        style = [_REGULAR, ("FONT", *_LAST, "bold", 12), ("BACKGROUND", *_ALL, _TINT)]
        story += [Table(list(zip(*text["summary"], strict=True)), 42.5 * mm, style=style), Spacer(0, 7 * mm)]
    if "rows" in text:
        style = [_REGULAR, ("ALIGN", (1, 0), (1, -1), "RIGHT"), ("FONT", *_LAST, "bold"), ("BACKGROUND", *_LAST, _TINT)]
        story += [_lines(text), Table(text["totals"], 38 * mm, style=style, hAlign="RIGHT")]
    if "payment" in text:
        story += [Spacer(0, 9 * mm), _payment(text)]
    if "paragraphs" in text:
        story += [Paragraph(escape(text["title"]), _SUBJECT)]
        story += [Paragraph(escape(paragraph), _PROSE) for paragraph in text["paragraphs"]]
        story += [Spacer(0, 8 * mm), Paragraph(f"<b>{escape(text['signed_by'])}</b>", _BODY)]
        story += [Paragraph(escape(text["company"]), _SMALL)]
    return build(story, text["title"], margin=26 * mm, number_x=174 * mm, decorate=lambda page: _furnish(page, text))


def _furnish(canvas: Canvas, text: Data) -> None:
    canvas.setFillColor(_MUTED)
    canvas.setFont("regular", 7.5)
    for line, y in zip(text["footer"], (15 * mm, 11 * mm), strict=True):
        canvas.drawString(20 * mm, y, line)
    if canvas.getPageNumber() > 1:
        canvas.drawString(20 * mm, 284 * mm, text["running_head"])
        return
    canvas.saveState()
    canvas.setFont("regular", 20)
    canvas.drawRightString(190 * mm, 270 * mm, text["kind"])
    canvas.setFillColor(_BRAND)
    canvas.setFont("bold", 16)
    canvas.drawString(35.5 * mm, 271 * mm, text["brand"])
    canvas.transform(mm / 4, 0, 0, mm / 4, 20 * mm, 267 * mm)
    canvas.roundRect(0, 0, 48, 48, 11, stroke=0, fill=1)
    for colour, (first, *others) in _LOGO_BARS:
        path = canvas.beginPath()
        path.moveTo(*first)
        for corner in others:
            path.lineTo(*corner)
        canvas.setFillColor(colour)
        canvas.drawPath(path, stroke=0, fill=1)
    canvas.restoreState()


def _opening(text: Data) -> Table:
    address = "<br/>".join([f"<b>{escape(text['customer'])}</b>", *map(escape, text["address"])])
    left = [Paragraph(escape(text["sender"]), _SMALL), Paragraph(address, _BODY)]
    return Table([[left, _pairs(text["facts"], "RIGHT")]], [104 * mm, 66 * mm], style=[("VALIGN", *_ALL, "TOP")])


def _pairs(rows: list[tuple[str, str]], side: str) -> Table:
    style = [_REGULAR, ("TEXTCOLOR", (0, 0), (0, -1), _MUTED), ("ALIGN", (1, 0), (1, -1), side)]
    return Table(rows, 32 * mm, 5 * mm, style=style, hAlign="LEFT")


def _lines(text: Data) -> LongTable:
    def cell(content: str | tuple[str, str]) -> Any:
        if isinstance(content, str):
            return content
        return [Paragraph(escape(content[0]), _BODY), Paragraph(escape(content[1]), _SMALL)]

    style = [
        ("FONT", *_ALL, "regular", text["table_size"], 14),
        ("FONT", *_TOP, "bold", 8, 14),
        ("BACKGROUND", *_TOP, _BRAND),
        ("TEXTCOLOR", *_TOP, "#ffffff"),
        ("LINEBELOW", *_ALL, 0.5, _RULE),
        ("VALIGN", *_ALL, "TOP"),
        ("ALIGN", (text["text_columns"], 0), (-1, -1), "RIGHT"),
    ]
    rows = [text["headings"], *([cell(content) for content in row] for row in text["rows"])]
    return LongTable(rows, [width * mm for width in text["widths"]], repeatRows=1, style=style)


def _payment(text: Data) -> Table:
    details = [Paragraph(f"<b>How to pay</b><br/>{escape(text['request'])}", _BODY), _pairs(text["payment"], "LEFT")]
    code = [_QrCode(payment_code(text).to_image()), Paragraph("Scan to pay", _SMALL)]
    return Table([[details, code]], [137 * mm, 33 * mm], style=[("BOX", *_ALL, 0.5, _RULE)], cornerRadii=[2 * mm] * 4)


class _QrCode(Flowable):  # type: ignore[misc]
    """ReportLab's own QR widget takes longer than the rest of the page."""

    def __init__(self, modules: Any) -> None:
        super().__init__()
        self.width = self.height = 28 * mm
        self._modules = modules

    def draw(self) -> None:
        side = self._modules.shape[0]
        self.canv.transform(self.width / side, 0, 0, -self.height / side, 0, self.height)
        runs = re.finditer(rb"\x00+", bytes(self._modules))
        rectangles = (f"{run.start() % side} {run.start() // side} {len(run[0])} 1 re" for run in runs)
        self.canv.addLiteral(f"0 g {' '.join(rectangles)} f")
