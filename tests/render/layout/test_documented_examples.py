"""The examples in docs/css.md do what the page says."""

import re
from pathlib import Path

import jinja2

from tests.support.typeset import typeset

PAGE = Path(__file__).parents[3] / "docs" / "css.md"


def test_the_carried_balance_and_the_running_header():
    table, header = re.findall(r"```html\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    entries = [{"text": "Fee", "balance": f"{number}.00"} for number in range(15)]
    printed = typeset(jinja2.Template(header + table).render(entries=entries, number="S-7"))
    first, second = (" ".join(printed.words(page)) for page in (1, 2))
    assert first.endswith("Fee 9.00 Carried forward 9.00 Page 1 of 2")
    assert second.startswith("Entry Balance Brought forward 9.00 Fee 10.00")
    assert second.endswith("Statement S-7 Page 2 of 2")
