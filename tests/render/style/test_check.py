"""What the checker says before a run."""

from random import Random

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.style.check import check_source
from airflow_provider_nextstream.render.style.properties import LONGHANDS
from tests.support.typeset import typeset


def verdicts(name, source, **others):
    files = {name: source} | {f"{stem}.css": text for stem, text in others.items()}
    problems = check_source(Assets({path: text.encode() for path, text in files.items()}), name)
    return [(problem.file, problem.line, problem.refuses) for problem in problems]


@pytest.mark.parametrize(
    "css",
    [
        "p { columns: 2 }",
        "p { width: min(50%, 9em) }",
        "p { transform: skew(9deg) }",
        "p { grid-auto-flow: column }",
        "p { -webkit-background-clip: text }",
        "p { background: paint(waves) }",
        "p::after { content: leader('.') }",
        "p:has(b) { color: red }",
        "p { b { zoom: 2 } }",
        "p { background: url(https://example.com/a.png) }",
        "@page { size: A0 }",
        "@container (width > 9em) { p { color: red } }",
        "@import 'gone.css';",
    ],
)
def test_what_would_move_or_hide_content_refuses(css):
    assert verdicts("a.css", f"/* one */\r\n\r\n{css}") == [("a.css", 3, True)]


@pytest.mark.parametrize(
    "css",
    [
        "p { box-shadow: 0 0 2px }\nb { box-shadow: none }",
        "p { colour: red }",
        "p { margin: none }",
        "p { color: light-dark(red, blue) }",
        "p { margin: calc(2 * 3) }",
        "p { background: url(a.png), linear-gradient(red, blue) }",
        "@page wide { size: A4 }",
        "@font-face { font-family: Gone; src: url(gone.woff2) }",
        "p { display: -webkit-box }",
        "@keyframes spin { to { color: red } }",
        "@import url('https://fonts.googleapis.com/css2?family=Inter');",
    ],
)
def test_decoration_and_slips_warn_once(css):
    assert verdicts("a.css", css) == [("a.css", 1, False)]


@pytest.mark.parametrize(
    "css",
    ["@media screen { p { columns: 2 } }", "a:hover { zoom: 2 }", "p { zoom: 1; -webkit-print-color-adjust: exact }"],
)
def test_what_cannot_matter_on_paper_is_passed_over(css):
    assert verdicts("a.css", css) == []


def test_a_template_is_checked_around_its_jinja():
    source = """{# a comment
    of two lines #}<link rel="stylesheet" href="linked.css"><link rel="stylesheet" href="{{ brand }}.css">
    <style>
      {{ extra_css }}
      p { color: {{ colour }}; width: {{ share }}%; {% if wide %}margin: 0;{% endif %} }
      p { column-count: 2 }
    </style>
    <p {% if a > b %}class="x"{% endif %} style="zoom: 2"><img src="{{ logo }}">
    <img src="https://example.com/logo.png"><svg style="zoom: 2"></svg>"""
    assert verdicts("a.html", source, linked="\np { zoom: 2 }") == [
        ("a.html", 6, True),
        ("a.html", 8, True),
        ("a.html", 9, True),
        ("linked.css", 2, True),
    ]


VALUES = """
0 1 -1 2.5 1e9 1e99 1px -5em 50% -200% 9999px 0.001px 2fr auto none inherit normal red / , 'a' url() url(logo.png)
calc() calc(1px/0) calc(50%*2) min() var() var(--a) rgb() repeat() repeat(2,1fr) minmax(0,1fr) rotate() scale(0)
counter() counter(a) attr(a) string(a) element(a) running(a) running() span center flex grid table table-row
table-cell table-column table-row-group inline inline-block list-item contents absolute fixed relative left page
"""
SELECTORS = "html body div b ul li img table thead tbody tr td b::after li::marker * @page"
SHORTHANDS = ["margin", "padding", "border", "background", "font", "flex", "gap", "inset", "list-style", "grid-column"]
COMMON = ["display", "position", "width", "height", "content", "float"] * 12


def test_any_declaration_gives_pages_or_a_document_error():
    random = Random(0)
    html = f"<div>a <b>b</b><ul><li>c</ul><img src=logo.png><table><thead><tr><th>d</thead><td>{'e ' * 9}</table></div>"
    printed = 0
    for _ in range(150):
        css = ""
        for _ in range(40):
            value = " ".join(random.choices(VALUES.split(), k=random.choice([1, 1, 1, 2, 3])))
            declaration = f"{random.choice([*LONGHANDS, *SHORTHANDS, *COMMON])}: {value}"
            rule = f"{random.choice(SELECTORS.split())} {{ {declaration} }}"
            if not any(refuses for _, _, refuses in verdicts("a.css", rule)):
                css += rule
        try:
            printed += typeset(html, css).canvas.finish().startswith(b"%PDF")
        except DocumentError:
            continue
    assert printed > 50
