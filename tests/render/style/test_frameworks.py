"""The CSS that frameworks, word processors and e-mail builders write."""

import pytest

from tests.support.typeset import typeset

RED = (1.0, 0.0, 0.0, 1.0)


@pytest.mark.parametrize(
    "css",
    [
        "*, ::backdrop, ::-webkit-inner-spin-button { color: red }",
        "p, :host, input:-moz-ui-invalid { color: red }",
        "p { color: red } @layer a { #x { color: blue } }",
        "@layer a, b; @layer b { p { color: red } } @layer a { #x { color: blue } }",
        "@layer a { p { color: red } @layer b { #x { color: blue } } }",
        "@layer a { p { color: red !important } } #x { color: blue !important }",
        "p { color: red } @import 'data:text/css,%23x{color:blue}' layer(a);",
        "div { color: blue; p { color: red } }",
        "div, ul { & > p { color: red } }",
        "p { color: blue; div & { color: red } &:hover { color: blue } }",
        "p { @media (width >= 40rem) { color: red } @media screen { color: blue } }",
        "@media (30rem <= width < 50rem) { p { color: red } } @media (50rem <= width) { p { color: blue } }",
        "@supports ((color: red) and (not (margin-trim: inline))) { p { color: red } }",
        "@property --c { syntax: '*'; inherits: false; initial-value: red } div { --c: blue } p { color: var(--c) }",
        "div { --c: blue } p { --c: initial; color: var(--c, red) }",
        "div { --c: red } p { --c: inherit; color: var(--c) }",
        "div { color: red } p { color: blue; color: var(--missing) }",
        "p { --gutter: 0; margin-top: calc(-1 * var(--gutter)); color: red }",
        "p { color: color-mix(in srgb, red 100%, blue); border-radius: calc(infinity * 1px) }",
    ],
)
def test_the_rule_that_wins_in_a_browser_wins(css):
    assert typeset("<div><p id=x>x</p></div>", css)["x"].color == RED


@pytest.mark.parametrize(
    ("css", "place"),
    [
        ("line-height: calc(8 / 2)", (0, 10)),
        ("width: min(100%, 100pt); margin-left: auto", (300, 0)),
        ("margin-left: 10vmin", (30, 0)),
    ],
)
def test_values(css, place):
    assert typeset(f"<p style='{css}'>x</p>").at("x") == place


@pytest.mark.parametrize(
    "css",
    [
        "background: linear-gradient(red, red), white",
        "background: url(logo.png) no-repeat, linear-gradient(red, red)",
        "background-image: url(logo.png), linear-gradient(red, red)",
        "background: url(logo.png), red",
    ],
)
def test_white_text_keeps_the_layer_that_it_is_read_against(css):
    assert [rect.paint for rect in typeset(f"<p style='color: white; {css}'>x</p>").rects] == [RED]


@pytest.mark.parametrize("html", ["<p id=x>x</p>", "<table><td id=x>x</table>"])
@pytest.mark.parametrize(
    ("css", "paint"),
    [
        ("background: red linear-gradient(rgb(0 0 255 / 50%), transparent)", (0.75, 0, 0.25, 1)),
        ("background: red; --stripe: rgb(0 0 0 / 10%); box-shadow: inset 0 0 0 9999px var(--stripe)", (0.9, 0, 0, 1)),
        ("box-shadow: red 0 0 0 1000px inset", RED),
        ("background: red; box-shadow: inset 0 0 0 9999px transparent", RED),
        ("background: red; box-shadow: inset 0 0 0 1px blue", RED),
        ("background: red; box-shadow: 0 0 0 9999px rgba(0, 0, 0, .5)", RED),
        ("background: red; --a: 0 1px blue; box-shadow: var(--a), 0 0 #0000", RED),
    ],
)
def test_the_layers_of_a_background_add_up(html, css, paint):
    assert [rect.paint for rect in typeset(html, f"#x {{ color: white; {css} }}").rects] == [pytest.approx(paint)]


def test_a_cell_takes_its_background_attribute():
    assert typeset("<table><td background=logo.png>x</table>").images


@pytest.mark.parametrize(
    ("css", "is_shown"),
    [
        ("position: absolute; left: -9999px", False),
        ("max-height: 0; overflow: hidden; background: silver", False),
        ("height: 1px; overflow: hidden; background: silver", False),
        ("height: 0; overflow: hidden; padding-bottom: 20%", True),
    ],
)
def test_text_is_hidden_where_a_browser_hides_it(css, is_shown):
    assert ("aside" in typeset(f"<p style='{css}'>aside</p><p>x</p>").words()) == is_shown


def test_the_sections_and_page_breaks_of_word():
    css = "@page S1 { margin: 80pt } @page S2 { margin: 80pt } .S1 { page: S1 } .S2 { page: S2 }"
    html = "<div class=S1>one</div><span><br clear=all style='page-break-before: always'></span><div class=S2>two</div>"
    printed = typeset(html, css)
    assert [(printed[word].page, printed.at(word)) for word in ("one", "two")] == [(1, (30, 30)), (2, (30, 30))]


def test_ruby_text_does_not_run_into_its_base():
    assert "".join(typeset("<ruby>base<rp>[</rp><rt>note</rt><rp>]</rp></ruby>").words()) == "base(note)"


def test_a_badge_stays_with_the_word_that_it_is_positioned_against():
    html = "<p>a</p><b style='position: relative'>word<i style='position: absolute; top: 20pt; left: 5pt'>new</i></b>"
    assert typeset(html).at("new") == (5, 40)


def test_a_fixed_column_widens_for_an_amount():
    html = "<table style='table-layout: fixed; width: 100%'><td width=30>1,234,567.00<td>text</table>"
    printed = typeset(html)
    assert printed["1,234,567.00"].right == pytest.approx(printed["text"].x)


def test_separate_transform_properties_act_like_transform():
    def pdf(css):
        return typeset(f"<p style='width: 50pt; {css}'>x</p>").canvas.finish()

    separate = pdf("scale: 50%; rotate: 30deg; translate: 9pt 5pt")
    assert separate == pdf("transform: translate3d(9pt, 5pt, 0) rotate(30deg) skewX(0) scale(.5)") != pdf("")
