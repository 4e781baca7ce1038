"""Python's `%` formatting, but `%f` is exact. Through a float, 2.675 would print as 2.67 beside a total of 2.68."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from airflow_provider_nextstream.render.template.locales import smallest_unit
from airflow_provider_nextstream.render.template.numbers import EXACT, to_decimal
from airflow_provider_nextstream.render.template.printing import format_arguments

_FIELD = re.compile(r"%(?:\((?P<name>[^()]*)\))?(?P<flags>[-+ #0]*)(?P<width>\*|\d*)(?:\.(?P<digits>\*|\d*))?(.)", re.S)


def interpolate(pattern: str, values: Any) -> str:
    values = format_arguments(values)
    fields = _fields(pattern)
    if not isinstance(values, dict):
        values = list(values) if isinstance(values, tuple) else [values]
    text = str(pattern)
    # From the end, so that the earlier fields stay where they were found.
    for place, field in reversed(fields):
        is_given = field["name"] in values if isinstance(values, dict) else place < len(values)
        key = field["name"] if isinstance(values, dict) else place
        if is_given and isinstance(values[key], Decimal | float | int):
            # The number goes into the pattern, and an empty field uses up its argument.
            name = "" if field["name"] is None else f"({key})"
            text = f"{text[: field.start()]}{_fixed_point(values[key], field)}%{name}.0s{text[field.end() :]}"
    return type(pattern)(text) % (tuple(values) if isinstance(values, list) else values)


@lru_cache(maxsize=256)
def _fields(pattern: str) -> list[tuple[int, re.Match[str]]]:
    """The `%f` fields, each with the place of its argument."""
    found, place = [], 0
    for field in _FIELD.finditer(pattern):
        if field[5] in "fF" and "*" not in field[0]:
            found.append((place, field))
        place += field[0].count("*") + (field[5] != "%")
    return found


def _fixed_point(value: Decimal | float | int, field: re.Match[str]) -> str:
    digits = 6 if field["digits"] is None else int(field["digits"] or 0)
    number, flags = EXACT.quantize(to_decimal(value), smallest_unit(digits)), field["flags"]
    sign = "+" if "+" in flags else " " if " " in flags else ""
    text, width = format(number or number.copy_abs(), f"{sign}f"), int(field["width"] or 0)
    return text.ljust(width) if "-" in flags else text.zfill(width) if "0" in flags else text.rjust(width)
