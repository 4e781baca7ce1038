"""Templates that look right with their sample data, and the data that would make them print something wrong."""

from decimal import Decimal

import pytest

from tests.support.templates import expand, refusal
from tests.support.typeset import typeset

NAME = "O'Neil & <b>"


def value_of(expression, **data):
    return expand("{{ " + expression + " }}", data)


@pytest.mark.parametrize(
    "chain", ["select", "reject('none')", "map('decimal')", "unique", "reverse", "batch(1)|map('first')"]
)
def test_a_filtered_list_can_be_used_twice_and_is_false_when_empty(chain):
    source = "{% set kept = data|" + chain + " %}{% if kept %}{{ kept|sum }} {{ kept|sum }}{% else %}none{% endif %}"
    assert (expand(source, [2, 3]), expand(source, [])) == ("5 5", "none")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(a / 12 * 6)|money('EUR')", "€5.02"),
        ("(6 * (a / 12))|round(2)", "5.02"),
        ("(0 - -(a / 12) * 6)|round(2)", "5.02"),
        ("[a / 12, a / 12, a / 3]|sum", "5.015"),
        ("a / (2 / 3)", "15.045"),
        ("(10 / 3 * 3)|int", "10"),
        ("1 / 3", "0." + "3" * 28),
        ("a / 1", "10.03"),
        ("('&nbsp;' * 2)|safe", "&nbsp;&nbsp;"),
        ("[-7 // 2, ('-7'|decimal) // 2, -7 % 2, ('-7'|decimal) % 2]|join(' ')", "-4 -4 1 1"),
        ("(-0.004)|round(2)", "0.00"),
        ("(a - a) * -1", "0.00"),
    ],
)
def test_arithmetic_is_exact(expression, expected):
    assert value_of(expression, a=Decimal("10.03")) == expected


@pytest.mark.parametrize(
    ("expression", "value", "expected"),
    [
        ("'%s'|format(a)", Decimal("0E-8"), "0.00000000"),
        ("'{}'.format(a)", Decimal("1E-7"), "0.0000001"),
        ("'{:>7,}'.format(a)", Decimal("1E+3"), "  1,000"),
        ("'%r'|format(a)", Decimal("1.5"), "1.5"),
        ("'{:.2f}'.format(a)", Decimal("-0.004"), "0.00"),
        ("'{:+09,.2f}'.format(a)", Decimal("2.675"), "+0,002.68"),
        ("'{:.2f}'.format(a)", 12345678901234567891, "12345678901234567891.00"),
        ("'{:05d}'.format(a)", 42, "00042"),
        ("'{:g}'.format(a)", 1234567, "1234567"),
        ("'%g'|format(a)", Decimal("1234567.890"), "1234567.89"),
        ("'%.3g'|format(a)", Decimal("2.675"), "2.68"),
        ("'%*.*f %s'|format(5, 2, a, 'x')", Decimal("2.675"), " 2.68 x"),
        ("'%03d'|format(a)", Decimal("2.00"), "002"),
        ("('<br>'|safe).join(a)", ["<", None, Decimal("1E+3")], "&lt;<br>1000"),
        ("['x', 'y']|join(a)", None, "xy"),
        ("{7: 'low', 19: 'full'}[a]|default('none')", "7", "low"),
        ("{'7': 'low'}[a]|default('none')", Decimal("7.0"), "low"),
        ("{'7': 'low'}.get(a, 'none')", 7, "low"),
        ("{'7': 'low'}.get(a, 'none')", "007", "none"),
        ("[a in {7: 0}, a in {'x': 7}.values(), a in [7]|map('int')]|join", "7", "TrueTrueTrue"),
        ("a|select('true')|length", ["true", "TRUE", True, "false", 1], "3"),
    ],
)
def test_a_value_prints_the_same_however_it_arrives(expression, value, expected):
    assert value_of(expression, a=value) == expected


@pytest.mark.parametrize(
    ("expression", "value", "advice"),
    [
        ("'%d'|format(a)", Decimal("2.5"), "fraction"),
        *(("a * 3", text, "two numbers") for text in ("", "N/A", "€12.50")),
        ("a + a", "€12.50", "two numbers"),
        ("a|sum", "123", "list is needed"),
        ("a|sum", {"19": 5}, "values()"),
        ("a|join(', ')", "Main Street", "list is needed"),
        ("a|max", ["10.00", "NULL"], "other text"),
        ("a[7]", {"07": 1, "007": 2}, "Several keys"),
        ("a|date('HH:mm z')", "2026-04-03T09:30:00", "time zone"),
    ],
)
def test_what_would_print_wrongly_is_refused(expression, value, advice):
    assert advice in refusal(value_of, expression, a=value)


@pytest.mark.parametrize(
    "chain",
    [
        "title",
        "upper",
        "wordwrap(40)",
        "truncate(12, true, '', 0)",
        "replace('#', 'No.')",
        "urlencode",
        "qr",
        "barcode",
    ],
)
def test_a_filter_sees_the_text_that_a_macro_printed(chain):
    source = "{% macro name() %}{{ a }}{% endmacro %}{{ name()|" + chain + " }}"
    assert expand(source, {"a": NAME}).replace("&#39;", "&#x27;") == value_of(f"a|{chain}", a=NAME)


@pytest.mark.parametrize(
    "source",
    [
        "{% filter striptags %}<i>{{ a }}</i>{% endfilter %}",
        "{% set text | striptags %}<i>{{ a }}</i>{% endset %}{{ text }}",
        "{% filter trim %} <i>{{ a }}</i> {% endfilter %}",
        "{{ a|e|trim|safe }}",
        "{{ a|e|replace('x', 'y')|safe }}",
    ],
)
def test_data_stays_text_through_a_filter(source):
    assert [text.text for text in typeset(expand(source, {"a": NAME})).texts] == [NAME]


@pytest.mark.parametrize("name", [NAME, 'The "A" Team', "ACME\\Berlin", "a</style>b"])
@pytest.mark.parametrize("content", ['"{{ a }}"', "'' '{% if a %}{{ a }}{% endif %}'"])
def test_data_in_a_css_string_prints_as_it_is(name, content):
    source = "<style>@page { @bottom-left { content: " + content + " } }</style><p>content: '{{ a }}'"
    assert {text.text for text in typeset(expand(source, {"a": name})).texts} == {name, f"content: '{name}'"}


@pytest.mark.parametrize("chain", ["trim", "lower", "replace('x', 'y')"])
@pytest.mark.parametrize("html", ['class="total"', "p { font-family: 'serif' }", "<b>a</b>"])
def test_a_filter_leaves_the_markup_of_a_macro_alone(html, chain):
    assert expand("{% macro part() %}" + html + "{% endmacro %}{{ part()|" + chain + " }}") == html
