import io
import os
import subprocess
import sys

import pymupdf_fonts
import pypdf
import pytest
from fpdf import FPDF
from PIL import Image

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_PAGES
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import fpdf_bridge, load_image
from tests.support.painting import BLACK, BUNDLED, PAGE, judge, largest_difference, line_pdf, new_canvas, picture

RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)
WHITE_PIXEL, RED_PIXEL = (255, 255, 255), (255, 0, 0)


def test_pages_look_like_those_of_stock_fpdf2(tmp_path):
    (tmp_path / "sans.ttf").write_bytes(pymupdf_fonts.myfont("notos"))
    Image.radial_gradient("L").resize((40, 40)).convert("RGB").save(tmp_path / "logo.png")
    logo = load_image(Assets({"logo.png": (tmp_path / "logo.png").read_bytes()}), "logo.png")
    stock = FPDF(unit="pt")
    stock.add_font("Sans", fname=tmp_path / "sans.ttf")
    ours = new_canvas()
    for size in (PAGE, (300, 200)):
        stock.add_page(format=size)
        stock.set_font("Sans", size=14)
        stock.set_fill_color(255, 0, 0)
        stock.rect(10, 10, 100, 20, "F")
        stock.text(20, 60, "Łódź (total) €12.50")
        stock.image(tmp_path / "logo.png", 200, 20, 40, 40)
        if size != PAGE:
            ours.add_page(*size)
        ours.rect(10, 10, 100, 20, RED)
        ours.text(20, 60, "Łódź (total) €12.50", BUNDLED.select(()), 14, BLACK)
        ours.image(logo, 200, 20, 40, 40)
    pdf, reference = ours.finish(), bytes(stock.output())
    assert judge("qpdf", "--check", ..., pdf=pdf).returncode == 0
    for page in (1, 2):
        assert largest_difference(picture(pdf, page=page), picture(reference, page=page)) <= 2


@pytest.mark.parametrize("conformance", [None, "PDF/A-2b"])
def test_everyday_objects_are_written_as_stock_fpdf2_writes_them(conformance, monkeypatch):
    options = {"title": "Title", "language": "en", "watermark": "DRAFT", "conformance": conformance}
    quick = line_pdf("a", **options)
    monkeypatch.setattr(fpdf_bridge, "_EVERYDAY_OBJECTS", {})
    assert line_pdf("a", **options) == quick


def test_clipping_fading_and_transforms_end_with_their_scope():
    canvas = new_canvas()
    canvas.push()
    canvas.transform(1, 0, 0, 1, 100, 0)
    canvas.clip(0, 0, 20, 100)
    canvas.fade(0.5)
    canvas.rect(0, 0, 50, 50, RED)
    canvas.pop()
    canvas.rect(0, 0, 50, 50, RED)
    page = picture(canvas.finish())
    assert page.getpixel((110, 10)) == pytest.approx((255, 127, 127), abs=2)
    assert [page.getpixel((x, 10)) for x in (130, 40)] == [WHITE_PIXEL, RED_PIXEL]


def test_a_translucent_line_leaves_the_next_fill_opaque():
    canvas = new_canvas()
    canvas.rect(0, 0, 10, 10, RED)
    canvas.line(0, 50, 100, 50, (0, 0, 1, 0.5), 10)
    canvas.rect(20, 0, 10, 10, RED)
    page = picture(canvas.finish())
    assert page.getpixel((50, 50)) == pytest.approx((127, 127, 255), abs=2)
    assert page.getpixel((25, 5)) == RED_PIXEL


def test_shapes():
    canvas = new_canvas()
    canvas.rect(0, 0, 40, 40, RED, (999, 0, 0, 0))
    canvas.outline(100, 10, 40, 40, RED, 4)
    canvas.line(200, 10, 300, 10, RED, 4, dash=(10, 10))
    canvas.polygon([(0, 60), (40, 60), (0, 100)], RED)
    canvas.rect(300, 50, 50, 0, RED)
    page = picture(canvas.finish())
    assert {page.getpixel(point) for point in [(37, 3), (20, 20), (100, 30), (205, 10), (5, 65)]} == {RED_PIXEL}
    assert {page.getpixel(point) for point in [(5, 5), (120, 30), (215, 10), (35, 95), (320, 50)]} == {WHITE_PIXEL}


