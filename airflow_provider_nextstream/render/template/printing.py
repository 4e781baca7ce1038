"""How a value becomes text: a null as nothing, a number in full, and Python's own notation never."""

import re
from datetime import date
from decimal import Decimal
from html import escape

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
        return format(to_decimal(value), "zf")
    raise ValueFault(f"The value to print is {describe(value)}. Name one of its fields, loop over it, or use `|join`.")


def as_html(value: object) -> str:
    if type(value) is not str:
        value = printed(value)
    return escape(value) if _needs_escaping(value) and not isinstance(value, Markup) else value
