"""Stock fpdf2, through its documented `table()` and `multi_cell()`. It must load its fonts for each file."""

import logging

from fpdf import FPDF, FontFace

from benchmarks.engines.cases import Case, MakePdf
from benchmarks.engines.documents import Data
from benchmarks.engines.workspace import folder

_MM = 72 / 25.4
# It would name each font table that it drops, for every file.
logging.getLogger("fontTools.subset").setLevel(logging.ERROR)


class _Document(FPDF):
    def footer(self) -> None:
        self.set_y(-14 * _MM)
        self.set_font("body", size=8)
        self.cell(0, 10, f"Page {self.page_no()} of {{nb}}", align="C")


def prepare(case: Case) -> MakePdf | None:
    # It is far from the fastest peer on the plain designs, so the other cases are not written for it.
    return _make_pdf if case.language == "en" and not case.is_starter and not case.archival else None


def _make_pdf(data: Data) -> bytes:
    pdf = _Document(unit="pt", format="A4")
    pdf.set_margin(20 * _MM)
    pdf.add_font("body", "", folder() / "regular.ttf")
    pdf.add_font("body", "B", folder() / "bold.ttf")
    pdf.add_page()
    pdf.image(folder() / "logo.png", w=40 * _MM, h=12 * _MM)
    pdf.set_font("body", "B", 18)
    _paragraph(pdf, data["title"], 40)
    pdf.set_font("body", "B", 9)
    _paragraph(pdf, data["customer"])
    pdf.set_font("body", "", 9)
    for text in ("\n".join(data["address"]), *data.get("paragraphs", ())):
        _paragraph(pdf, text)
        pdf.ln(8)
    if "lines" in data:
        _table(pdf, data)
    return bytes(pdf.output())


def _paragraph(pdf: FPDF, text: str, line_height: float = 12) -> None:
    pdf.multi_cell(0, line_height, text, align="L", new_x="LMARGIN", new_y="NEXT")


def _table(pdf: FPDF, data: Data) -> None:
    with pdf.table(
        col_widths=(14, 48, 10, 14, 14),
        text_align=("LEFT", "LEFT", "RIGHT", "RIGHT", "RIGHT"),
        headings_style=FontFace(emphasis="BOLD", color="#ffffff", fill_color="#0f5c63"),
        borders_layout="HORIZONTAL_LINES",
        line_height=12,
        padding=(3, 4),
        v_align="TOP",
    ) as table:
        table.row(("Item", "Description", "Qty", "Price", "Amount"))
        for line in data["lines"]:
            table.row(list(line.values()))
    pdf.set_font("body", "B", 9)
    pdf.cell(0, 28, f"Total {data['total']}", align="R")
