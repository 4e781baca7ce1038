import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.text import FontBook, FontFace
from tests.support.fonts import block_font, cjk_collection, collection
from tests.support.painting import BASELINE, BUNDLED, LEFT, SIZE, copied_text, font_names, ink_box, line_pdf


def declared(data, source="f", **style):
    return FontBook(Assets({"f": data}), (FontFace("Brand", (source,)),)).select(("brand",), **style)


def faces(font, text):
    return [run.choice.typeface.postscript_name for run in font.runs(text) if run.text.strip()]


@pytest.mark.parametrize(
    ("families", "weight", "italic", "expected"),
    [
        ((), 400, False, "NotoSans-Regular"),
        (("Nowhere",), 700, True, "NotoSans-BoldItalic"),
        (("Helvetica Neue", "serif"), 600, False, "NotoSans-Bold"),
        (("Nowhere", "serif"), 500, False, "SourceSerifPro-Regular"),
        (("TIMES NEW ROMAN",), 400, True, "SourceSerifPro-It"),
        (("Courier New",), 700, False, "CascadiaMono-Bold"),
    ],
)
def test_families_need_no_set_up(families, weight, italic, expected):
    assert faces(BUNDLED.select(families, weight, italic), "Total") == [expected]


@pytest.mark.parametrize("kind", ["ttf", "otf", "woff", "woff2", "symbol"])
def test_each_format_is_measured_drawn_and_copied(kind):
    font = declared(block_font(advance=600, kind=kind))
    pdf = line_pdf("ABBA", font)
    assert font.width("ABBA") == 2.4
    assert ink_box(pdf) == pytest.approx([LEFT, BASELINE - 0.7 * SIZE, LEFT + 2.4 * SIZE, BASELINE], abs=0.3)
    assert copied_text(pdf) == "ABBA"


@pytest.mark.parametrize(("source", "width"), [("f", 0.3), ("f#1", 0.9), ("f#Wide-400", 0.9)])
def test_a_fragment_picks_from_a_collection(source, width):
    both = collection(block_font("Narrow", advance=300), block_font("Wide", advance=900))
    assert declared(both, source).width("A") == width


def test_an_unknown_member_of_a_collection_lists_the_others():
    with pytest.raises(DocumentError, match="only One-400, Two-400"):
        declared(collection(block_font("One"), block_font("Two")), "f#Three")


@pytest.mark.parametrize(("weight", "width"), [(400, 0.5), (650, 0.75), (900, 1.0)])
def test_a_variable_font_is_set_at_the_weight_asked(weight, width):
    font = declared(block_font(kind="variable"), weight=weight)
    assert font.width("A") == width
    assert ink_box(line_pdf("A", font))[2] == pytest.approx(LEFT + width * SIZE, abs=0.3)


@pytest.mark.parametrize(("wanted", "chosen"), [(100, 300), (400, 500), (450, 500), (501, 800), (900, 800)])
def test_the_nearest_weight_is_chosen_as_in_css(wanted, chosen):
    files = {str(weight): block_font(weight=weight) for weight in (300, 500, 800)}
    rules = tuple(FontFace("Brand", (name,), (int(name), int(name))) for name in files)
    assert faces(FontBook(Assets(files), rules).select(("Brand",), wanted), "A") == [f"Block-{chosen}"]


def test_a_style_that_the_family_lacks_is_imitated():
    regular, bold, italic = (
        ink_box(line_pdf("A", declared(block_font(), **style))) for style in ({}, {"weight": 700}, {"italic": True})
    )
    assert bold[1] < regular[1]
    assert italic[2] > regular[2] + 2


def test_unicode_range_splits_a_family():
    files = {"a": block_font("First"), "b": block_font("Second")}
    rules = (FontFace("Brand", ("a",), unicode_range=((32, 65),)), FontFace("Brand", ("b",), unicode_range=((66, 66),)))
    font = FontBook(Assets(files), rules).select(("Brand",))
    assert font_names(line_pdf("ABC", font)) == ["First-400", "Second-400", "NotoSans-Regular"]


def test_an_unusable_source_gives_way_to_the_next():
    book = FontBook(Assets({"old.eot": b"junk", "f": block_font()}), (FontFace("Brand", ("gone", "old.eot", "f")),))
    assert faces(book.select(("Brand",)), "A") == ["Block-400"]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"<html>Not found</html>",
        block_font()[:-40],
        block_font()[:30],
        block_font(kind="woff2")[:-40],
        block_font().replace(b"post", b"p\xffst"),
    ],
    ids=["empty", "web page", "cut short", "header only", "woff2 cut short", "garbled"],
)
def test_a_damaged_font_is_refused_by_name(data):
    with pytest.raises(DocumentError, match=r"@font-face 'Brand' cannot be used\. Its file is damaged"):
        declared(data)


def test_a_font_in_the_folder_answers_to_its_own_name_before_a_bundled_one():
    book = FontBook(Assets({"fonts/a.ttf": block_font("Arial"), "broken.otf": b"junk"}))
    assert faces(book.select(("Arial",)), "A") == ["Arial-400"]


def test_each_character_falls_back_by_itself_and_bold_takes_the_regular_face():
    font = FontBook(Assets({"cjk.ttc": cjk_collection()})).select(("Helvetica",), 700)
    pdf = line_pdf("Dear 王小明, ⏱", font)
    assert font_names(pdf) == ["NotoSans-Bold", "NotoSansCJKjp-Regular", "NotoSansSymbols2-Regular"]
    assert copied_text(pdf) == "Dear 王小明, ⏱"
    assert len(pdf) < 15_000


@pytest.mark.parametrize(
    ("text", "named"),
    [("Dear 王小明,", "U+5C0F, U+660E, U+738B"), ("it\x92s", "U+0092"), ("a\x00", "U+0000"), ("\ud800", "U+D800")],
)
def test_a_missing_glyph_is_named_by_code_point(text, named):
    for attempt in (BUNDLED.select(()).width, line_pdf):
        with pytest.raises(DocumentError) as refusal:
            attempt(text)
        assert f"glyph for {named}." in refusal.value.message
        assert refusal.value.message.isascii()


def test_a_mark_comes_from_its_letters_face_if_any_face_has_both():
    font = FontBook(Assets({"a.ttf": block_font(characters="q王")})).select(("Block",))
    assert faces(font, "q\u0301") == ["NotoSans-Regular"]
    assert faces(font, "王\u0301") == ["Block-400", "NotoSans-Regular"]


def test_a_colour_glyph_is_missing_rather_than_blank():
    with pytest.raises(DocumentError, match=r"U\+1F9FE"):
        declared(block_font(characters="🧾", kind="colour")).width("🧾")
