"""Checks that a PDF holds the words of its design, no more and no fewer, wherever its lines and pages break."""

import html
import re
import unicodedata
from collections import Counter

import pypdfium2

from benchmarks.engines.cases import Case
from benchmarks.engines.documents import Data
from benchmarks.engines.markup import html_maker

# Readers disagree on the order of Arabic and on the gaps in Chinese, so those are counted letter by letter.
_WORD = re.compile(r"[0-9]+|[A-Za-zÀ-ž]+|[^\W_]|€")
_NOT_BODY_TEXT = re.compile(r'<title>.*?</title>|<div class="running-\w+">.*?</div>|<[^>]*>', re.DOTALL)
_ON_EVERY_PAGE = re.compile(
    r"(Brought|Carried) forward\s*-?€[\d,.]+"
    r"|Example Cloud GmbH · ((Invoice|Statement) \S+|HRB 0+ · VAT ID DE0+)"
    r"|billing@example.com · .*?\.com"
)
_HEADINGS = "Item Description Qty Quantity Unit Price price Amount Date Reference Balance"


def difference(case: Case, data: Data, pdf: bytes) -> str | None:
    """What is wrong with the PDF's text, or None."""
    document = pypdfium2.PdfDocument(pdf)
    pages = [page.get_textpage().get_text_range() for page in document]
    document.close()
    expected = _words(html.unescape(_NOT_BODY_TEXT.sub(" ", html_maker(case)(data))))
    for number in range(1, len(pages) + 1):
        expected += _words(f"Page {number} of {len(pages)}")
    found = _words(_ON_EVERY_PAGE.sub(" ", "\n".join(pages)))
    missing, extra = expected - found, found - expected
    for heading in _HEADINGS.split():
        del extra[heading]
    if missing or extra:
        return f"missing {list(missing)[:5]}, extra {list(extra)[:5]}"
    return None


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unicodedata.normalize("NFKC", text)))
