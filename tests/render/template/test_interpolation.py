"""`%f` rounds as the money filter does."""

from decimal import Decimal

import pytest
from markupsafe import Markup

from airflow_provider_nextstream.render.template.arithmetic import calculate
from airflow_provider_nextstream.render.template.filters import FILTERS


@pytest.mark.parametrize(
    ("pattern", "values", "expected"),
    [
        ("%.2f", ["2.675"], "2.68"),
        ("%.0f", ["2.5"], "3"),
        ("%.2f", ["-1234567.505"], "-1234567.51"),
        ("%.2f", ["-0.004"], "0.00"),
        ("%.2f", ["12345678901234567.89"], "12345678901234567.89"),
        ("%d%% of %f is %+08.2f", ["5", "20.1", "1.005"], "5% of 20.100000 is +0001.01"),
        ("[%-6.1f][%6.1f]", ["0.25", "0.25"], "[0.3   ][   0.3]"),
    ],
)
def test_fixed_point_is_exact(pattern, values, expected):
    numbers = tuple(map(Decimal, values))
    assert FILTERS["format"](pattern, *numbers) == calculate("%", pattern, numbers) == expected


def test_a_named_value_may_be_used_twice():
    assert FILTERS["format"]("%(a).2f %(a)s", a=Decimal("1.005")) == "1.01 1.005"


def test_markup_still_escapes_its_values():
    assert calculate("%", Markup("<b>%s %.1f</b>"), ("<", 1)) == Markup("<b>&lt; 1.0</b>")
