"""WeasyPrint, with its style sheet, fonts and images loaded once."""

from typing import Any

from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration

from benchmarks.engines.cases import Case, MakePdf
from benchmarks.engines.markup import html_maker, style_sheet
from benchmarks.engines.workspace import folder


def prepare(case: Case) -> MakePdf:
    base = f"{folder(case.language)}/"
    fonts = FontConfiguration()
    options: dict[str, Any] = {
        "stylesheets": [CSS(string=style_sheet(case), base_url=base, font_config=fonts)],
        "font_config": fonts,
        "cache": {},
        "pdf_variant": "pdf/a-2b" if case.archival else None,
    }
    html = html_maker(case)
    return lambda data: HTML(string=html(data), base_url=base).write_pdf(**options)
