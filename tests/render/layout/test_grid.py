"""Grid items that name their rows and areas."""

import pytest

from tests.support.typeset import lines, typeset

ITEMS = "<div><p id=a>a</p><p id=b>b</p><p id=c>c</p></div>"
TWO_COLUMNS = "div { display: grid; grid-template-columns: 1fr 1fr }"


@pytest.mark.parametrize(
    ("css", "places"),
    [
        (
            "div { grid-template-areas: 'c b' 'a a' } #a { grid-area: a } #b { grid-area: b } #c { grid-area: c }",
            [(0, 20), (200, 0), (0, 0)],
        ),
        ("#a { grid-row: span 2 }", [(0, 0), (200, 0), (200, 20)]),
        ("#a { grid-row: span 2; height: 100pt }", [(0, 0), (200, 0), (200, 50)]),
        ("#a { grid-row: 1 / 3; align-self: end }", [(0, 20), (200, 0), (200, 20)]),
        ("#c { grid-area: 1 / 1 }", [(200, 0), (0, 20), (0, 0)]),
        ("#a { grid-column: 2 } #b { grid-column: 1 / -1 }", [(200, 0), (0, 20), (0, 40)]),
        ("div { grid-template-rows: 50pt auto; gap: 10pt 0 }", [(0, 0), (200, 0), (0, 60)]),
        ("div { grid-template-rows: 1fr auto; min-height: 200pt }", [(0, 0), (200, 0), (0, 180)]),
    ],
)
def test_places(css, places):
    printed = typeset(ITEMS, TWO_COLUMNS + css)
    assert [printed.at(word) for word in "abc"] == places


def test_rows_beside_a_spanning_item_run_over_pages():
    html = f"<div><p id=a>{lines(40, 'a')}</p><p>{lines(18, 'b')}</p><p>{lines(18, 'c')}</p><p>end</p></div>"
    printed = typeset(html, TWO_COLUMNS + "#a { grid-row: span 2 }")
    assert len(printed.words()) == len(set(printed.words())) == 77
    assert printed["end"].page == printed.pages == 3
