"""A CSV row, whose cells are all text, gives what the same row in JSON gives, or a dead letter."""

from decimal import Decimal

import pytest

from tests.support.templates import expand, refusal

AS_TEXT = [
    {"n": "10", "amount": "9.50", "rate": "19", "paid": "TRUE"},
    {"n": "9", "amount": "100.00", "rate": "7", "paid": "false"},
    {"n": "0", "amount": "-20.00", "rate": "19", "paid": "false"},
]
AS_JSON = [
    {"n": int(row["n"]), "amount": Decimal(row["amount"]), "rate": int(row["rate"]), "paid": row["paid"] == "TRUE"}
    for row in AS_TEXT
]


@pytest.mark.parametrize("rows", [AS_TEXT, AS_JSON])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("rows[0].n > rows[1].n", "True"),
        ("rows[2].amount < 0 <= rows[0].amount < rows[1].amount", "True"),
        ("rows[0].n is lessthan(rows[1].n)", "False"),
        (
            "[rows[2].n == 0, 9.5 != rows[0].amount, rows[1].paid == false, rows[0].paid == true]|join",
            "TrueFalseTrueTrue",
        ),
        ("[rows[1].rate in [7, 19], rows[1].rate not in (7,)]|join", "TrueFalse"),
        ("rows|sort(attribute='n')|join(' ', 'n')", "0 9 10"),
        ("rows|sort(reverse=true, attribute='rate,amount')|join(' ', 'n')", "10 0 9"),
        ("rows|map(attribute='amount')|max", "100.00"),
        ("(rows|min(attribute='rate')).n", "9"),
        ("rows|groupby('rate')|join(' ', 'grouper')", "7 19"),
        ("{'a': rows[0].n, 'b': rows[1].n}|dictsort(by='value')|join(' ', 0)", "b a"),
        ("rows|selectattr('amount', '>', 0)|join(' ', 'n')", "10 9"),
        ("rows|rejectattr('rate', 'eq', 19)|join(' ', 'n')", "9"),
    ],
)
def test_text_compares_as_what_it_spells(rows, expression, expected):
    assert expand("{{ " + expression + " }}", {"rows": rows}) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("'007' == '7'", "False"),
        ("'n/a' == 0", "False"),
        ("['b', 'A', '10', '9']|sort|join(' ')", "10 9 A b"),
        ("['b', 'a', 'C']|sort(case_sensitive=true)|join", "Cab"),
        ("['10%', '', '9%']|sort|join(' ')", " 9% 10%"),
        ("['1.200', '1.100']|sort|first", "1.100"),
        ("['1.234', '9.5']|max", "9.5"),
        ("['5', '', none]|min", "5"),
        ("[]|max|default('none')", "none"),
        ("'2026-04-13' < '2026-10-01T09:00'", "True"),
        ("'b' in 'abc' and 'k' in {'k': 1}", "True"),
        ("'' or '0'", "0"),
        ("['a', '']|select|join", "a"),
    ],
)
def test_other_text_keeps_its_meaning(expression, expected):
    assert expand("{{ " + expression + " }}") == expected


@pytest.mark.parametrize("cell", ["0", "0.00", "0,0%", "false", "FALSE"])
@pytest.mark.parametrize(
    "source",
    [
        "{% if paid %}Paid{% endif %}",
        "{% if false %}{% elif true and paid %}Paid{% endif %}",
        "{{ 'Paid' if paid else 'Due' }}",
        "{{ not paid }}",
        "{{ paid or 'Due' }}",
        "{% for it in [paid] if it %}Paid{% endfor %}",
        "{{ [data]|selectattr('paid')|list|length }}",
        "{{ [paid]|reject|list|length }}",
    ],
)
def test_text_that_spells_zero_or_false_is_no_condition(source, cell):
    assert "spells zero or false" in refusal(expand, source, {"paid": cell})


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("['13/04/2026', '01/05/2026']|sort|join", "2026-04-03"),
        ("'13.04.2026' < '2026-01-01'", "2026-04-03"),
        ("['2026/4/13', '2026/10/1']|max", "2026-04-03"),
        ("['$9.00', '$10.00']|max", "plain numbers"),
        ("['1.234', '20']|max", "about a thousand"),
        ("'1,234' > 20", "about a thousand"),
        ("'NULL' > '5'", "A number is needed"),
        ("'' < '5'", "empty value"),
        ("'19%' + '7%'", "needs two numbers"),
    ],
)
def test_what_has_no_one_order_is_refused(expression, cause):
    assert cause in refusal(expand, "{{ " + expression + " }}")


def test_a_missing_name_is_traced_to_its_cause():
    assert "all its rows agree" in refusal(expand, "{{ name }}", {"rows": [{"name": "a"}, {"name": "b"}]})
    assert "JSON twice" in refusal(expand, "{{ name }}", '{"name": "a"}')
    assert "'limit' is not in the data" in refusal(expand, "{{ '5' < limit }}", {})
