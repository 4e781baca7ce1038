import pymupdf_fonts
import pypdfium2
import pytest

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.text import FontBook, FontFace, starts_rtl
from tests.support.fonts import block_font, cjk_collection
from tests.support.painting import (
    BASELINE,
    BLACK,
    BUNDLED,
    LEFT,
    PAGE,
    SIZE,
    copied_text,
    glyphs,
    ink_box,
    largest_difference,
    line_pdf,
    new_canvas,
    picture,
)

SANS = BUNDLED.select(())


@pytest.mark.parametrize(
    "text",
    [
        "Ref {nb} paid; A--B **c** 100% %s",
        r"(unbalanced \ ) ) Tj ET <b>",
        "€ Ł ₹₴₺ Ωμέγα Жук Việt",
        "السلام عليكم لا إله",
        "שלום עולם",
        "ภาษาไทย น้ำ ที่นี่",
        "हिन्दी किताब क्षत्रिय कार्य",
    ],
)
def test_text_copies_out_as_it_went_in(text):
    assert copied_text(line_pdf(text)) == text


def test_french_spaces_are_kept_apart_from_plain_ones():
    text = "1\u202f234,50\u00a0€ net"
    assert "".join(glyph["text"] for glyph in glyphs(line_pdf(text))) == text


def test_two_characters_with_one_glyph_copy_out_as_two():
    book = FontBook(Assets({"f": block_font(one_glyph=True)}), (FontFace("Brand", ("f",)),))
    assert copied_text(line_pdf("ABBA", book.select(("Brand",)))) == "ABBA"


def test_hundreds_of_glyphs_keep_their_codes():
    font = FontBook(Assets({"cjk.ttc": cjk_collection()})).select(("Noto Sans CJK SC",))
    lines = ["".join(map(chr, range(start, start + 30))) for start in range(0x4E00, 0x4E00 + 600, 30)]
    canvas = new_canvas((400, 400))
    for index, line in enumerate(lines, 1):
        canvas.text(10, 15 * index, line, font, 10, BLACK)
    assert copied_text(canvas.finish()).split() == lines


def test_decomposed_accents_give_the_same_file():
    assert line_pdf("Cafe\u0301 Zoe\u0308") == line_pdf("Café Zoë")


def test_hints_and_direction_marks_are_not_drawn():
    assert line_pdf("\ufeffsoft\u00adhy\u200bphen\u200e") == line_pdf("softhyphen")


def test_arabic_within_english_runs_from_right_to_left():
    placed = sorted(glyphs(line_pdf("Name: محمد علي end")), key=lambda glyph: glyph["x0"])
    assert "".join(glyph["text"] for glyph in placed) == "Name: " + "محمد علي"[::-1] + " end"


@pytest.mark.parametrize(
    "text", ["محمد لا (١٢٣) 10", "مُحَمَّدٌ", "שָׁלוֹם (עולם) 123", "น้ำ ที่นี่ ผู้ป่วย", "किताब", "क्षत्रिय", "कार्य"]
)
def test_glyphs_stand_where_weasyprint_puts_them(text, tmp_path):
    import weasyprint

    (tmp_path / "fira.ttf").write_bytes(pymupdf_fonts.myfont("figo"))
    font = BUNDLED.select(("FiraGO",))
    html = f"""<style>
        @font-face {{ font-family: Fira; src: url(fira.ttf) }}
        @page {{ size: {PAGE[0]}pt {PAGE[1]}pt; margin: {BASELINE - font.ascent * SIZE}pt 0 0 {LEFT}pt }}
        body {{ margin: 0; font: {SIZE}pt Fira; text-align: left; direction: {"rtl" if starts_rtl(text) else "ltr"} }}
        </style><body>{text}"""
    theirs = picture(weasyprint.HTML(string=html, base_url=f"{tmp_path}/").write_pdf(), scale=3)
    assert largest_difference(picture(line_pdf(text, font), scale=3), theirs, blur=2) < 70


@pytest.mark.parametrize("weight", [400, 700])
@pytest.mark.parametrize("syllable", ["ญ่", "ญิ", "ญี่", "ญ้"])
def test_thai_marks_stand_above_yo_ying(syllable, weight):
    font = BUNDLED.select((), weight)
    bare, marked = ink_box(line_pdf("ญ", font)), ink_box(line_pdf(syllable, font))
    assert marked[0] == bare[0]
    assert marked[1] < bare[1] - 2


@pytest.mark.parametrize("text", ["plain words here", "mixed محمد علي words", "น้ำ ที่นี่ ✓ किताब", "مُحَمَّدٌ 12 علي"])
@pytest.mark.parametrize("spacing", [(0, 0), (1.5, 4)])
def test_text_is_drawn_as_wide_as_it_is_measured(text, spacing):
    text += " |"
    width = SANS.width(text) * SIZE + spacing[0] * SANS.spacing_count(text) + spacing[1] * text.count(" ")
    canvas = new_canvas()
    canvas.text(LEFT, BASELINE, text, SANS, SIZE, BLACK, *spacing)
    expected_end = LEFT + width - spacing[0]
    bar_to_end = LEFT + SANS.width("|") * SIZE - ink_box(line_pdf("|"))[2]
    assert ink_box(canvas.finish())[2] + bar_to_end == pytest.approx(expected_end, abs=0.3)


@pytest.mark.parametrize("text", ["fox ✓ → محمد x", "مُحَمَّدٌ שָׁלוֹם x", "ผู้ใหญ่ ที่นี่ कार्य किताब x"])
def test_chromes_reader_draws_what_poppler_draws(text):
    canvas = new_canvas()
    canvas.text(LEFT, BASELINE, text, SANS, SIZE, BLACK, word_spacing=6)
    pdf = canvas.finish()
    chrome = pypdfium2.PdfDocument(pdf)[0].render(scale=3).to_pil()
    assert largest_difference(chrome, picture(pdf, scale=3), blur=2) < 90


def test_spacing_ends_with_its_line():
    canvas = new_canvas()
    canvas.text(LEFT, BASELINE, "spaced", SANS, SIZE, BLACK, letter_spacing=3)
    canvas.text(LEFT, 80, "ab", SANS, SIZE, BLACK)
    *_, a, b = glyphs(canvas.finish())
    assert b["x0"] == pytest.approx(a["x1"])
