from decimal import Decimal

import pytest

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template import TemplateExpander
from tests.support.templates import expand, folder, manifest, refusal

SECRET = "Wanda-4711"


def test_data_stays_text():
    assert expand("<p title='{{ a }}'>{{ a }}</p>", {"a": "<b>'&{{ 7 }}"}) == (
        "<p title='&lt;b&gt;&#x27;&amp;{{ 7 }}'>&lt;b&gt;&#x27;&amp;{{ 7 }}</p>"
    )


@pytest.mark.parametrize(
    "expression",
    ["a ~ ''", "a|upper|lower", "[a]|join", "'%s'|format(a)", "'%s' % a", "'{}'.format(a)", "a|replace('x', 'y')"],
)
def test_data_is_escaped_after_any_filter(expression):
    assert expand("{{ " + expression + " }}", {"a": "<i>"}) == "&lt;i&gt;"


def test_escaping_can_be_switched_off_by_the_template_alone():
    source = "{{ a|safe }}{% autoescape false %}{{ a }}{{ b }}{% endautoescape %}{{ a }}"
    assert expand(source, {"a": "<i>", "b": None}) == "<i><i>&lt;i&gt;"


def test_extends_include_and_macros():
    files = {
        "base.html": "[{% block body %}{% endblock %}]",
        "parts/macros.html": "{% macro price(x) %}<b>{{ x|money('EUR') }}</b>{% endmacro %}",
        "parts/row.html": "{{ row }};",
    }
    source = (
        "{% extends 'base.html' %}{% import 'parts/macros.html' as m %}"
        "{% block body %}{% for row in rows %}{% include 'parts/row.html' %}{% endfor %}{{ m.price(2) }}"
        "{% include 'absent.html' ignore missing %}{% endblock %}"
    )
    assert expand(source, {"rows": [1, 2]}, "de-DE", files) == "[1;2;<b>2,00\u00a0€</b>]"


def test_loop_helpers_and_grouping():
    source = (
        "{% for group in rows|groupby('k') %}{{ loop.index }}{{ loop.cycle('a', 'b') }}"
        "{{ group.grouper }}{{ group.list|length }}{% if loop.last %}.{% endif %}{% endfor %}"
    )
    assert expand(source, {"rows": [{"k": "x"}, {"k": "y"}, {"k": "x"}]}) == "1ax22by1."


@pytest.mark.parametrize(
    "expression",
    [
        *("a", "none", "a ~ a", "a|upper", "a|e", "a|safe", "a|string", "a|trim", "a|truncate(9)", "a|title"),
        *("[a, a]|join(', ')", "'%s'|format(a)", "'%s' % a", "'%(a)s' % data", "'{}'.format(a)"),
        *("'{a}'.format_map(data)", "'x'|replace('x', a)", "[a]|map('lower')|join", "'x' if a"),
        *("a|money('EUR')", "a|number", "a|percent", "a|date", "a|qr", "a|barcode", "a|round", "a|urlencode"),
    ],
)
def test_a_null_prints_as_nothing(expression):
    assert expand("[{{ " + expression + " }}]", {"a": None}) == "[]"


@pytest.mark.parametrize(
    ("data", "source", "expected"),
    [
        ([1, 2], "{{ data|join('+') }}", "1+2"),
        ("text", "{{ data }}", "text"),
        (None, "[{{ data }}]", "[]"),
        ({"a b": 1}, "{{ data['a b'] }}", "1"),
        ({"data": 1, "locale": "mine", "range": 3}, "{{ data }} {{ locale }} {{ range }}", "1 mine 3"),
        ({"n": Decimal("1E+3"), "m": Decimal("1E-7")}, "{{ n }} {{ m }}", "1000 0.0000001"),
    ],
)
def test_data_may_be_any_json(data, source, expected):
    assert expand(source, data) == expected


@pytest.mark.parametrize("key", ["items", "keys", "values", "get", "update", "copy", "_id", "__class__"])
def test_a_key_is_the_datas_and_never_the_method(key):
    assert expand(f"{{{{ order.{key} }}}} {{{{ order['{key}'] }}}}", {"order": {key: "x"}}) == "x x"
    assert f"'order.{key}' is not in the data" in refusal(expand, f"{{% if order.{key} %}}{{% endif %}}", {"order": {}})


def test_a_method_that_is_called_is_the_method():
    source = "{% for k, v in order.items() %}{{ k.upper() }}={{ v }}{% endfor %} {{ order.get('x', 'none') }}"
    assert expand(source, {"order": {"items": 2}}) == "ITEMS=2 none"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", "0.3"),
        ("price * 1.19", "11.9119"),
        ("7 / 2", "3.5"),
        ("2.675|round(2)", "2.68"),
        ("2.5|round", "3"),
        ("cells|sum", "3.75"),
        ("cells[0]|decimal * 2", "2.50"),
        ("cells[1]|float + 1", "3.5"),
        ("'-' * 3", "---"),
        ("7 // 2 + 7 % 2 + 2 ** 3", "12"),
        ("big + 0.01", "123456789012345678901234567890.01"),
    ],
)
def test_arithmetic_is_exact(expression, expected):
    data = {"price": Decimal("10.01"), "cells": ["1.25", "2,5", "", None], "big": 123456789012345678901234567890}
    assert expand("{{ " + expression + " }}", data) == expected


@pytest.mark.parametrize("expression", ["a + b", "a * 2", "2 * a", "a * b", "a - 1", "a / 2", "a % 2"])
def test_a_csv_cell_is_never_added_or_repeated_as_text(expression):
    assert "|decimal" in refusal(expand, "{{ " + expression + " }}", {"a": "10", "b": "20"})


