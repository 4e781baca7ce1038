"""The operators of a template, on exact decimals. A CSV cell's digits are never added or repeated as text."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_REPEATED_LENGTH
from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.interpolation import interpolate
from airflow_provider_nextstream.render.template.numbers import describe, marks_of, to_decimal
from airflow_provider_nextstream.render.template.quotients import divide, floor_divide, remainder

_NUMBERS = (Decimal, int, float)
_SEQUENCES = (str, list, tuple)
# An empty cell, a word such as N/A or an amount such as €5, as against a dash or a letter that fills a line.
_NO_FILLER = re.compile(r"\A\Z|\d|[^\W_].*[^\W_]")

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "//": floor_divide,
    "%": remainder,
    "**": operator.pow,
}


class Written(str):
    """Text that the template itself spells out, and so is no cell that lacks its number."""

    __slots__ = ()


def calculate(symbol: str, left: Any, right: Any) -> Any:
    if type(left) is type(right) is Decimal:
        return OPERATORS[symbol](left, right)
    if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
        if isinstance(left, int) and isinstance(right, int) and symbol != "**":
            return OPERATORS[symbol](left, right)
        return OPERATORS[symbol](_exact(left), _exact(right))
    if symbol == "%" and isinstance(left, str) and not marks_of(left):
        return interpolate(left, right)
    if symbol == "+" and _can_be_joined(left, right):
        return left + right
    if symbol == "*" and isinstance(right, int) and _can_be_repeated(left):
        if len(left) * right > MAX_REPEATED_LENGTH:
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, f"`*` would make more than {MAX_REPEATED_LENGTH:,} items.")
        return left * right
    raise ValueFault(
        f"`{symbol}` needs two numbers, but has {describe(left)} and {describe(right)}. "
        "Turn text into a number with `|decimal`; join text with `~`."
    )


def _exact(number: Decimal | int | float) -> Decimal:
    return to_decimal(int(number) if isinstance(number, bool) else number)


def _is_numeric_text(value: object) -> bool:
    return isinstance(value, str) and bool(marks_of(value.strip("$€£¥₹")))


def _can_be_repeated(value: Any) -> bool:
    if type(value) is str:
        return not _NO_FILLER.search(value)
    return isinstance(value, _SEQUENCES) and not _is_numeric_text(value)


def _can_be_joined(left: object, right: object) -> bool:
    if _is_numeric_text(left) and _is_numeric_text(right):
        return False
    return any(isinstance(left, kind) and isinstance(right, kind) for kind in _SEQUENCES)
