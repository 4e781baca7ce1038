"""Draw on a canvas, and read the result back with outside programs."""

import io
import subprocess
import tempfile
from pathlib import Path

import pdfplumber
import pypdf
from PIL import Image, ImageChops, ImageFilter

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import Canvas, PdfOptions
from airflow_provider_nextstream.render.text import FontBook, starts_rtl
from tests.support.programs import need_program

BLACK = (0, 0, 0, 1)
BUNDLED = FontBook(Assets({}))
PAGE = (400, 100)
LEFT, BASELINE, SIZE = 10, 50, 20


def new_canvas(size=PAGE, **options):
    canvas = Canvas(PdfOptions(**options))
    canvas.add_page(*size)
    return canvas


def line_pdf(text, font=None, **options):
    canvas = new_canvas(**options)
    canvas.text(LEFT, BASELINE, text, font or BUNDLED.select(()), SIZE, BLACK, rtl=starts_rtl(text))
    return canvas.finish()


def judge(program, *arguments, pdf):
    """Run a program on the PDF, whose path stands wherever an argument is `...`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "document.pdf")
        path.write_bytes(pdf)
        command = [need_program(program), *(path if each is ... else each for each in arguments)]
        return subprocess.run(command, capture_output=True, check=False)


def copied_text(pdf, *options):
    result = judge("pdftotext", *options, ..., "-", pdf=pdf)
    assert (result.returncode, result.stderr) == (0, b"")
    # pdftotext wraps right-to-left text in direction controls.
    return result.stdout.decode().translate(dict.fromkeys(range(0x202A, 0x202F))).strip()


def picture(pdf, *options, scale=1, page=1):
    result = judge("pdftoppm", *options, "-r", str(72 * scale), "-f", str(page), "-singlefile", ..., pdf=pdf)
    assert (result.returncode, result.stderr) == (0, b"")
    return Image.open(io.BytesIO(result.stdout))


def largest_difference(one, other, blur=0):
    """From 0 to 255. Blurring forgives a shift of part of a pixel."""
    one, other = (each.convert("RGB").filter(ImageFilter.GaussianBlur(blur)) for each in (one, other))
    return max(high for _, high in ImageChops.difference(one, other).getextrema())


def ink_box(pdf, scale=4):
    """Left, top, right and bottom of all that is not white, in points."""
    return [edge / scale for edge in ImageChops.invert(picture(pdf, scale=scale)).getbbox()]


def glyphs(pdf):
    """As the file lists them, each with its text and position."""
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        return document.pages[0].chars


def font_names(pdf):
    fonts = pypdf.PdfReader(io.BytesIO(pdf)).pages[0]["/Resources"]["/Font"]
    return [font.get_object()["/BaseFont"].partition("+")[2] for font in fonts.values()]
