"""Tables."""

import pytest

from tests.support.typeset import lines, typeset

CARRYING = """<table width="100%">
<thead><tr><th>Item<th>Balance<tr data-carry><td>Brought<td data-balance></thead>
<tfoot><tr data-carry><td>Carried<td><b data-balance></b></tfoot><tbody>{}</table>"""


def rows(count, attributes=""):
    return "".join(f"<tr {attributes.format(number)}><td>row{number}<td>x" for number in range(count))


@pytest.mark.parametrize(
    ("html", "place"),
    [
        ("<table width='100%'><td width='25%'>a<td>x</table>", (100, 0)),
        ("<table width='100%'><td>a<td style='width: 90pt'>x</table>", (310, 0)),
        ("<table width='100%'><col span=2 style='width: 20%'><tr><td>a<td>b<td>x</table>", (160, 0)),
        (f"<table style='width: 100%; table-layout: fixed'><td>{'word ' * 9}<td valign=top>x</table>", (200, 0)),
        ("<table style='border-spacing: 4pt 6pt; border: 1pt solid'><td style='width: 50pt'>a<td>x</table>", (59, 7)),
        ("<table><tr><td rowspan=2 style='width: 50pt'>a<td>b<tr><td>x</table>", (50, 20)),
        ("<table><tr><td rowspan=0>x<td>a<tr><td>b<tr><td>c</table>", (0, 20)),
        ("<table><tr><td rowspan=9>a<br>b<br>c<br>d<td>e<tr><td>f</table>x", (0, 80)),
        ("<table><tr><td colspan=2 style='width: 200pt'>a<tr><td>x<td>x.</table>", (0, 20)),
        ("<table width='100%'><tr><td colspan=100>a<tr><td>x</table>", (0, 20)),
        ("<table><tr><td>a<br>b<br>c<td valign=bottom style='padding-left: 0'><tr><td>x</table>", (0, 60)),
        ("<table><tr style='height: 60pt'><td valign=bottom>x</table>", (0, 40)),
        ("<table style='height: 100pt'><td>x</table>", (0, 40)),
        ("<table><tfoot><tr><td>x</tfoot><tbody><tr><td>a</tbody><thead><tr><td>b</table>", (0, 40)),
        ("<table><caption>a</caption><td>x</table>", (0, 20)),
        (
            "<table style='margin: auto; width: 200pt'><td><table><td style='width: 30pt'>a<td>x</table></table>",
            (130, 0),
        ),
        ("<table dir=rtl width='100%'><td width='25%'>a<td style='text-align: left'>x</table>", (0, 0)),
        ("<table></table><table><tr></tr></table>x", (0, 0)),
    ],
)
def test_place(html, place):
    assert typeset(html).at("x") == place


def test_a_long_url_wraps_and_the_amount_beside_it_does_not():
    printed = typeset(f"<table><td>{'u' * 200}<td>1,234,567.89</table>")
    amount = printed["1,234,567.89"]
    assert amount.right <= 450.02
    assert all(text.right <= amount.x + 0.02 for text in printed.texts if text is not amount)


def test_the_wider_of_two_collapsed_borders_wins_and_is_drawn_once():
    printed = typeset(
        "<table style='border-collapse: collapse; width: 100pt'><tr><td style='border-bottom: 1pt solid red'>a"
        "<tr style='border-top: 4pt solid blue'><td>x</table>"
    )
    assert [rect[1:] for rect in printed.rects] == [(50, 70, 100, 4, (0, 0, 1, 1))]
    assert printed.at("x") == (0, 24)


def test_head_and_foot_repeat_on_every_page():
    printed = typeset(f"<table><thead><tr><th>Head</thead><tfoot><tr><td>Foot</tfoot>{rows(30)}</table>")
    assert printed.pages == 3
    for page, first, stop in ((1, 0, 13), (2, 13, 26), (3, 26, 30)):
        expected = ["Head", *(f"row{number}" for number in range(first, stop)), "Foot"]
        assert [word for word in printed.words(page) if word != "x"] == expected


def test_a_head_is_never_stranded():
    printed = typeset(
        f"{lines(13)}<h2 style='font-size: 1em; margin: 0'>Title</h2><table><thead><tr><th>Head</thead>{rows(3)}"
    )
    assert printed.words(2)[:3] == ["Title", "Head", "row0"]


def test_a_short_row_is_not_cut():
    printed = typeset(f"{lines(12)}<table><td>{lines(6, 'cell')}</table>")
    assert printed.words(2) == [f"cell{number}" for number in range(6)]


def test_a_cell_of_4000_words_continues_over_pages():
    words = [f"w{number}" for number in range(4000)]
    printed = typeset(f"<table><thead><tr><th>Head</thead><tr><td>first<td>{' '.join(words)}<tr><td>last</table>")
    assert [word for word in printed.words() if word[0] == "w"] == words
    assert printed.words().count("Head") == printed.pages > 10
    assert (printed["first"].page, printed["last"].page) == (1, printed.pages)
    assert max(text.baseline for text in printed.texts) < 350


def test_rows_under_a_long_span_are_cut_between_rows():
    body = "".join(f"<tr><td>a{number}<br>b{number}" for number in range(30))
    printed = typeset(f"<table><tr><td rowspan=31>span<td>top{body}</table>")
    assert printed.pages == 5
    assert all(printed[f"a{number}"].page == printed[f"b{number}"].page for number in range(30))


def test_a_group_that_avoids_breaks_stays_together():
    printed = typeset(f"<table>{rows(13)}<tbody style='break-inside: avoid'><tr><td>net<tr><td>tax<tr><td>due</table>")
    assert printed.words(2) == ["net", "tax", "due"]


def test_a_row_can_force_a_break():
    printed = typeset("<table><thead><tr><th>Head</thead><tr><td>a<tr style='break-before: page'><td>b</table>")
    assert [printed.words(1), printed.words(2)] == [["Head", "a"], ["Head", "b"]]


def test_the_balance_is_carried_from_page_to_page():
    printed = typeset(CARRYING.format(rows(30, "data-balance='{}.00'")))
    first, second, third = ([word for word in printed.words(page) if word != "x"] for page in (1, 2, 3))
    assert (first[:3], first[-3:]) == (["Item", "Balance", "row0"], ["row12", "Carried", "12.00"])
    assert (second[2:5], second[-3:]) == (["Brought", "12.00", "row13"], ["row24", "Carried", "24.00"])
    assert (third[2:5], third[-1]) == (["Brought", "24.00", "row25"], "row29")


def test_nothing_is_carried_on_a_single_page():
    assert typeset(CARRYING.format(rows(1, "data-balance=1"))).words() == ["Item", "Balance", "row0", "x"]


def test_a_row_that_is_cut_has_not_yet_changed_the_balance():
    printed = typeset(CARRYING.format(f"<tr data-balance=1.00><td>a<tr data-balance=2.00><td>{lines(20)}"))
    assert printed.words(1)[-2:] == ["Carried", "1.00"]
