"""CSS values: lengths, calc() and colours. Lengths become points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from tinycss2.color4 import parse_color

Token: TypeAlias = Any  # a tinycss2 node
Tokens: TypeAlias = Sequence[Token]
Color: TypeAlias = tuple[float, float, float, float]

PX = 0.75
MEDIUM = 16 * PX
BLACK: Color = (0.0, 0.0, 0.0, 1.0)
_SYSTEM_COLORS = {"windowtext": "black", "canvastext": "black", "window": "white", "canvas": "white"}
_POINTS_PER_UNIT = {"px": PX, "pt": 1.0, "pc": 12.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4, "q": 72 / 101.6}
_EMS_PER_UNIT = {"em": 1.0, "ex": 0.5, "ch": 0.55}
_VIEWPORT_UNITS = {kind + unit for kind in ("", "d", "s", "l") for unit in ("vw", "vh", "vmin", "vmax")}
_DEGREES_PER_UNIT = {"deg": 1.0, "rad": 180 / math.pi, "turn": 360.0, "grad": 0.9}
_LARGEST_NUMBER = 1e9
_INFINITY = 1e6  # as in the pill shape `border-radius: calc(infinity * 1px)`


class BadValueError(Exception):
    """The tokens are not a value that this layout knows for the property."""


class Relative(NamedTuple):
    """A percentage, or a calc() that holds one: a share of something not yet known, plus points."""

    share: float
    points: float = 0.0


Length: TypeAlias = float | Relative


@dataclass
class Context:
    """What relative values are measured against."""

    em: float = MEDIUM
    rem: float = MEDIUM
    color: Color = BLACK
    weight: int = 400
    viewport: tuple[float, float] = (482.8, 729.4)
    resolve_url: Callable[[str], str] = str


def resolve(length: Length, whole: float) -> float:
    return length.share * whole + length.points if isinstance(length, Relative) else length


def significant(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def split_at(tokens: Tokens, separator: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in significant(tokens):
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def only(tokens: Tokens) -> Token:
    if len(tokens) != 1:
        raise BadValueError
    return tokens[0]


def keyword(token: Token) -> str:
    return token.lower_value if token.type == "ident" else ""


def function_name(token: Token) -> str:
    return token.lower_name if token.type == "function" else ""


def url(token: Token) -> str | None:
    if token.type == "url":
        return str(token.value)
    if function_name(token) == "url" and (argument := only(significant(token.arguments))).type == "string":
        return str(argument.value)
    return None


def number(token: Token) -> float:
    value, is_length = _term(token, Context())
    if is_length:
        raise BadValueError
    return value.points


def angle(token: Token) -> float:
    if token.type == "dimension" and token.lower_unit in _DEGREES_PER_UNIT:
        return math.radians(_bounded(token.value) * _DEGREES_PER_UNIT[token.lower_unit])
    return number(token)


def length(token: Token, context: Context) -> Length:
    if token.type == "number" and token.value == 0:
        return 0.0
    value, is_length = _term(token, context)
    if not is_length:
        raise BadValueError
    return value if value.share else _bounded(value.points)


def absolute_length(token: Token, context: Context) -> float:
    value = length(token, context)
    if isinstance(value, Relative):
        raise BadValueError
    return value


def color(token: Token, context: Context) -> Color:
    if function_name(token) == "color-mix":
        return _mix(split_at(token.arguments, ",")[1:], context)
    try:
        parsed = parse_color(_SYSTEM_COLORS.get(keyword(token), token))
        if parsed is None:
            raise BadValueError
        if isinstance(parsed, str):
            return context.color
        channels = _from_oklab(parsed) if parsed.space.startswith("okl") else parsed.to("srgb").coordinates
    except (NotImplementedError, ValueError, ArithmeticError):
        raise BadValueError from None
    red, green, blue = (min(max(float(channel or 0), 0.0), 1.0) for channel in channels)
    return red, green, blue, float(parsed.alpha)


def _mix(parts: list[list[Token]], context: Context) -> Color:
    """Always in sRGB, which is exact for the usual case: one colour with `transparent`."""
    if len(parts) != 2:
        raise BadValueError
    colors = [color(only([token for token in part if token.type != "percentage"]), context) for part in parts]
    first, second = (next((t.value for t in part if t.type == "percentage"), None) for part in parts)
    if first is None:
        first = 50 if second is None else 100 - second
    shares = first, 100 - first if second is None else second
    if not all(0 <= share <= 100 for share in shares):
        raise BadValueError
    return mean_color(colors, shares, max(sum(shares), 100))


def mean_color(colors: Sequence[Color], shares: Sequence[float], whole: float) -> Color:
    weights = [each[3] * share for each, share in zip(colors, shares, strict=True)]
    if not (total := sum(weights)):
        return 0.0, 0.0, 0.0, 0.0
    red, green, blue = (
        sum(each[channel] * weight for each, weight in zip(colors, weights, strict=True)) / total
        for channel in range(3)
    )
    return red, green, blue, total / whole


def layered(lower: Color | None, upper: Color | None) -> Color | None:
    """What shows where one colour is painted over another."""
    if not (lower and upper):
        return lower or upper
    return upper if upper[3] == 1 else mean_color((lower, upper), (1 - upper[3], 1), 1)


def _from_oklab(parsed: Any) -> list[float]:
    """tinycss2 converts as far as XYZ; the matrix and curve are those of sRGB."""
    x, y, z = parsed.to("xyz-d65").coordinates
    linear = (
        3.24097 * x - 1.53738 * y - 0.49861 * z,
        -0.96924 * x + 1.87597 * y + 0.04156 * z,
        0.05563 * x - 0.20398 * y + 1.05697 * z,
    )
    return [12.92 * value if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055 for value in linear]


def _bounded(value: float) -> float:
    if not abs(value) <= _LARGEST_NUMBER:
        raise BadValueError
    return float(value)


def _term(token: Token, context: Context) -> tuple[Relative, bool]:
    """A value inside calc(), and whether it is a length rather than a bare number."""
    if token.type == "number":
        return Relative(0.0, _bounded(token.value)), False
    if keyword(token) == "infinity":
        return Relative(0.0, _INFINITY), False
    if token.type == "percentage":
        return Relative(_bounded(token.value) / 100), True
    if token.type == "dimension":
        return Relative(0.0, _bounded(token.value) * _unit(token.lower_unit, context)), True
    if token.type == "() block":
        return _sum(significant(token.content), context)
    name = function_name(token)
    if name == "calc":
        return _sum(significant(token.arguments), context)
    if name in ("min", "max", "clamp"):
        values = [_sum(part, context)[0] for part in split_at(token.arguments, ",")]
        if name == "min" and len(values) > 1 and Relative(1.0) in values:
            values.remove(Relative(1.0))  # no box gets wider than its container in any case
        if len(values) == 1 or not any(value.share for value in values):
            return sorted(values)[{"min": 0, "max": -1, "clamp": len(values) // 2}[name]], True
    raise BadValueError


def _unit(unit: str, context: Context) -> float:
    if unit in _POINTS_PER_UNIT:
        return _POINTS_PER_UNIT[unit]
    if unit in _EMS_PER_UNIT:
        return _EMS_PER_UNIT[unit] * context.em
    if unit == "rem":
        return context.rem
    if unit in _VIEWPORT_UNITS:
        across, down = context.viewport
        return {"vw": across, "vh": down, "vmin": min(across, down), "vmax": max(across, down)}[
            unit.lstrip("dsl")
        ] / 100
    raise BadValueError


def _sum(tokens: Tokens, context: Context) -> tuple[Relative, bool]:
    if len(tokens) == 1:
        return _term(tokens[0], context)
    for operators in (("+", "-"), ("*", "/")):
        for index in range(len(tokens) - 2, 0, -1):
            if tokens[index] in operators:
                left, right = _sum(tokens[:index], context), _sum(tokens[index + 1 :], context)
                return _combine(tokens[index].value, left, right)
    raise BadValueError


def _combine(operator: str, first: tuple[Relative, bool], second: tuple[Relative, bool]) -> tuple[Relative, bool]:
    if operator == "*" and second[1]:
        first, second = second, first
    (left, left_is_length), (right, right_is_length) = first, second
    if operator in "+-" and left_is_length == right_is_length:
        sign = 1 if operator == "+" else -1
        return Relative(left.share + sign * right.share, left.points + sign * right.points), left_is_length
    if operator in "+-" or right_is_length or (operator == "/" and not right.points):
        raise BadValueError
    factor = right.points if operator == "*" else 1 / right.points
    return Relative(_bounded(left.share * factor), _bounded(left.points * factor)), left_is_length
