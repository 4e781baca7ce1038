"""Conditions and ordering. Every CSV cell is text, and as text "9" exceeds "10", "0" is not 0, and "false" is true."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.numbers import decimal, is_blank, marks_of

_NUMBERS = (Decimal, int, float)
_BOOLEANS = {"true": True, "false": False}
_ZERO_OR_FALSE = re.compile(r"\s*(?:[+-]?0+(?:[.,]0+)? ?%?|false)\s*", re.IGNORECASE)
# Dates that do not begin with the year, or lack leading zeros, and amounts with a currency sign.
_NO_ORDER_AS_TEXT = re.compile(
    r"(?!\d{4}[-/.]\d\d[-/.]\d\d)(?:\d{1,2}([-/.])\d{1,2}\1\d{4}|\d{4}([-/.])\d{1,2}\2\d{1,2}|\d\d?/\d\d?/\d\d"
    r"|\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3,9} \d{1,2}, \d{4})(?:[ ,T].*)?"
    r"|[-(]?[$€£¥₹] ?-?[\d.,]+\)?|-?[\d., ]+\s?[$€£¥₹]"
)


def condition(value: object) -> object:
    """The value itself, unless it is true only because it is text."""
    if isinstance(value, str) and _ZERO_OR_FALSE.fullmatch(value):
        raise ValueFault(
            "A condition is text that spells zero or false, and any text counts as true. "
            'Say what you mean: `value|decimal`, `value == true` or `value != ""`.'
        )
    return value


def equal(left: object, right: object) -> bool:
    """Two texts are equal only as written, since "007" and "7" may be different accounts."""
    if isinstance(left, str) and isinstance(right, _NUMBERS):
        left, right = right, left
    if isinstance(left, _NUMBERS) and isinstance(right, str):
        if isinstance(left, bool) and right.lower() in _BOOLEANS:
            return left is _BOOLEANS[right.lower()]
        return bool(marks_of(right)) and left == decimal(right)
    return left == right


def is_among(value: object, collection: Any) -> bool:
    if isinstance(collection, dict):
        return key_for(value, collection) in collection
    if isinstance(collection, Iterable) and not isinstance(collection, str):
        return any(equal(value, item) for item in collection)
    return value in collection


def key_for(value: object, fields: dict[Any, Any]) -> object:
    """The key that equals this value, or else the value. JSON's keys are text, and a template's may be numbers."""
    if value in fields or (isinstance(value, str) and isinstance(next(iter(fields), ""), str)):
        return value
    if isinstance(value, _NUMBERS) and str(value) in fields:
        return str(value)
    keys = [key for key in fields if equal(value, key)]
    if len(keys) > 1:
        raise ValueFault("Several keys spell the number that this line looks up. Look it up as text, with `|string`.")
    return keys[0] if keys else value


def sort_keys(values: Sequence[Any]) -> Sequence[Any]:
    """What orders these values: the numbers that they spell if all do, with blanks first; or else themselves."""
    texts = [value for value in values if isinstance(value, str) and value.strip()]
    marks = set(".,").intersection(*map(marks_of, texts))
    if not marks and (all(map(marks_of, texts)) or any(map(_NO_ORDER_AS_TEXT.fullmatch, texts))):
        raise ValueFault(
            "Dates like 03/04/2026, amounts like €5 and numbers with mixed decimal marks cannot be put in order. "
            "Export dates like 2026-04-03, and plain numbers."
        )
    if not (texts and marks):
        return values
    readings = [[_number_or_least(value, mark) for value in values] for mark in sorted(marks)]
    if _ranks(readings[0]) != _ranks(readings[-1]):
        raise ValueFault(
            "The order depends on whether a number written like 1.234 is about one or about a thousand. "
            'Name its decimal mark with `|decimal(".")` or `|decimal(",")`, or export it without thousands separators.'
        )
    return readings[0]


def _number_or_least(value: object, mark: str) -> Decimal:
    number = decimal(value, mark)
    return Decimal("-Infinity") if number is None else number


def _ranks(numbers: list[Decimal]) -> list[int]:
    places = {number: place for place, number in enumerate(sorted(numbers))}
    return [places[number] for number in numbers]


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def ordered(left: object, right: object) -> bool:
        if not (isinstance(left, str) or isinstance(right, str)):
            return compare(left, right)
        if is_blank(left) or is_blank(right):
            raise ValueFault("An empty value is neither less nor greater than another. Test for it first.")
        # A number, in text or not, can be compared only with another: "NULL" is no greater than "5".
        if not (isinstance(left, str) and isinstance(right, str) and bool(marks_of(left)) == bool(marks_of(right))):
            return compare(decimal(left), decimal(right))
        return compare(*sort_keys([left, right]))

    return ordered


_BY_NAMES: dict[tuple[str, ...], Callable[[Any, Any], bool]] = {
    ("eq", "==", "equalto"): equal,
    ("ne", "!="): lambda left, right: not equal(left, right),
    ("lt", "<", "lessthan"): _ordering(operator.lt),
    ("le", "<=", "lteq"): _ordering(operator.le),
    ("gt", ">", "greaterthan"): _ordering(operator.gt),
    ("ge", ">=", "gteq"): _ordering(operator.ge),
    ("in",): is_among,
    ("notin",): lambda value, collection: not is_among(value, collection),
}


def _spells(truth: bool) -> Callable[[object], bool]:
    return lambda value: value is truth or (isinstance(value, str) and _BOOLEANS.get(value.lower()) is truth)


TRUTH_TESTS = {name: _spells(truth) for name, truth in _BOOLEANS.items()}
# By the names of Jinja's tests, and by those that its parser gives the operators.
COMPARISONS = {name: compare for names, compare in _BY_NAMES.items() for name in names}
