"""Right text or a dead letter, and the limits on a document."""

import gc
import sys

import pytest

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_HTML_DEPTH, MAX_PAGES, MAX_TABLE_COLUMNS
from tests.support.typeset import lines, typeset

AT_TOP = "position: absolute; top: 0; left: 0"


@pytest.mark.parametrize(
    ("html", "css", "fault"),
    [
        (f"<p>secret</p><p style='{AT_TOP}'>b</p>", "", "over other text"),
        ("<p>secret</p><p style='margin-top: -18pt'>b</p>", "", "over other text"),
        ("<p>secret</p><p style='position: relative; top: -20pt'>b</p>", "", "over other text"),
        ("<p>secret</p><p style='transform: translateY(-20pt)'>b</p>", "", "over other text"),
        ("<p style='line-height: 2pt'>secret<br>b</p>", "", "over other text"),
        (f"{lines(15)}<p style='position: fixed; bottom: 0'>secret</p>", "", "over other text"),
        (
            "secret",
            "@page { @top-left { content: 'a\\A b\\A c\\A d'; white-space: pre; margin-top: 9pt } }",
            "reaches into the text",
        ),
        (f"secret<p style='{AT_TOP}; width: 99pt; height: 30pt; background: white'></p>", "", "background hides"),
        (f"secret<img src=logo.png style='{AT_TOP}'>", "", "picture hides text"),
        ("<p style='position: absolute; left: 440pt'>secret</p>", "", "off the paper"),
        (f"<p style='{AT_TOP}'>{lines(30)}</p>", "", "off the paper"),
        ("<p style='margin-left: -80pt'>secret</p>", "", "off the paper"),
        ("<p style='margin-left: 900pt'>secret</p>", "", "off the paper"),
        ("<p style='text-indent: -9999px'>secret</p>", "", "off the paper"),
        (f"<div style='position: relative; overflow: hidden; height: 5pt'><p style='{AT_TOP}'>secret", "", "clips it"),
        (f"<table style='width: 100%; table-layout: fixed'>{'<td>W' * 150}</table>", "", "over other text"),
        ("<p style='font-size: 350pt; line-height: 1'>i</p>", "", "taller than the page"),
        ("secret", "@page { margin: 300pt }", "leave room"),
        ("<table><tr data-carry><td>secret</table>", "", "belongs in <thead>"),
        ("secret\x00", "", "U.0000"),
        ("secret\ud800", "", "U.D800"),
        ("", "@page { @top-left { content: counter(page) } }", "is blank"),
        ("<div> <p hidden>secret</p> </div>", "", "is blank"),
        ("<iframe src=a.html></iframe>", "", "cannot be printed"),
        (f"<table>{'<td>1,234,567.00' * 14}</table>", "", "an amount is too wide"),
        ("<p style='width: 30pt; overflow-wrap: anywhere'>-1\u202f234,00\u00a0€</p>", "", "an amount is too wide"),
        ("<img src='' alt=secret>", "", "has no src"),
        ("<p>secret</p><p style='page: wide'>b</p>", "@page wide { size: landscape }", "mixes them"),
        ("<p>secret</p>", "p:not(:has(b)) { color: red }", "selector :has"),
        ("<p>secret</p>", "@container (width > 9em) { p { color: red } }", "@container"),
        ("<p style='display: grid'><b>secret</b><b>b</b></p>", "b { grid-area: 1 / 1 }", "over other text"),
        ("<p style='column-count: 2'>secret</p>", "", "'column-count' is not supported"),
        ("<p>secret</p>", "p { --w: min(50%, 9pt); width: var(--w) }", "'width' is not supported"),
    ],
)
def test_refused(html, css, fault):
    with pytest.raises(DocumentError, match=fault) as caught:
        typeset(html, css)
    assert caught.value.code == ErrorCode.RENDER_EXCEPTION
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("css", ["opacity: .3", "transform: rotate(-20deg)", "z-index: -1", "color: rgb(0 0 0 / 20%)"])
def test_a_stamp_may_lie_across_text(css):
    assert sorted(typeset(f"<p>total</p><p style='{AT_TOP}; {css}'>PAID</p>").words()) == ["PAID", "total"]


def test_unsupported_css_that_matches_nothing_does_no_harm():
    css = ".unused { column-count: 2 } .unused:has(b) { color: red } p { box-shadow: 0 0 1px; cursor: pointer }"
    assert typeset("<p>x</p>", css).words() == ["x"]


@pytest.mark.parametrize("display", ["block", "table-cell", "inline-block", "flex", "inline-table", "grid", "inline"])
def test_the_deepest_allowed_nesting_is_printed_over_pages(display):
    printed = typeset("<div>" * (MAX_HTML_DEPTH - 3) + lines(20), f"div {{ display: {display} }}")
    assert len(printed.words()) == 20


@pytest.mark.parametrize(
    "html",
    [
        "<div>" * MAX_HTML_DEPTH,
        "<div>" * 500_000,
        "<b>" * 5_000,
        f"<table>{'<td>' * (MAX_TABLE_COLUMNS + 1)}</table>",
        "<p style='break-after: page'>x</p>" * (MAX_PAGES + 1),
    ],
    ids=["deep", "very deep", "deep inline", "columns", "pages"],
)
def test_limits(html):
    with pytest.raises(DocumentError) as caught:
        typeset(html)
    assert caught.value.code == ErrorCode.LIMIT_EXCEEDED
    assert gc.isenabled()


def calls_made(html):
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    typeset(html)
    sys.setprofile(tally)
    try:
        typeset(html)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    ("opening", "unit"),
    [
        ("<table><thead><tr><th>Head</thead>", "<tr><td>a<td>b"),
        ("<style>tr:nth-of-type(2n) ~ tr:last-of-type { color: red }</style><table>", "<tr><td>a"),
        ("<table><tr><td rowspan=0>span", "<tr><td>a"),
        ("<style>.first ~ p { color: red }</style>", "<p>a</p>"),
        ("a<table>", "<tr><td style='padding: 9pt'>"),
        ("<table><td>", "<p>a</p>"),
        ("", "<p style='break-after: page'>a</p>"),
        ("", "<p style='float: left; width: 45%'>a</p>"),
        ("<p>", "some <b>more words</b> "),
        ("<p>", "x" * 50),
        ("<div style='display: flex; flex-wrap: wrap'>", "<p style='width: 45%'>a</p>"),
        (
            "<div style='display: grid; grid-template-columns: 1fr 1fr'>",
            "<p style='grid-row: span 2'>a</p><p>b<p>c</p>",
        ),
        ("<ol>", "<li>a"),
    ],
)
def test_work_grows_in_step_with_the_document(opening, unit):
    assert calls_made(opening + unit * 2_000) < 11 * calls_made(opening + unit * 200)
