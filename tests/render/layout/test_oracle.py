"""Templates in a dozen different styles come out as they do in WeasyPrint."""

import io
import math
from pathlib import Path
from random import Random

import jinja2
import pdfplumber
import pymupdf_fonts
import pytest

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout import Typesetter
from airflow_provider_nextstream.render.paint import Canvas
from tests.support.programs import missing
from tests.support.typeset import png

TEMPLATES = sorted(Path(__file__).with_name("oracle").glob("*.html"))
VOCABULARY = "annual support licence network storage of the and for delivery audit service monthly cable premium report"
FACES = {"notos": "", "notosbo": "font-weight: bold", "notosit": "font-style: italic"}
# Both engines get the same faces. Kerning and ligatures, which only WeasyPrint has, would shift line ends.
SAME_FONT = "".join(f"@font-face {{ font-family: Same; src: url({name}.ttf); {rest} }}" for name, rest in FACES.items())
SAME_FONT += "* { font-family: Same !important; font-kerning: none; font-variant-ligatures: none }"
# Where WeasyPrint's defaults are not those of browsers, which NextStream follows.
AS_IN_BROWSERS = """
:where(th:not([align])), caption { text-align: center }
small, sub, sup { font-size: 83.3% }
sup { vertical-align: .4em }
"""
FILES = {f"{name}.ttf": pymupdf_fonts.myfont(name) for name in FACES} | {"logo.png": png()}
TOLERANCE_POINTS = 3


def fill(template):
    random = Random(template.name)
    html = jinja2.Template(template.read_text(encoding="utf-8")).render(
        words=lambda count: " ".join(random.choices(VOCABULARY.split(), k=count)),
        amount=lambda: f"{random.uniform(1, 3000):,.2f}",
    )
    doctype, _, rest = html.partition(">")
    return f"{doctype}><style>{SAME_FONT}{AS_IN_BROWSERS}</style>{rest}"


def ours(html):
    canvas = Canvas()
    Typesetter(Assets(FILES)).typeset(html, canvas, base="page.html")
    return canvas.finish()


def theirs(html, folder):
    try:
        import weasyprint
        from weasyprint.text.fonts import FontConfiguration
    except OSError:
        missing("WeasyPrint needs Pango; .ci/run installs it")
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    document = weasyprint.HTML(string=html, base_url=f"{folder}/")
    return document.write_pdf(presentational_hints=True, font_config=FontConfiguration())


def words_by_page(pdf):
    """For each page, its words with the left end of their baseline."""
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        return [
            [(word["text"], word["x0"], word["chars"][0]["matrix"][5]) for word in words]
            for words in (page.extract_words(return_chars=True, x_tolerance_ratio=0.2) for page in document.pages)
        ]


def misplaced(words, expected):
    unmatched, faults = list(expected), []
    for text, *place in words:
        nearest = min((w for w in unmatched if w[0] == text), key=lambda w: math.dist(place, w[1:]), default=None)
        if nearest and math.dist(place, nearest[1:]) <= TOLERANCE_POINTS:
            unmatched.remove(nearest)
        else:
            faults.append((text, place, nearest))
    return faults


@pytest.mark.slow
@pytest.mark.parametrize("template", TEMPLATES, ids=lambda path: path.stem)
def test_same_pages_with_the_same_words_in_the_same_places(template, tmp_path):
    html = fill(template)
    pages, expected_pages = words_by_page(ours(html)), words_by_page(theirs(html, tmp_path))
    assert len(pages) == len(expected_pages)
    for words, expected in zip(pages, expected_pages, strict=True):
        assert sorted(word[0] for word in words) == sorted(word[0] for word in expected)
        assert misplaced(words, expected) == []