def test_an_earlier_page_can_be_drawn_on_again():
    canvas = new_canvas()
    canvas.rect(0, 0, 10, 10, BLUE)
    canvas.add_page(*PAGE)
    canvas.rect(0, 0, 10, 10, RED)
    canvas.select_page(0)
    canvas.rect(20, 0, 10, 10, RED)
    assert picture(canvas.finish()).getpixel((25, 5)) == RED_PIXEL


def test_links_lead_to_the_web_and_to_anchors_and_nowhere_else():
    canvas = new_canvas()
    for url in ("https://example.com/ü (x)?a=%20", "#terms", "#nowhere", "javascript:alert(1)", "file:///etc/hosts"):
        canvas.link(10, 20, 30, 40, url)
    canvas.add_page(300, 200)
    canvas.anchor("terms", 0, 50)
    pages = pypdf.PdfReader(io.BytesIO(canvas.finish())).pages
    web, inner = pages[0]["/Annots"]
    assert web["/A"]["/URI"] == "https://example.com/%C3%BC%20(x)?a=%20"
    left, one_edge, right, other_edge = web["/Rect"]
    assert (left, right, {one_edge, other_edge}) == (10, 40, {40, 80})
    assert inner["/Dest"][:4] == [pages[1].indirect_reference, "/XYZ", 0, 150]


def test_title_and_language():
    reader = pypdf.PdfReader(io.BytesIO(line_pdf("a", title=" Faktura\n(Łódź) \\", language="pl_PL")))
    assert (reader.metadata.title, reader.root_object["/Lang"]) == ("Faktura (Łódź) \\", "pl-PL")


def test_too_many_pages_are_refused():
    canvas = new_canvas()
    for _ in range(MAX_PAGES - 1):
        canvas.add_page(*PAGE)
    with pytest.raises(DocumentError) as refusal:
        canvas.add_page(*PAGE)
    assert refusal.value.code == ErrorCode.LIMIT_EXCEEDED


@pytest.mark.parametrize("length", [float("nan"), float("inf"), 1e30])
def test_impossible_lengths_are_refused(length):
    with pytest.raises(DocumentError):
        new_canvas((length, 100))
    with pytest.raises(DocumentError):
        new_canvas().rect(length, 0, 1, 1, RED)


_RENDER = """
import sys
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import Canvas, EmbeddedFile, PdfOptions, load_svg
from airflow_provider_nextstream.render.text import FontBook
assets = Assets({})
font = FontBook(assets).select(())
svg = '''<svg><linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-opacity=".5"/></linearGradient>
<rect width="90" height="90" fill="url(#g)"/><text y="20">Logo</text></svg>'''
for text in sys.argv[1:]:
    files = (EmbeddedFile(name="a.csv", data=b"1"),)
    options = PdfOptions(conformance="PDF/A-3b", watermark="DRAFT", attachments=files)
    canvas = Canvas(options)
    canvas.add_page(400, 100)
    canvas.text(10, 50, text, font, 10, (0, 0, 0, 0.5))
    canvas.image(load_svg(assets, svg, ""), 0, 0, 50, 50)
    pdf = canvas.finish()
sys.stdout.buffer.write(pdf)
"""


def test_bytes_do_not_depend_on_the_process_or_on_earlier_documents():
    def render(*texts, **environment):
        command = [sys.executable, "-c", _RENDER, *texts]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout

    text = "Total 1\u00a0234 € محمد لا किताब ✓"
    first = render(text, PYTHONHASHSEED="1", TZ="Asia/Tokyo")
    assert first.startswith(b"%PDF")
    assert first == render("لا → कार्य other", text, PYTHONHASHSEED="2", TZ="America/Lima")