@pytest.mark.parametrize(
    "use",
    [
        *("{{ customer.city }}", "{{ customer.city|upper }}", "{{ customer.city|money('EUR') }}"),
        *("{{ customer.city|date }}", "{{ customer.city|qr }}", "{{ customer.city + 1 }}", "{{ customer.city.x }}"),
        *("{{ 1|money(customer.city) }}", "{% if customer.city %}{% endif %}", "{{ customer.city ~ '' }}"),
        *("{% for x in customer.city %}{% endfor %}", "{{ [customer.city]|join }}", "{% include customer.city %}"),
        *("{{ customer.city == 1 }}", "{{ customer.city|int }}", "{{ customer.city|length }}"),
        "{{ customer.city|items|list|length }}",
        "<a{{ {'title': customer.city}|xmlattr }}>",
    ],
)
def test_a_missing_name_gives_file_line_and_name(use):
    files = {"part.html": f"one\r\ntwo\r\n{use}"}
    message = refusal(expand, "{% include 'part.html' %}", {"customer": {"name": SECRET}}, files=files)
    assert message.startswith("part.html:3: 'customer.city' is not in the data")


@pytest.mark.parametrize(
    "use",
    [
        *("{{ table[a] }}", "{{ a|money('EUR') }}", "{{ 1|money(a) }}", "{{ a|date }}", "{{ a|int }}", "{{ table }}"),
        *("{{ a|barcode('ean13') }}", "{{ [1].index(a) }}", "{% include a %}", "{{ [table]|map(a)|list }}"),
        *("{{ [table]|sum(a) }}", "{{ 1|money(**table) }}", "{{ a.format(**table).nope }}", "{{ a < 1 }}"),
        *("{{ '{:d}'.format(a) }}", "{{ '2026-01-01'|date(a) }}", "{{ 1|epc(name=a, iban=a) }}", "{{ a() }}"),
        *("{{ 1|round(0, a) }}", "{{ [a] }}", "{{ table ~ '' }}", "{{ table|string }}", "{{ 1 / 0 }}"),
    ],
)
def test_an_error_gives_its_line_and_none_of_the_data(use):
    message = refusal(expand, f"\n{use}", {"a": SECRET, "table": {SECRET + "s": SECRET}})
    assert message.startswith("page.html:2: ")
    assert "Wanda" not in message
    assert "4711" not in message


def test_a_syntax_error_gives_its_own_file_and_line():
    assert refusal(expand, "{% include 'b.html' %}", files={"b.html": "\n\n{% if %}"}).startswith("b.html:3: ")


@pytest.mark.parametrize(
    "source",
    [
        *("{{ ''.__class__ }}", "{{ a.__class__.__name__ }}", "{{ range.__globals__ }}", "{{ a|attr('pop') }}"),
        *("{{ '{0.__class__}'.format('') }}", "{{ [1, 2]|random }}", "{{ lipsum() }}", "{{ a.clear() }}"),
        *("{{ range }}", "{{ 'x'.title }}", "{{ job_id }}", "{{ metadata }}", "{{ password }}", "{{ self }}"),
        *("{% include '../outside.html' %}", "{% include 'data:,x' %}", "{% include 'page.html' %}"),
        *("{{ 'x' * 10 ** 9 }}", "{{ 'x' * 1000000000 }}", "{{ 9 ** 999999999 }}", "{{ range(1000000000)|length }}"),
        *("{{ huge }}", "{{ huge|money('EUR') }}", "{{ huge|int }}", "{{ 1|number(1000000000) }}"),
    ],
)
def test_a_template_reaches_nothing_but_its_data_and_folder(source):
    assert refusal(expand, source, {"a": {"b": 1}, "huge": Decimal("1E+999999999")}).startswith("page.html:1: ")


def test_a_template_cannot_read_a_file_beside_the_folder(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    assert "is not in the template folder" in refusal(expand, f"{{% include '{tmp_path}/private.txt' %}}")


def test_nothing_passes_from_one_document_to_the_next():
    files = {
        "m.html": "{% set n = namespace(i=0) %}{% set fee = 1.5|number %}"
        "{% macro next() %}{% set n.i = n.i + 1 %}{{ n.i }} {{ fee }}{% endmacro %}",
        "page.html": "{% import 'm.html' as m %}{{ m.next() }} {{ 2.5|number }}",
    }
    expander = TemplateExpander(Assets(folder(files)))
    assert expander.expand(manifest(template="page.html", locale="de")) == "1 1,5 2,5"
    assert expander.expand(manifest(template="page.html", locale="en")) == "1 1.5 2.5"


def test_inline_html_is_a_template_that_sees_the_folder():
    expander = TemplateExpander(Assets(folder({"part.html": "{{ a }}"})))
    assert expander.expand(manifest(html="<p>{% include 'part.html' %}", data={"a": 1})) == "<p>1"
    assert expander.expand(manifest(html="<p>plain")) == "<p>plain"
    assert refusal(expander.expand, manifest(html="\n{{ b }}")).startswith("<html>:2: 'b' is not")


def test_a_template_as_editors_save_it():
    assert expand(b"\xef\xbb\xbf<p>\r\n{{ a }}", {"a": 1}) == "<p>\n1"
    assert refusal(expand, "a\rb\r{{ c }}").startswith("page.html:3: 'c'")
    assert "not UTF-8" in refusal(expand, "Grüße".encode("cp1252"))


@pytest.mark.parametrize("fault", ["{{ a Confidential }}", "{% Confidential %}", "{{ a|Confidential }}"])
def test_a_syntax_error_quotes_nothing_of_a_manifests_own_html(fault):
    message = refusal(TemplateExpander(Assets({})).expand, manifest(html=f"<p>\n{fault}"))
    assert message.startswith("<html>:2: This is not valid Jinja.")
    assert "Confidential" not in message
