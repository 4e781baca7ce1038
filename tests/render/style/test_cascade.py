"""Which declaration wins, and what it computes to."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout import Typesetter
from tests.support.fonts import block_font
from tests.support.typeset import typeset

RED = (1, 0, 0, 1)
SIBLINGS = """<div id=top lang=en-GB><p class="one first">a</p> <!-- note -->
<h6>b</h6><p data-kind=net-due>c</p><p></p>
<p><i>d</i></p></div><div><p>e</p></div>"""


def red_words(printed):
    return "".join(text.text for text in printed.texts if text.color == RED)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("#top > p", "acd"),
        (".one.first, h6", "ab"),
        ("[data-kind^=net]", "c"),
        ("p:lang(en) i", "d"),
        ("p:first-child", "ae"),
        ("p:last-child", "de"),
        ("p:only-child", "e"),
        ("#top > :nth-child(odd)", "acd"),
        ("#top > :nth-child(-n + 2)", "ab"),
        ("p:nth-last-child(3)", "c"),
        ("p:nth-of-type(2)", "c"),
        ("h6:only-of-type", "b"),
        ("p:not(:last-child)", "ac"),
        ("div:last-of-type p", "e"),
        ("h6 + p", "c"),
        ("h6 ~ p", "cd"),
        (".one + h6 + p", "c"),
        ("p:empty + p > i", "d"),
        ("#top + div :is(p, i)", "e"),
        ("p:hover, p:bogus", ""),
    ],
)
def test_selectors(selector, expected):
    assert red_words(typeset(SIBLINGS, f"{selector} {{ color: red }}")) == expected


@pytest.mark.parametrize(
    ("css", "attributes"),
    [
        ("p { color: blue } p { color: red }", ""),
        (".c { color: red } p { color: blue }", "class=c"),
        ("p:first-child { color: red } body p { color: blue }", ""),
        ("#i { color: blue }", "id=i style='COLOR: Red'"),
        ("p { color: red !important }", "style='color: blue'"),
        ("p { color: red; color: nonsense }", ""),
        ("body { color: red } p { color: blue; color: inherit }", ""),
        (":root { --a: 255; --b: rgb(var(--a), 0, 0) } p { color: var(--b) }", ""),
        ("p { --a: var(--a); color: var(--a, var(--none, #f00)) }", ""),
        ("@media print { p { color: red } } @media screen { p { color: blue } }", ""),
        ("p { color: red } @media only screen and (max-width: 600px) { p { color: blue } }", ""),
        ("@supports (display: flex) { p { color: hsl(0 100% 50%) } }", ""),
        ("p { *zoom: 1; color: #ff0000ff;; } }", ""),
    ],
)
def test_precedence(css, attributes):
    assert red_words(typeset(f"<p {attributes}>x</p>", css)) == "x"


@pytest.mark.parametrize(
    ("declaration", "size"),
    [
        ("font-size: 16px", 12),
        ("font-size: 150%", 30),
        ("font-size: 2rem", 20),
        ("font-size: .25in", 18),
        ("font-size: 2.54mm", 7.2),
        ("font-size: calc(1vw + 2vh)", 10),
        ("font-size: x-large", 18),
        ("font-size: calc((1em + 4pt) / 2)", 12),
        ("font-size: clamp(5pt, 2em, 11pt)", 11),
        ("font: italic 700 9pt/1.5 'No Such Font', serif", 9),
        ("font-size: 12", 20),
    ],
)
def test_units(declaration, size):
    assert typeset(f'<div style="font-size: 2em"><p style="{declaration}">x')["x"].size == pytest.approx(size)


def test_linked_and_imported_sheets_resolve_urls_from_their_own_folder():
    files = {
        "css/main.css": b"\xef\xbb\xbf@import 'fonts/face.css';\r\n@import url(main.css);p{color:red;font:1em B}",
        "css/fonts/face.css": b"@font-face { font-family: B; src: local(B), url(b.eot?#iefix), url(b.ttf?v=2) }",
        "css/fonts/b.ttf": block_font(advance=2000),
        "screen.css": b"p { color: blue }",
    }
    links = "<link rel=stylesheet href=css/main.css><link rel=stylesheet media=screen href=screen.css>"
    text = typeset(f"{links}<p>A</p>", files=files)["A"]
    assert (text.color, text.right - text.x) == (RED, 20)


@pytest.mark.parametrize("address", ["gone.css", "https://example.com/a.css"])
def test_a_sheet_that_cannot_be_read_refuses_the_document(address):
    with pytest.raises(DocumentError, match="template folder"):
        typeset(f"<link rel=stylesheet href={address}>x")


def test_a_refusal_from_a_linked_sheet_gives_its_line():
    with pytest.raises(DocumentError, match=r"^a\.css:2: "):
        typeset("<link rel=stylesheet href=a.css><p>x", files={"a.css": b"p {\n writing-mode: vertical-rl }"})


def test_bytes_do_not_depend_on_earlier_documents():
    css = "td { border: 1px solid } tr:nth-child(even) { color: red } tr:last-child td + td { font-weight: bold }"
    documents = [f"<table>{'<tr><td>a<td>b' * count}</table><ol><li>x</ol>" for count in (3, 1, 50, 2, 3)]
    used = Typesetter(Assets({}))
    for html in documents:
        assert typeset(html, css, typesetter=used).canvas.finish() == typeset(html, css, files={}).canvas.finish()


def test_each_document_prints_the_text_in_its_own_style_sheet():
    for number in ("1", "2"):
        css = (
            "/* content: 'it */ p::before { content: 'a;}' \"\\41\" counters(x, '.') url('logo.png') }"
            f"@page {{ @top-left {{ content: 'No.{number}' }} }}"
        )
        printed = typeset("<p></p>", css)
        assert ("".join(printed.words()), len(printed.images)) == (f"a;}}A0No.{number}", 1)
