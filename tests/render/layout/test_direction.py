"""Right-to-left documents, and what is isolated within them. The orders are those that Chromium prints."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.text import JOINER
from airflow_provider_nextstream.render.text.shaping import shape
from tests.support.typeset import typeset


def from_the_left(html):
    return [text.text.strip() for text in sorted(typeset(html).texts, key=lambda text: text.x) if text.text.strip()]


@pytest.mark.parametrize(
    ("html", "order"),
    [
        ("<p dir=rtl>שלום <span dir=ltr>-<b>12.50</b> ILS</span>", ["-", "12.50", "ILS", "שלום"]),
        ("<p dir=rtl>שלום <bdi><a>+972 3 123</a></bdi>", ["+972 3 123", "שלום"]),
        ("<p dir=rtl><span dir=ltr><b>1,250</b>.<small>75</small></span>", ["1,250", ".", "75"]),
        ("<p dir=rtl><bdi><b>IL62</b> 0108 0000</bdi> <bdi>7</bdi>", ["7", "IL62", "0108 0000"]),
        ("<p dir=rtl>שלום 1,250<span style='margin: 0 2pt'>.75</span>", ["1,250", ".75", "שלום"]),
        ("<p>to <bdi>שלום <b>עולם</b></bdi>: 5", ["to", "עולם", "שלום", ": 5"]),
        ("<p dir=rtl><span dir=ltr>1 <span dir=rtl>2 <b>3</b></span> 4</span>", ["1", "3", "2", "4"]),
    ],
)
def test_markup_does_not_reorder_a_number_or_an_isolate(html, order):
    assert from_the_left(html) == order


def test_padding_stays_around_its_own_text():
    printed = typeset("<p dir=rtl>a <span style='padding: 0 3pt 0 7pt; background: red'>INV</span> 2026")
    (rect,), text = printed.rects, printed["INV"]
    assert (rect.x, rect.x + rect.width) == pytest.approx((text.x - 7, text.right + 3), abs=0.02)


def test_an_arabic_word_stays_joined_across_markup():
    def glyphs(html):
        texts = sorted(typeset(f"<p dir=rtl>{html}").texts, key=lambda text: text.x)
        runs = [run for text in texts for run in text.font.runs(text.text, True)]
        return [
            glyph.id
            for run in runs
            for cluster in shape(run.choice.typeface, run.text, True).clusters
            for glyph in cluster.glyphs
        ]

    assert glyphs("ب<span>سع</span>ر") == glyphs("بسعر")
    assert JOINER not in "".join(typeset("<p dir=rtl>و<b>سعر</b> <b>سعر</b>").words())


@pytest.mark.parametrize(
    ("html", "is_at_right"),
    [
        ("<p style='float: inline-start'>x</p>", True),
        ("<p style='float: inline-end'>x</p>", False),
        ("<p style='display: flex; justify-content: left'>x</p>", False),
        ("<p style='display: flex; flex-direction: row-reverse; justify-content: right'>x</p>", True),
        ("<p style='display: grid; justify-items: right'>x</p>", True),
        ("<p style='display: grid'><b style='justify-self: left'>x</b></p>", False),
        ("<p style='position: absolute; top: 0'>x</p>", True),
        ("<p style='display: flex; position: relative'><b style='position: absolute'>x</b></p>", True),
        ("<p style='position: fixed; bottom: 0'>x</p>", True),
    ],
)
def test_boxes_take_the_side_that_a_browser_gives_them(html, is_at_right):
    text = typeset(f"<body dir=rtl>{html}<p style='clear: inline-start; padding-top: 30pt'>y")["x"]
    assert (text.right if is_at_right else text.x) == pytest.approx(450 if is_at_right else 50)


def test_a_direction_left_to_css_to_guess_is_refused():
    with pytest.raises(DocumentError, match="unicode-bidi"):
        typeset("<p dir=rtl style='unicode-bidi: plaintext'>+972 3 123")


@pytest.mark.parametrize("label", ["חשבון", "<b>חשבון</b>"])
def test_an_account_number_that_wraps_keeps_its_order(label):
    last = typeset(f"<p dir=rtl style='width: 110pt'>{label} IL62 0108 0000 0009 9999 123").texts[-1]
    assert "".join(run.text for run in last.font.runs(last.text, True)) == "0009 9999 123"
