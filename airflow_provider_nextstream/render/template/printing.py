"""How a value becomes text: a null as nothing, a number in full, and Python's own notation never."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import wraps
from html import escape
from typing import Any

from jinja2 import Undefined
from markupsafe import Markup

from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.numbers import describe, to_decimal

_needs_escaping = re.compile("[&<>\"']").search


def printed(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, int | date | Undefined):
        return str(value)
    if isinstance(value, Decimal | float):
        return format(to_decimal(value), "f")
    raise ValueFault(f"The value to print is {describe(value)}. Name one of its fields, loop over it, or use `|join`.")


def as_html(value: object) -> str:
    if type(value) is not str:
        value = printed(value)
    return escape(value) if _needs_escaping(value) and not isinstance(value, Markup) else value


def format_arguments(value: Any) -> Any:
    """The arguments of `%` or `format`, with their nulls made blank. Numbers stay numbers."""
    if isinstance(value, dict):
        return {name: _format_argument(item) for name, item in value.items()}
    return tuple(map(_format_argument, value)) if isinstance(value, tuple) else _format_argument(value)


def _format_argument(value: object) -> object:
    return value if isinstance(value, int | float | Decimal) else printed(value)


def on_printed_value(text_filter: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap one of Jinja's text filters, which would turn a null into "None"."""
    position = 1 if hasattr(text_filter, "jinja_pass_arg") else 0

    @wraps(text_filter)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return text_filter(*args[:position], printed(args[position]), *args[position + 1 :], **kwargs)

    return wrapped
