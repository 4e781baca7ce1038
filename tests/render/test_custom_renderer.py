import io
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pdfplumber
import pymupdf_fonts
import pypdf
import pytest
from fpdf import FPDF

from airflow_provider_nextstream.model.manifest import Attachment
from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import Renderer, check_templates
from tests.support.signing import signing_key
from tests.support.templates import manifest, refusal
from tests.support.tiny_pdf import tiny_pdf

ROOT = Path(__file__).parents[2]
RECEIPT = {"number": "R-7", "lines": [{"description": "Café", "amount": Decimal("3.5")}]}


@pytest.fixture
def render_with(monkeypatch):
    def render(function, watermark=None, **fields):
        monkeypatch.setattr("tests.support.tiny_pdf.render", function)
        settings = RenderSettings(renderer="tests.support.tiny_pdf:render", watermark=watermark)
        return Renderer(settings).render(manifest(**fields))

    return render


@pytest.fixture
def render_example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs" / "examples")

    def render(name, watermark=None, **fields):
        settings = RenderSettings(renderer=f"{name}_receipt:render", watermark=watermark)
        return Renderer(settings).render(manifest(data=RECEIPT, **fields))

    return render


def rewritten(change):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(tiny_pdf("text")))
    change(writer)
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def test_the_functions_bytes_are_published_as_they_are(render_with):
    assert render_with(lambda job: tiny_pdf(job.data), data="hello") == (tiny_pdf("hello"), 1)


def test_a_plain_function_loads_no_engine():
    script = """
import sys
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import Renderer, check_templates
settings = RenderSettings(renderer="tests.support.tiny_pdf:render")
assert check_templates(settings) == []
Renderer(settings).render(Manifest(job_id="a", output="a.pdf"))
print(*{"fpdf", "jinja2", "tinycss2", "babel", "pyhanko", "pikepdf"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == []


@pytest.mark.parametrize("name", ["fpdf2", "weasyprint"])
def test_the_examples_get_every_option(render_example, name):
    attachment = Attachment(name="données.csv", content="a,b", mime_type="text/csv", description="Rows")
    pdf = render_example(name, "DRAFT", password="secret", attachments=(attachment,))
    assert not pypdf.PdfReader(io.BytesIO(pdf.data)).decrypt("")
    reader = pypdf.PdfReader(io.BytesIO(pdf.data), password="secret")
    assert reader.trailer["/Encrypt"]["/R"] == 6
    assert pdf.pages == 1
    for text in ("Receipt R-7", "Café", "EUR 3.50", "DRAFT"):
        assert text in reader.pages[0].extract_text()
    [embedded] = reader.attachment_list
    assert (embedded.name, embedded.content, embedded.subtype) == ("données.csv", b"a,b", "/text/csv")


def test_pdfa_is_the_functions_to_deliver(render_example):
    archival = render_example("weasyprint", conformance="PDF/A-3b")
    assert pypdf.PdfReader(io.BytesIO(archival.data)).xmp_metadata.pdfaid_part == "3"
    assert "does not declare it" in refusal(render_example, "fpdf2", conformance="PDF/A-3b")
    assert "watermark cannot be added" in refusal(render_example, "weasyprint", "DRAFT", conformance="PDF/A-3b")
    attachments = (Attachment(name="a.txt", content="a"),)
    assert "must embed" in refusal(render_example, "weasyprint", conformance="PDF/A-3b", attachments=attachments)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_watermark_rises_across_the_middle_of_every_page(render_with, rotation):
    def add_odd_page(writer):
        page = writer.add_blank_page(1, 1)
        page.mediabox = pypdf.generic.RectangleObject((1000, 2000, 1600, 2300))
        page.rotate(rotation)

    pdf = render_with(lambda job: rewritten(add_odd_page), "DRAFT")
    with pdfplumber.open(io.BytesIO(pdf.data)) as document:
        for page in document.pages:
            letters = {char["text"]: char for char in page.chars}
            first, middle, last = letters["D"], letters["A"], letters["T"]
            assert first["x0"] < last["x0"]
            assert first["top"] > last["top"]
            left, top, right, bottom = page.bbox
            assert middle["x0"] < (left + right) / 2 < middle["x1"]
            assert middle["top"] < (top + bottom) / 2 < middle["bottom"]


def test_pages_that_look_alike_stay_apart_when_stamped(render_with):
    blanks = rewritten(lambda writer: [writer.add_blank_page(200, 200) for _ in range(3)])
    pages = pypdf.PdfReader(io.BytesIO(render_with(lambda job: blanks, "DRAFT").data)).pages
    assert len({page.indirect_reference.idnum for page in pages}) == 4
    assert [page.extract_text().count("DRAFT") for page in pages] == [1] * 4


def test_a_watermark_that_cannot_be_stamped_is_a_dead_letter(render_with):
    assert "U+738B" in refusal(render_with, lambda job: tiny_pdf("a"), "王")
    signer = Renderer(RenderSettings(renderer="tests.support.tiny_pdf:render", signing_key=signing_key("ec")))
    render_with(lambda job: tiny_pdf("a"))
    signed = signer.render(manifest(signature=True)).data
    assert "signed its PDF" in refusal(render_with, lambda job: signed, "DRAFT")


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (None, "returned NoneType"),
        ("Wanda", "returned str"),
        (b"<html>Wanda", "not a whole PDF"),
        (tiny_pdf("Wanda")[:-40], "not a whole PDF"),
        (b"%PDF-1.4 Wanda %%EOF", "cannot be read"),
        (rewritten(lambda writer: writer.remove_page(0)), "no pages"),
        (rewritten(lambda writer: writer.encrypt("x")), "encrypted"),
    ],
    ids=range(7),
)
def test_what_is_not_a_usable_pdf_is_a_dead_letter(render_with, result, cause, caplog):
    message = refusal(render_with, lambda job: result)
    assert cause in message
    assert "Wanda" not in message + caplog.text


def test_text_that_fpdf2_dropped_is_a_dead_letter(render_with, tmp_path):
    (tmp_path / "font.ttf").write_bytes(pymupdf_fonts.myfont("spacemo"))

    def greet(job):
        pdf = FPDF()
        pdf.add_font("body", fname=tmp_path / "font.ttf")
        pdf.set_font("body")
        pdf.add_page()
        pdf.multi_cell(0, text=f"Dear {job.data},\nthank you")
        return pdf

    assert render_with(greet, data="Zoë").pages == 1
    assert "U+738B" in refusal(render_with, greet, data="王")


def test_an_exception_gives_its_class_and_line_and_no_content(render_with):
    message = refusal(render_with, lambda job: int(job.data), data="Wanda")
    assert "raised ValueError at test_custom_renderer.py:" in message
    assert "Wanda" not in message
    assert "raised SystemExit" in refusal(render_with, lambda job: sys.exit("Wanda"))


@pytest.mark.parametrize("reference", ["no_such_module:render", "json:no_such_function", "json", "not a name"])
def test_a_renderer_that_cannot_be_imported_is_found_before_the_run(reference):
    [problem] = check_templates(RenderSettings(renderer=reference))
    assert problem.refuses
    assert "package.module:function" in problem.message
