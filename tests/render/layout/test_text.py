"""Lines of text."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout import Typesetter
from airflow_provider_nextstream.render.paint import Canvas
from tests.support.fonts import cjk_collection
from tests.support.painting import copied_text
from tests.support.typeset import typeset


def texts(printed):
    return [each.text for each in printed.texts]


def test_a_cell_mixes_styles_on_one_line():
    printed = typeset("<table><td>Total <b>12.00</b> EUR</table>")
    total, amount, unit = printed.texts
    assert total.baseline == amount.baseline == unit.baseline
    assert (total.right, amount.right) == pytest.approx((amount.x, unit.x))
    assert amount.font is not total.font
    assert copied_text(printed.canvas.finish()) == "Total 12.00 EUR"


@pytest.mark.parametrize("text", ["Ref {nb} paid", "A--B **c** __d__", "€ Ł 1\u202f234,50\u00a0€", "100%s (x) \\n"])
def test_data_is_printed_as_it_is(text):
    assert texts(typeset(f"<p>{text}</p>")) == [text]


def test_a_missing_glyph_is_a_dead_letter_that_names_it():
    with pytest.raises(DocumentError, match=r"U\+738B") as caught:
        typeset("<p>Dear 王小明,</p>")
    assert "王" not in str(caught.value)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>\n  a \t b\r\n</p>", ["a b"]),
        ("<p>a <b> b </b> <i> c</i> </p>", ["a ", "b ", "c"]),
        ("<p>a&nbsp; b</p>", ["a\u00a0 b"]),
        ("<p>a <br> b</p>", ["a", "b"]),
        ("<p>a<!-- no -->b</p>", ["a", "b"]),
        ("<pre>a  b\n\tc</pre>", ["a  b", "        c"]),
        ("<p style='white-space: pre-line'>a   b\r\n c</p>", ["a b", "c"]),
        ("<p style='text-transform: uppercase'>straße</p>", ["STRASSE"]),
        ("<p style='text-transform: capitalize'>it's <b>o</b>ne-way</p>", ["It's ", "O", "ne-Way"]),
        ("<p>Cafe\u0301</p>", ["Café"]),
        ("<meta charset=windows-1252><p>é€</p>", ["é€"]),
        ("<p>a</p></body></html><p>late</p>", ["a", "late"]),
        ("<input value=v><select><option>x<option selected>y</select><input type=password value=pw>", ["v", "y", "••"]),
    ],
)
def test_white_space_and_transforms(html, expected):
    assert texts(typeset(html)) == expected


def test_forced_breaks_keep_empty_lines():
    assert typeset("<p>a<br><br>b<br></p><p>c</p>").at("c") == (0, 60)


@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1), ("end", 1)])
@pytest.mark.parametrize("html", ["word " * 40, "<b>word</b> " + "word " * 40])
def test_each_line_is_aligned(align, share, html):
    printed = typeset(f"<p style='text-align: {align}'>{html}</p>")
    for baseline in {text.baseline for text in printed.texts}:
        line = [text for text in printed.texts if text.baseline == baseline]
        before, after = line[0].x - 50, 450 - line[-1].right
        assert before == pytest.approx((before + after) * share, abs=0.01)


def test_justified_lines_fill_the_width_except_the_last():
    *full, last = typeset(f"<p style='text-align: justify; text-indent: 20pt'>{'some words ' * 20}</p>").texts
    assert [text.x for text in (*full, last)] == [70, 50, 50, 50]
    assert [text.right for text in full] == pytest.approx([450, 450, 450])
    assert last.right < 440


def test_spacing_counts_in_the_width():
    printed = typeset("<p style='letter-spacing: 2pt; word-spacing: 5pt; text-align: right'>two words</p>")
    assert printed["two words"].right == pytest.approx(450)


@pytest.mark.parametrize("css", ["", "white-space: nowrap", "white-space: pre", "word-break: break-all"])
def test_a_long_word_wraps_and_loses_nothing(css):
    printed = typeset(f"<p style='{css}'>see {'x' * 300} end</p>")
    assert "".join(printed.words()) == f"see{'x' * 300}end"
    assert max(text.right for text in printed.texts) <= 450.02


def test_a_word_in_several_styles_is_not_broken_between_them():
    printed = typeset("<p style='width: 110pt'>aaaaaaaa bbbbb<b>ccccccccc</b></p>")
    assert printed["bbbbb"].baseline == printed["ccccccccc"].baseline > printed["aaaaaaaa"].baseline


def test_a_nowrap_span_moves_to_the_next_line_whole():
    assert texts(typeset("<p style='width: 110pt'>aaaaaaaaaa <nobr>bb cc dd ee</nobr></p>")) == [
        "aaaaaaaaaa",
        "bb cc dd ee",
    ]


def test_a_soft_hyphen_shows_only_at_a_break():
    printed = typeset("<p style='width: 105pt'>Liefer&shy;beding&shy;ungs&shy;abschnitte</p>")
    assert [text.replace("\u00ad", "") for text in texts(printed)] == ["Lieferbedingungs-", "abschnitte"]


def test_a_narrow_box_widens_rather_than_breaking_an_amount():
    assert texts(typeset("<div style='float: left; width: 20pt'>1,234,567.89</div>")) == ["1,234,567.89"]


def test_right_to_left_pieces_are_ordered_within_a_left_to_right_line():
    printed = typeset("<p>Name: <b>محمد</b> علي end</p>")
    assert [text.text.strip() for text in sorted(printed.texts, key=lambda text: text.x) if text.text.strip()] == [
        "Name:",
        "علي",
        "محمد",
        "end",
    ]


@pytest.mark.parametrize("direction", ["rtl", "auto"])
def test_a_right_to_left_paragraph_starts_at_the_right(direction):
    printed = typeset(f"<p dir={direction}>שלום <b>עולם</b> <bdi>+49 30 1</bdi></p>")
    assert printed["שלום"].right == pytest.approx(450)
    assert printed["+49 30 1"].right < printed["עולם"].x < printed["שלום"].x


def test_right_to_left_lines_keep_their_logical_order():
    words = [f"שלום{letter}" for letter in "אבגדהוזחטיכלמנסעפצקרשת"]
    printed = typeset(f"<p dir=rtl>{' '.join(words)}</p>")
    assert len(printed.texts) > 1
    assert printed.words() == words


def test_chinese_breaks_between_characters_but_not_before_a_stop():
    printed = typeset(
        f"<p style='width: 105pt'>{'请在月底之前付款谢谢。' * 4}</p>", files={"cjk.ttc": cjk_collection()}
    )
    assert texts(printed)[0] == "请在月底之前付款谢"
    assert not any(text.startswith("。") for text in texts(printed))


def test_thai_breaks_between_words():
    printed = typeset(f"<p style='width: 110pt'>{'ขอบคุณ' * 12}</p>")
    assert len(printed.texts) > 1
    assert all(text.startswith(("ขอบ", "คุณ")) for text in texts(printed))


def test_an_inline_background_covers_its_text_and_padding():
    printed = typeset("<p>a <span style='background: red; padding: 0 4pt'>paid</span> b</p>")
    (rect,), paid = printed.rects, printed["paid"]
    assert (rect.x, rect.x + rect.width) == pytest.approx((paid.x - 4, paid.right + 4), abs=0.02)
    assert printed["b"].x == pytest.approx(paid.right + 4)


def test_an_underline_reaches_nested_text():
    assert len(typeset("<p><u>a<b>b</b></u>c</p>").rects) == 2


def test_links_cover_each_line_and_anchors_are_found():
    printed = typeset(f"<a href='https://example.com/'>{'word ' * 20}</a> <a href='#end'>go</a><h2 id=end>End</h2>")
    assert [link.paint for link in printed.links] == ["https://example.com/", "https://example.com/", "#end"]
    assert b"/Dest" in printed.canvas.finish()


def test_title_and_language_reach_the_canvas():
    canvas = Canvas()
    Typesetter(Assets({})).typeset("<html lang=de><title> Rechnung\n 1 </title><p>x", canvas, base="")
    assert (canvas.title, canvas.language) == ("Rechnung 1", "de")


def test_a_reversed_list_counts_down():
    printed = typeset("<ol reversed><li>a<li>b</ol><ol reversed start=9><li>c<li value=4>d<li>e</ol>")
    assert " ".join(printed.words()) == "2. a 1. b 9. c 4. d 3. e"


def test_list_markers_and_counters():
    printed = typeset(
        "<ol start=4><li>a<ol type=a><li>b<li value=27>c</ol><li>d</ol><ul><li>e</ul><h2>f</h2><h2>g</h2>",
        "h2 { counter-increment: part } h2::before { content: counter(part, upper-roman) attr(data-x) ')' }",
    )
    assert " ".join(printed.words()) == "4. a a. b aa. c 5. d • e I ) f II ) g"


@pytest.mark.parametrize(
    ("html", "case", "expected"),
    [
        ("<p lang=tr-TR>iş bankası", "uppercase", "İŞ BANKASI"),
        ("<p lang=TR>İŞ BANKASI", "lowercase", "iş bankası"),
        ("<p lang=el>τιμολόγιο", "uppercase", "ΤΙΜΟΛΟΓΙΟ"),
        ("<p lang=tr><b lang=en>invoice</b>", "uppercase", "INVOICE"),
    ],
)
def test_case_follows_the_language(html, case, expected):
    assert texts(typeset(html, f"body {{ text-transform: {case} }}")) == [expected]


def test_greek_capitals_keep_two_vowels_apart():
    assert typeset("<p lang=el style='text-transform: uppercase'>Μάιος Μαΐου είναι").words() == [
        "ΜΑΪΟΣ",
        "ΜΑΪΟΥ",
        "ΕΙΝΑΙ",
    ]
