"""Python's `%` and `str.format`, made exact. Through a float, 2.675 would print as 2.67 beside a total of 2.68."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.locales import smallest_unit
from airflow_provider_nextstream.render.template.numbers import EXACT, to_decimal
from airflow_provider_nextstream.render.template.printing import printed

_FIELD = re.compile(r"%(?:\((?P<name>[^()]*)\))?(?P<flags>[-+ #0]*)(?P<width>\*|\d*)(?:\.(?P<digits>\*|\d*))?(.)", re.S)
_SPECIFICATION = re.compile(
    r"(?P<start>(?:.?[<>=^])?[-+ ]?)z?(?P<rest>.*?(?P<digits>\.\d+)?)(?P<kind>[a-zA-Z%]?)", re.S
)


class _Fractional(Decimal):
    """Python would write a Parquet column's zero as 0E-8, and a small credit as -0.00."""

    __slots__ = ()

    def __repr__(self) -> str:
        return printed(Decimal(self))

    __str__ = __repr__

    def __int__(self) -> int:
        if self != self.to_integral_value():
            raise ValueFault("`%d` would drop a number's fraction. Use `|number`, or else `|round` or `|int` first.")
        return super().__int__()

    def __format__(self, specification: str, /) -> str:  # type: ignore[override]
        parts = _SPECIFICATION.fullmatch(specification)
        assert parts
        number, kind = Decimal(self), parts["kind"]
        if kind in ("", "g", "n") and not parts["digits"]:
            number, kind = number.normalize(EXACT) if kind == "g" else number, "f"
        return format(number, f"{parts['start']}z{parts['rest']}{kind}")


class _Whole(int):
    __slots__ = ()

    def __format__(self, specification: str, /) -> str:
        if specification.endswith(("f", "F", "g", "%")):
            return format(_Fractional(self), specification)
        return super().__format__(specification)


def format_arguments(value: Any) -> Any:
    """The arguments of `%` or `format`, with their nulls made blank. Numbers stay numbers."""
    if isinstance(value, dict):
        return {name: _format_argument(item) for name, item in value.items()}
    return tuple(map(_format_argument, value)) if isinstance(value, tuple) else _format_argument(value)


def _format_argument(value: object) -> object:
    if isinstance(value, int):
        return value if isinstance(value, bool) else _Whole(value)
    return _Fractional(to_decimal(value)) if isinstance(value, float | Decimal) else printed(value)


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
        if is_given and isinstance(values[key], Decimal | int):
            stars = field[0].count("*")
            number = _fixed_point(values[key], field, values[place - stars : place] if stars else [])
            # The number goes into the pattern, and empty fields use up its arguments.
            name = "" if field["name"] is None else f"({key})"
            text = f"{text[: field.start()]}{number}{f'%{name}.0s' * (stars + 1)}{text[field.end() :]}"
    return type(pattern)(text) % (tuple(values) if isinstance(values, list) else values)


@lru_cache(maxsize=256)
def _fields(pattern: str) -> list[tuple[int, re.Match[str]]]:
    """The `%f` and `%g` fields, each with the place of its argument."""
    found, place = [], 0
    for field in _FIELD.finditer(pattern):
        place += field[0].count("*")
        if field[5] in "fFgG":
            found.append((place, field))
        place += field[5] != "%"
    return found


def _fixed_point(value: Decimal | int, field: re.Match[str], starred: list[int]) -> str:
    width = int(starred[0] if field["width"] == "*" else field["width"] or 0)
    digits = None if field["digits"] is None else int(starred[-1] if field["digits"] == "*" else field["digits"] or 0)
    number, flags = to_decimal(value), field["flags"]
    if field[5] in "fF":
        number = EXACT.quantize(number, smallest_unit(6 if digits is None else digits))
    else:  # with no count of significant digits, Python's six would turn 1234567 into 1.23457e+06
        if digits is not None:
            number = EXACT.quantize(number, smallest_unit(max(digits, 1) - number.adjusted() - 1))
        number = EXACT.normalize(number)
    sign = "+" if "+" in flags else " " if " " in flags else ""
    text = format(number, f"{sign}zf")
    return text.ljust(width) if "-" in flags else text.zfill(width) if "0" in flags else text.rjust(width)
