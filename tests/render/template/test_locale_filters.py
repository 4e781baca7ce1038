from decimal import ROUND_HALF_UP, Decimal, localcontext

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_provider_nextstream.render.template.locales import money_format
from tests.support.templates import expand, refusal


def show(filters, value, locale=None):
    return expand("{{ value|" + filters + " }}", {"value": value}, locale).replace("\u00a0", "_")


@pytest.mark.parametrize(
    ("filters", "value", "locale", "expected"),
    [
        ("money('EUR')", Decimal("1234.5"), "de-DE", "1.234,50_€"),
        ("money('EUR')", Decimal("-1234.5"), "fr-FR", "-1\u202f234,50_€"),
        ("money('usd')", Decimal("0.125"), None, "$0.13"),
        ("money('USD')", Decimal("-0.004"), None, "$0.00"),
        ("money('USD')", 2.675, None, "$2.68"),
        (
            "money('USD')",
            Decimal("12345678901234567890123456789.01"),
            None,
            "$12,345,678,901,234,567,890,123,456,789.01",
        ),
        ("money('JPY')", Decimal("1234.5"), "ja-JP", "￥1,235"),
        ("money('CHF')", 1234567, "de-CH", "CHF_1&#x27;234&#x27;567.00"),
        ("money('KWD')", 1, "en", "KWD_1.000"),
        ("money('INR')", 12345678, "en-IN", "₹1,23,45,678.00"),
        ("money('EUR', 0)", Decimal("9.5"), "en_IE", "€10"),
        ("money('EUR', exact=true)", Decimal("0.04250"), "en", "€0.0425"),
        ("money('EUR', exact=true)", 100, "en", "€100.00"),
        ("number", Decimal("1234.56780"), "de", "1.234,5678"),
        ("number", 1000, "en-BR", "1,000"),
        ("number(2)", 3, "de-DE-u-co-phonebk", "3,00"),
        ("percent", Decimal("0.075"), "en", "7.5%"),
        ("percent(1)", Decimal("0.19"), "de", "19,0_%"),
        ("percent", "19 %", "en", "19%"),
        ("date", "2026-04-03", None, "Apr 3, 2026"),
        ("date('long')", "2026-04-03T23:30:00-08:00", "de-DE", "3. April 2026"),
        ("date('dd.MM.yyyy HH:mm')", "2026-04-03T23:30:00Z", "de", "03.04.2026 23:30"),
    ],
)
def test_values_are_written_as_the_locale_writes_them(filters, value, locale, expected):
    assert show(filters, value, locale) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.decimals(-(10**12), 10**12, places=3).filter(lambda amount: abs(amount) >= 1),
    st.sampled_from(["en-US", "de-DE", "de-CH", "fr-FR", "nl-NL", "sv-SE", "hi-IN", "ar-EG", "he-IL", "pt-BR", "ja"]),
    st.sampled_from(["EUR", "USD", "JPY", "CHF", "BHD"]),
)
def test_money_agrees_with_babel(amount, locale, currency):
    with localcontext(rounding=ROUND_HALF_UP):
        expected = format_currency(amount, currency, locale=locale.replace("-", "_"))
    # Babel omits the space after a symbol of letters, and takes two Swiss group marks for a pattern's quotes.
    overlooked = str.maketrans("", "", "\u00a0'")
    assert money_format(locale, currency).apply(amount).translate(overlooked) == expected.translate(overlooked)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, "1234.50") for text in ("1234.50", " 1234,50 ", "1,234.50", "1.234,50", "1 234,50", "1'234.50")],
        ("1\u202f234,50", "1234.50"),
        ("−1,234,567", "-1234567"),
        ("1.234.567", "1234567"),
        ("12,34,567.5", "1234567.5"),
        ("(1,234.50)", "-1234.50"),
        ("12,50-", "-12.50"),
        ("１２．５", "12.5"),
        ("1.2345E+03", "1234.5"),
        ("0,125", "0.125"),
        ("1234,567", "1234.567"),
        ("-.5", "-0.5"),
        ("+007", "7"),
        ("1e-05", "0.00001"),
        ("  ", ""),
    ],
)
@pytest.mark.parametrize("locale", ["en", "de"])
def test_a_cell_with_one_reading_is_read(text, expected, locale):
    assert show("decimal", text, locale) == expected


@pytest.mark.parametrize(
    ("text", "locale"), [("1,234", "en"), ("1,234", "de"), ("1.234", "de"), ("1.234", "en"), ("-12.500", "fr")]
)
def test_a_cell_with_two_readings_gets_a_message(text, locale):
    assert "Name its decimal mark" in refusal(show, "money('EUR')", text, locale)


def test_a_named_decimal_mark_settles_it():
    assert [show(f"decimal('{mark}')", "1,234") for mark in ".,"] == ["1234", "1.234"]
    assert "not one" in refusal(show, "decimal('.')", "12,50")


@pytest.mark.parametrize(
    "value", ["12,34.5", "1.2.3", "1,234 567", "€5", "NaN", "-", "(-1)", "-1-", "()", "1_000", "1.23E+11", True, [1]]
)
def test_what_is_no_number_is_refused(value):
    assert "number" in refusal(show, "number", value)


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-13",
        "20260413",
        "13 Apr 2026",
        "13-APR-2026",
        "April 13, 2026",
        "2026/4/13",
        "13/04/2026",
        "4/13/2026",
        "13.04.2026",
        "13. 4. 2026",
        "4/13/2026 1:05 PM",
    ],
)
def test_a_date_with_one_reading_is_read(text):
    assert show("date('y-MM-dd')", text) == "2026-04-13"


@pytest.mark.parametrize("locale", ["en-US", "en-GB", "de"])
@pytest.mark.parametrize("text", ["03/04/2026", "3.4.2026", "03-04-2026 10:00"])
def test_a_date_with_two_readings_gets_a_message(text, locale):
    assert "day or its month first" in refusal(show, "date", text, locale)


def test_a_named_order_settles_it():
    assert [show(f"date(order='{order}')", "03/04/2026") for order in ("dmy", "mdy")] == ["Apr 3, 2026", "Mar 4, 2026"]
    assert "calendar" in refusal(show, "date(order='mdy')", "13/04/2026")


@pytest.mark.parametrize(
    "value",
    ["2026-02-30", "13/04/26", "soon", "Apr 2026", "13 Juil 2026", "46115", "1775174400", 46115, "2026-W14", True],
)
def test_what_is_no_date_is_refused(value):
    assert "Write dates like" in refusal(show, "date", value)


@pytest.mark.parametrize("pattern", ["%d.%m.%Y", "DD.MM.YYYY", "dd.MM.YYYY", "dd.mm.yyyy", "iso", "Medium"])
def test_another_librarys_date_pattern_is_refused(pattern):
    assert "date format" in refusal(show, f"date('{pattern}')", "2026-12-31")


def test_an_unknown_locale_or_currency_is_refused():
    assert "BCP 47" in refusal(show, "number", 1, "xx-XX")
    assert "ISO 4217" in refusal(show, "money('EURO')", 1)
