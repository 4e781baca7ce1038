import pytest
from fpdf.bidi import BidiParagraph
from fpdf.enums import TextDirection
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import LineBreaker

from airflow_provider_nextstream.render.text import bidi_levels, break_words, clean, graphemes, starts_rtl, visual_runs
from airflow_provider_nextstream.render.text.bidi import keeps_its_order

SEEDED = settings(derandomize=True, max_examples=300, deadline=None)


@pytest.mark.parametrize(
    "pieces",
    [
        ["Total ", "1,234.50  ", "due"],
        ["well-", "known ", "-12.50"],
        ["1\u202f234,50\u00a0€ ", "net"],
        ["credit ", "-€12.00 ", "\u2212$5 ", "(-£1)"],
        ["Donau\u00ad", "schiff"],
        ["你", "好，", "世", "界。"],
        ["「東", "京」", "で", "す。"],
        ["ภาษา", "ไทย", "ง่าย"],
        ["𠮷", "田"],
    ],
)
def test_lines_may_end_between(pieces):
    assert break_words("".join(pieces)) == pieces


@SEEDED
@given(st.text("aZé×÷Ł09 ,.", max_size=12))
def test_the_short_cut_for_latin_words_agrees_with_icu(text):
    assert break_words(text) == list(LineBreaker(text, "en"))


def test_a_letter_is_not_cut_from_its_marks():
    assert graphemes("ẹ\u0301ที่𠮷") == ["ẹ\u0301", "ที่", "𠮷"]


@SEEDED
@given(st.text("abאבمح12١٢ ,.-+%()", max_size=14), st.booleans())
def test_levels_by_pattern_are_those_of_the_whole_text(text, rtl):
    paragraph = BidiParagraph(text, TextDirection.RTL if rtl else TextDirection.LTR)
    whole = [each.embedding_level for each in paragraph.get_characters_with_embedding_level()]
    assert [level % 2 for level in bidi_levels(text, rtl)] == [level % 2 for level in whole]


@SEEDED
@given(st.text("aB12€ -+,./:", max_size=6))
def test_what_keeps_its_order_does_so_in_a_right_to_left_paragraph(text):
    assert keeps_its_order(text) <= (visual_runs([text], True) == [(0, text, False)])


def test_styled_pieces_are_put_in_visual_order():
    assert visual_runs(["Name: אב ", "גד 12", " end"], False) == [
        (0, "Name: ", False),
        (1, "12", False),
        (1, "גד ", True),
        (0, "אב ", True),
        (2, " end", False),
    ]


@pytest.mark.parametrize(("text", "rtl"), [("12 שלום a", True), ("(a) שלום", False), ("12", False)])
def test_the_first_letter_gives_the_direction(text, rtl):
    assert starts_rtl(text) is rtl


def test_cleaning_composes_accents_but_leaves_tags_and_name_ideographs():
    assert clean("Cafe\u0301 <td>\u0338 \ufa19") == "Caf\u00e9 <td>\u0338 \ufa19"
