"""Money, numbers, percentages and dates as a locale writes them.

Babel decides every sign, symbol and separator, once per locale and currency. Only the digits are set here.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel import dates as babel_dates
from babel import numbers as babel_numbers

from airflow_provider_nextstream.model.limits import MAX_NUMBER_DIGITS
from airflow_provider_nextstream.render.template.dates import to_date
from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.numbers import EXACT

_DIGITS = re.compile(r"[0-9](?:.*[0-9])?")
_NAMED_DATE_FORMATS = ("short", "medium", "long", "full")
_QUOTED = re.compile(r"'[^']*'")
_EXTENSIONS = re.compile(r"-[a-z]-.*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class NumberFormat:
    positive: tuple[str, str]  # what stands before and after the digits
    negative: tuple[str, str]
    decimal_mark: str
    group_mark: str
    grouping: tuple[int, int]  # the size of the last group, and of the others
    digits: int | None  # after the mark; None for as many as the number needs

    def apply(self, number: Decimal, digits: int | None = None) -> str:
        if digits is None:
            digits = self.digits
        number = EXACT.normalize(number) if digits is None else EXACT.quantize(number, smallest_unit(digits))
        before, after = self.negative if number < 0 else self.positive
        whole, mark, fraction = format(number.copy_abs(), "f").partition(".")
        if len(whole) > self.grouping[0]:
            whole = self._grouped(whole)
        return f"{before}{whole}{mark and self.decimal_mark}{fraction}{after}"

    def _grouped(self, whole: str) -> str:
        size, later_size = self.grouping
        groups = []
        while whole:
            groups.append(whole[-size:])
            whole, size = whole[:-size], later_size
        return self.group_mark.join(reversed(groups))


@lru_cache(maxsize=64, typed=True)
def smallest_unit(digits: int) -> Decimal:
    if type(digits) is not int or abs(digits) > MAX_NUMBER_DIGITS:
        raise ValueFault(f"The count of digits must be a whole number, at most {MAX_NUMBER_DIGITS}.")
    return Decimal(1).scaleb(-digits)


@lru_cache(maxsize=256)
def babel_locale(tag: str) -> Locale:
    """The locale for a BCP 47 tag, or its language alone where CLDR lacks the pair, as with en-BR."""
    plain = _EXTENSIONS.sub("", tag.replace("_", "-"))
    for candidate in (plain, plain.rpartition("-")[0]):
        try:
            return Locale.parse(candidate, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    raise ValueFault("The manifest's locale is not a known one. Give a BCP 47 tag such as en-GB or de-DE.")


@lru_cache(maxsize=1024)
def money_format(tag: str, currency: str) -> NumberFormat:
    code = currency.strip().upper()
    if code not in _currencies():
        raise ValueFault('The currency is not an ISO 4217 code such as "EUR".')
    locale = babel_locale(tag)
    pattern = locale.currency_formats["standard"]
    return _learn(locale, pattern, babel_numbers.get_currency_precision(code), code)


@lru_cache(maxsize=256)
def number_format(tag: str) -> NumberFormat:
    locale = babel_locale(tag)
    return _learn(locale, locale.decimal_formats[None], None)


@lru_cache(maxsize=256)
def percent_format(tag: str) -> NumberFormat:
    locale = babel_locale(tag)
    return _learn(locale, locale.percent_formats[None], None)


@lru_cache(maxsize=4096)
def format_date(tag: str, text: str, style: str, order: str | None) -> str:
    moment = to_date(text, order)
    if style in _NAMED_DATE_FORMATS:
        return babel_dates.format_date(moment, style, babel_locale(tag))
    _check_pattern(style, moment)
    # Applied directly, the pattern never consults the host's time zone.
    return babel_dates.parse_pattern(style).apply(moment, babel_locale(tag))


def _check_pattern(pattern: str, moment: date) -> None:
    fields = set(_QUOTED.sub("", pattern))
    # The Y and D of other libraries' patterns mean the week's year and the day of the year here.
    if fields & set("%D") or ("Y" in fields and "w" not in fields) or not fields & set("yYMLdEQHh"):
        raise ValueFault(
            'A date format must be "short", "medium", "long", "full" or a CLDR pattern such as "dd.MM.yyyy".'
        )
    if not isinstance(moment, datetime) and fields & set("HhKkmsa"):
        raise ValueFault("The date format asks for a time of day, but the value has none. The month is M, not m.")
    if fields & set("zZOvVxX") and getattr(moment, "tzinfo", None) is None:  # Babel would say UTC
        raise ValueFault("The date format asks for a time zone, but the value has none.")


@lru_cache(maxsize=1)
def _currencies() -> set[str]:
    return babel_numbers.list_currencies()


def _learn(
    locale: Locale, pattern: babel_numbers.NumberPattern, digits: int | None, currency: str | None = None
) -> NumberFormat:
    def surroundings(sample: int) -> tuple[str, str]:
        before, after = _DIGITS.split(pattern.apply(sample, locale, currency=currency))
        # CLDR keeps a symbol made of letters apart from the digits, as in "CHF 12.00". Babel leaves that out.
        return before + "\u00a0" * before[-1:].isalpha(), "\u00a0" * after[:1].isalpha() + after

    return NumberFormat(
        positive=surroundings(1),
        negative=surroundings(-1),
        decimal_mark=babel_numbers.get_decimal_symbol(locale),
        group_mark=babel_numbers.get_group_symbol(locale),
        grouping=pattern.grouping,
        digits=digits,
    )
