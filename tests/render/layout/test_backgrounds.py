"""Text is read against the colour that a browser puts behind it."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from tests.support.typeset import lines, typeset

RED, BLUE, WHITE = (1, 0, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)


def rects(html, css=""):
    """Within the page area."""
    return [(r.page, r.x - 50, r.y - 50, r.width, r.height, r.paint) for r in typeset(html, css).rects]


@pytest.mark.parametrize("html", ["<p id=x>x</p>", "<table width=100%><td id=x>x</table>"])
@pytest.mark.parametrize(
    ("background", "painted"),
    [
        ("linear-gradient(red, red) no-repeat bottom / 100% 2pt", [(0, 18, 400, 2, RED)]),
        ("linear-gradient(red, red) repeat-x; background-size: 9pt 9pt, 400pt 2pt", [(0, 0, 400, 2, RED)]),
        ("linear-gradient(90deg, red 4pt, transparent 4pt)", [(0, 0, 4, 20, RED)]),
        ("linear-gradient(to left, red 0 25%, blue 0)", [(300, 0, 100, 20, RED), (0, 0, 300, 20, BLUE)]),
        ("-webkit-linear-gradient(left, red 25%, blue 25%)", [(0, 0, 100, 20, RED), (100, 0, 300, 20, BLUE)]),
        ("linear-gradient(red, blue 5pt)", [(0, 0, 400, 5, (0.5, 0, 0.5, 1)), (0, 5, 400, 15, BLUE)]),
        ("repeating-linear-gradient(#0000 0 9pt, red 9pt 10pt)", [(0, 9, 400, 1, RED), (0, 19, 400, 1, RED)]),
        ("repeating-linear-gradient(#0000 0 .003pt, red 0 .004pt)", [(0, 0, 400, 20, (1, 0, 0, 0.25))]),
        ("linear-gradient(#fff, #fff) padding-box, linear-gradient(red, blue) border-box", [(0, 0, 400, 20, WHITE)]),
        ("-webkit-gradient(linear, left top, left bottom, from(red), to(red))", [(0, 0, 400, 20, RED)]),
    ],
)
def test_a_gradient_stays_where_its_stops_and_size_put_it(html, background, painted):
    found = rects(html, f"#x {{ background: {background} }}")
    assert [rect[1:] for rect in found] == [(*place, pytest.approx(paint)) for *place, paint in painted]


@pytest.mark.parametrize("holder", ["body", "div"])
def test_a_band_is_painted_on_one_page_of_a_box(holder):
    css = f"{holder} {{ background: linear-gradient(red 40pt, transparent 40pt) }}"
    assert rects(f"<div>{lines(40)}</div>", css)[0] == (1, 0, 0, 400, 40, RED)
    for page, _, top, _, height, _ in rects(f"<div>{lines(40)}</div>", css)[1:]:
        assert page > 1
        assert top + height <= 0  # where it is clipped


@pytest.mark.parametrize("selector", ["tr:first-child", "tbody", "col:first-child"])
def test_a_cell_that_spans_rows_has_the_background_of_its_first(selector):
    html = "<table width=100%><col width=50%><col width=50%><tr><td rowspan=2>a<td>b<tr><td>c</table>"
    assert [rect for rect in rects(html, f"{selector} {{ background: red }}") if rect[1] == 0] == [
        (1, 0, 0, 200, 40, RED)
    ]


def test_the_fill_colour_of_letters_outranks_their_colour():
    assert typeset("<p style='-webkit-text-fill-color: red; color: white'>x</p>")["x"].color == RED


@pytest.mark.parametrize("stroke", [".2px", "0 black", "1px white"])
def test_a_stroke_that_only_thickens_letters_is_passed_over(stroke):
    assert typeset(f"<p style='color: white; -webkit-text-stroke: {stroke}'>x</p>")["x"].color == WHITE


@pytest.mark.parametrize(
    ("css", "fault"),
    [
        ("td { color: transparent; -webkit-text-stroke: 1px red }", "outlined"),
        ("td { color: white; -webkit-text-stroke-width: 1px; -webkit-text-stroke-color: red }", "outlined"),
        ("td { background: conic-gradient(red 90deg, blue 0) }", "'background'"),
        ("td { background-image: radial-gradient(black 1px, transparent 1px) }", "'background-image'"),
        ("tr { background: url(logo.png) }", "row or column"),
        ("tbody { background: linear-gradient(red 50%, blue 50%) }", "row or column"),
        ("col { visibility: collapse }", "collapsed"),
    ],
)
def test_what_cannot_be_painted_is_refused(css, fault):
    with pytest.raises(DocumentError, match=fault):
        typeset("<table><col><tr><td>x</table>", css)


@pytest.mark.parametrize(
    "html",
    [
        "<span style='opacity: 0'><b style='color: red'>secret</b><img src=logo.png></span>",
        "<span style='opacity: 0'><i><span style='display: inline-block; color: red'>secret</span></i></span>",
        "<table><tbody style='opacity: 0'><tr><td>secret</table>",
    ],
)
def test_opacity_reaches_all_that_is_inside(html):
    printed = typeset(f"x{html}")
    assert (printed.words(), printed.images) == (["x"], [])


def test_opacity_is_applied_once():
    printed = typeset("<span style='opacity: .5'>a<b>b<i style='color: red'>c</i></b></span>")
    assert [text.color[3] for text in printed.texts] == [0.5] * 3


def test_a_glossy_row_is_painted_in_its_mean_colour():
    (rect,) = rects("<table><tr><td>x</table>", "tr { background: linear-gradient(#fff 50%, #ccc 51%) }")
    assert rect[-1] == pytest.approx((0.9, 0.9, 0.9, 1))
