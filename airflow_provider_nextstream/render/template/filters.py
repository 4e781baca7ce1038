"""The filters that templates may use: ours, and Jinja's made exact and safe for nulls."""

from collections.abc import Callable, Iterable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import wraps
from typing import Any

from jinja2 import pass_context
from jinja2.filters import FILTERS as JINJA_FILTERS
from jinja2.filters import do_replace, do_urlencode, do_xmlattr, make_attrgetter, sync_do_join
from jinja2.runtime import Context
from markupsafe import escape

from airflow_provider_nextstream.render.template import codes, ordering
from airflow_provider_nextstream.render.template.escaping import is_escaped_text, on_text, plain_text
from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.interpolation import interpolate
from airflow_provider_nextstream.render.template.locales import (
    format_date,
    money_format,
    number_format,
    percent_format,
    smallest_unit,
)
from airflow_provider_nextstream.render.template.numbers import decimal, describe, is_blank, to_decimal
from airflow_provider_nextstream.render.template.printing import printed

# No template can spell this name, so none can read or hide the variable.
LOCALE_VARIABLE = "document locale"

_HTML_FILTERS = ("center", "e", "escape", "forceescape", "indent", "safe", "string", "striptags", "trim", "urlize")
_TEXT_FILTERS = ("capitalize", "lower", "title", "truncate", "upper", "wordcount", "wordwrap")
_LAZY_FILTERS = ("batch", "map", "reverse", "slice", "unique")
# One is random, one prints Python's notation and one reaches for Python's attributes.
_WITHHELD_FILTERS = ("random", "pprint", "attr")
_NO_DATES = (int, float, Decimal, dict, list)
_ROUNDINGS = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}


@pass_context
def money(context: Context, value: object, currency: str, digits: int | None = None, exact: bool = False) -> str:
    """`exact` is for unit prices, such as 0.0425: it shows more digits where rounding would change the value."""
    if is_blank(value):
        return ""
    style = money_format(context.parent[LOCALE_VARIABLE], printed(currency))
    amount = to_decimal(value)
    if exact:
        needed = -int(amount.normalize().as_tuple().exponent)
        digits = max(needed, digits or style.digits or 0)
    return style.apply(amount, digits)


@pass_context
def currency_digits(context: Context, currency: str) -> int | None:
    return money_format(context.parent[LOCALE_VARIABLE], printed(currency)).digits


@pass_context
def number(context: Context, value: object, digits: int | None = None) -> str:
    if is_blank(value):
        return ""
    return number_format(context.parent[LOCALE_VARIABLE]).apply(to_decimal(value), digits)


@pass_context
def percent(context: Context, value: object, digits: int | None = None) -> str:
    fraction = decimal(value)
    return "" if fraction is None else percent_format(context.parent[LOCALE_VARIABLE]).apply(fraction * 100, digits)


@pass_context
def date(context: Context, value: object, format: str = "medium", order: str | None = None) -> str:
    if is_blank(value):
        return ""
    if isinstance(value, _NO_DATES):
        raise ValueFault(f"A date is needed, but the value is {describe(value)}. Write dates like 2026-04-03.")
    return format_date(context.parent[LOCALE_VARIABLE], printed(value).strip(), format, order)


def exact_float(value: object, default: object = None) -> object:
    """Unlike Jinja's `float`, this never makes up a zero for text that it cannot read."""
    return default if is_blank(value) else decimal(value)


def exact_int(value: object, default: object = None) -> object:
    exact = decimal(value)
    return default if exact is None else int(exact)


def exact_abs(value: object) -> Decimal | None:
    exact = decimal(value)
    return None if exact is None else abs(exact)


def exact_round(value: object, precision: int = 0, method: str = "common") -> Decimal | None:
    exact = decimal(value)
    return None if exact is None else exact.quantize(smallest_unit(precision), _ROUNDINGS[method])


