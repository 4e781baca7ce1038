"""Page breaks, and what goes in the margins."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from tests.support.painting import judge
from tests.support.typeset import lines, typeset


@pytest.mark.parametrize(
    ("html", "page"),
    [
        (f"{lines(14)}<p>x</p>", 1),
        (f"{lines(15)}<p>x</p>", 2),
        ("a<p style='page-break-before: always'>x</p>", 2),
        ("<div><p style='break-after: page'>a</p></div><p style='break-before: page'>x</p>", 2),
        ("a<div style='page-break-after: always'></div>x", 2),
        ("a<div><div style='page-break-after: always'></div>x</div>", 2),
        ("<p style='break-before: page; break-after: page'>x</p>", 1),
        ("a<p style='break-before: right'>x</p>", 3),
        ("a<p style='break-before: left'>x</p>", 2),
        (f"{lines(14)}<p style='break-after: avoid'>x</p><p>a</p>", 2),
        (f"{lines(11)}<div style='break-inside: avoid'>x<br>{lines(5, 'a')}</div>", 2),
        (f"{lines(14)}<p>x<br>a<br>b</p>", 2),
        (f"{lines(12)}<p>a<br>b<br>x<br>c</p>", 2),
        (f"{lines(12)}<p style='widows: 1'>a<br>b<br>x<br>c</p>", 1),
        (f"<div style='break-inside: avoid'>{lines(20)}<br>x</div>", 2),
        ("<p style='margin-top: 2000pt'>x</p>", 1),
        ("<p>x</p>" + "<br>" * 20, 1),
        ("<body style='min-height: 100vh; margin-top: 8pt'>x", 1),
    ],
)
def test_breaks(html, page):
    printed = typeset(html)
    assert printed["x"].page == page
    assert printed.words(printed.pages)


def test_a_margin_is_dropped_at_a_natural_break_and_kept_at_a_forced_one():
    assert typeset(f"{lines(15)}<p style='margin-top: 9pt'>x</p>").at("x") == (0, 0)
    assert typeset("a<div style='break-before: page'><p style='margin-top: 9pt'>x</p></div>").at("x") == (0, 9)


@pytest.mark.parametrize(
    "css", ["p { float: left }", "div { display: flex }", "p { display: inline-block; vertical-align: top }"]
)
def test_columns_continue_side_by_side(css):
    printed = typeset(f"<div><p>{lines(20, 'a')}</p><p>{lines(20, 'b')}</p></div>", f"p {{ width: 45% }} {css}")
    assert [printed.at("a15"), printed.at("b15")] == [(0, 0), (180, 0)]
    assert printed.pages == 2


@pytest.mark.parametrize(
    ("size", "expected"), [("A4", "595.28 x 841.89"), ("letter landscape", "792 x 612"), ("3in 4in", "216 x 288")]
)
def test_page_size(size, expected):
    pdf = typeset("x", f"@page {{ size: {size} }}").canvas.finish()
    assert expected in judge("pdfinfo", ..., pdf=pdf).stdout.decode()


def test_page_x_of_y_and_a_different_first_page():
    printed = typeset(
        lines(30),
        "@page { @bottom-right { content: 'Page ' counter(page) ' of ' counter(pages) } }"
        "@page :first { margin-top: 150pt; @bottom-right { content: none } }",
    )
    assert [printed.words(page)[-4:] for page in (2, 3)] == [["Page", "2", "of", "3"], ["Page", "3", "of", "3"]]
    assert printed.words(1) == [f"line{number}" for number in range(10)]
    assert max(text.right for text in printed.texts) == pytest.approx(450)


def test_three_margin_boxes_share_the_width():
    css = "@page { @top-left { content: 'l' } @top-center { content: 'c' } @top-right { content: 'r' } }"
    printed = typeset("x", css)
    assert printed.at("l") == (0, -35)
    assert (printed["c"].x + printed["c"].right, printed["r"].right) == pytest.approx((500, 450))


@pytest.mark.parametrize(
    ("which", "expected"), [("first", "ABD"), ("last", "ACD"), ("start", "AAC"), ("first-except", "")]
)
def test_named_strings(which, expected):
    html = f"<p class=n>A</p>{lines(16)}<p class=n>B</p><p class=n>C</p>{lines(16)}<p class=n>D</p>"
    printed = typeset(
        html, f".n {{ string-set: name content() }} @page {{ @top-left {{ content: string(name, {which}) }} }}"
    )
    assert "".join(text.text for text in printed.texts if text.baseline < 50) == expected


def test_a_running_element_follows_its_section():
    html = "".join(f"<section><header>{name}-<i></i></header>{lines(20)}</section>" for name in ("one", "two"))
    printed = typeset(
        html,
        "section { break-before: page } header { position: running(head) } i::after { content: counter(page) }"
        "@page { @top-left { content: element(head) } }",
    )
    assert "".join(text.text for text in printed.texts if text.baseline < 50) == "one-1one-2two-3two-4"


def test_a_fixed_element_is_on_every_page():
    printed = typeset(
        f"<footer></footer>{lines(20)}",
        "footer { position: fixed; bottom: -30pt } footer::after { content: 'p' counter(page) }",
    )
    assert ["".join(printed.words(page)[-2:]) for page in (1, 2)] == ["p1", "p2"]


def test_page_numbers_in_the_flow():
    css = "i::after { content: counter(page) '/' counter(pages) }"
    printed = typeset(f"<p><i></i></p>{lines(20)}<p><i></i></p>", css)
    assert ("".join(printed.words(1)[:3]), "".join(printed.words(2)[-3:])) == ("1/2", "2/2")


def test_a_page_number_in_a_repeated_table_head_is_refused_rather_than_wrong():
    with pytest.raises(DocumentError, match="no single value"):
        typeset(f"<table><thead><tr><th></thead>{'<tr><td>x' * 30}</table>", "th::after { content: counter(page) }")