@pass_context
def exact_sum(context: Context, values: Iterable[Any], attribute: str | None = None, start: Any = 0) -> Any:
    """Nulls count for nothing, as in SQL."""
    if isinstance(values, dict):
        raise ValueFault("`sum` needs a list, but has an object. Add up its `.values()`.")
    for value in _picked(context, values, attribute):
        if (term := value if isinstance(value, (int, list)) else decimal(value)) is not None:
            start = start + term
    return start


@pass_context
def join(context: Context, values: Iterable[Any], d: str = "", attribute: str | None = None) -> str:
    return sync_do_join(context.eval_ctx, texts_of(_picked(context, values, attribute)), printed(d))


def texts_of(values: Iterable[Any]) -> list[str]:
    """Nulls are left out with their separator, so that a missing address line leaves no gap."""
    return [printed(value) for value in values if value is not None]


def format_text(pattern: str, *args: object, **kwargs: object) -> str:
    if args and kwargs:
        raise ValueFault("`format` takes its values either in order or by name, not both.")
    return interpolate(printed(pattern), kwargs or args)


@pass_context
def replace(context: Context, text: object, old: object, new: object, count: int | None = None) -> str:
    if is_escaped_text(text):
        return escape(replace(context, plain_text(text), plain_text(old), new, count))
    return do_replace(context.eval_ctx, printed(text), printed(old), printed(new), count)


def urlencode(value: object) -> str:
    if isinstance(value, dict):
        return do_urlencode({name: plain_text(item) for name, item in value.items()})
    return do_urlencode(plain_text(value))


@pass_context
def xmlattr(context: Context, attributes: dict[str, object], autospace: bool = True) -> str:
    present = {name: printed(value) for name, value in attributes.items() if value is not None}
    return do_xmlattr(context.eval_ctx, present, autospace)


def epc(amount: object, **payee: object) -> str:
    return codes.epc_payload(decimal(amount), **{name: plain_text(value) for name, value in payee.items()})


def _picked(context: Context, values: Iterable[Any], attribute: str | None) -> Iterable[Any]:
    if isinstance(values, str) and values:
        raise ValueFault("A list is needed, but the value is text. Divide it with `.split()`, or with `|list`.")
    return values if attribute is None else map(make_attrgetter(context.environment, attribute), values)


def _on_shown_text(code: Callable[..., str]) -> Callable[..., str]:
    return lambda value, *args, **kwargs: code(plain_text(value), *args, **kwargs)


def _listing(lazy_filter: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja's result would be true when it is empty, and empty the second time that it is used."""

    @wraps(lazy_filter)
    def listing(*args: Any, **kwargs: Any) -> Any:
        result = lazy_filter(*args, **kwargs)
        return list(result) if isinstance(result, Iterator) else result

    return listing


FILTERS: dict[str, Callable[..., Any]] = {
    **{name: function for name, function in JINJA_FILTERS.items() if name not in _WITHHELD_FILTERS},
    **{name: on_text(JINJA_FILTERS[name], takes_html=True) for name in _HTML_FILTERS},
    **{name: on_text(JINJA_FILTERS[name]) for name in _TEXT_FILTERS},
    **{name: _listing(JINJA_FILTERS[name]) for name in _LAZY_FILTERS},
    **ordering.FILTERS,
    "abs": exact_abs,
    "barcode": _on_shown_text(codes.barcode),
    "currency_digits": currency_digits,
    "date": date,
    "decimal": decimal,
    "epc": epc,
    "float": exact_float,
    "format": format_text,
    "int": exact_int,
    "items": lambda fields: fields.items(),  # Jinja's takes a missing name for an empty object
    "join": join,
    "money": money,
    "number": number,
    "percent": percent,
    "qr": _on_shown_text(codes.qr),
    "replace": replace,
    "round": exact_round,
    "sum": exact_sum,
    "urlencode": urlencode,
    "xmlattr": xmlattr,
}
