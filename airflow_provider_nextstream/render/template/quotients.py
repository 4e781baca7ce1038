"""Division that leaves no error behind: 10.03 / 12 * 6 is 5.015, where 5.01499... would round to the wrong cent."""

import operator
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from airflow_provider_nextstream.model.limits import MAX_NUMBER_DIGITS
from airflow_provider_nextstream.render.template.numbers import EXACT, to_decimal

# A third is cut off where a calculator would cut it, so that it can be printed.
_CUT = Context(prec=28)
# Over a long sum with unlike divisors, the fraction would grow without end.
_LARGEST_TERM = 10**MAX_NUMBER_DIGITS


def _on_fractions(operate: Callable[[Fraction, Fraction], Fraction]) -> Any:
    def method(self: Decimal, other: object) -> Any:
        if not isinstance(other, Decimal | int):
            return NotImplemented
        return _as_decimal(operate(_fraction(self), _fraction(other)))

    return method


class Quotient(Decimal):
    """A decimal that was cut off, and that calculates with the fraction for which it stands."""

    __slots__ = ("exact",)
    exact: Fraction

    __add__ = __radd__ = _on_fractions(operator.add)
    __mul__ = __rmul__ = _on_fractions(operator.mul)
    __sub__ = _on_fractions(operator.sub)
    __rsub__ = _on_fractions(lambda right, left: left - right)

    def __neg__(self) -> Decimal:
        return _as_decimal(-self.exact)

    def __abs__(self) -> Decimal:
        return _as_decimal(abs(self.exact))


def divide(left: Decimal | int, right: Decimal | int) -> Decimal:
    cut = _CUT.divide(left, right)
    is_plain = not (isinstance(left, Quotient) or isinstance(right, Quotient))
    if (is_plain and EXACT.multiply(cut, right) == left) or abs(cut.adjusted()) > MAX_NUMBER_DIGITS:
        return cut
    return _as_decimal(_fraction(left) / _fraction(right))


def floor_divide(left: Any, right: Any) -> Any:
    """Rounds down, as with whole numbers. Python's decimals round towards zero, so -7 and "-7" would differ."""
    whole, rest = left // right, left % right
    return whole - 1 if rest and (rest < 0) != (right < 0) else whole


def remainder(left: Any, right: Any) -> Any:
    return left - right * floor_divide(left, right)


def _fraction(number: Decimal | int) -> Fraction:
    return (
        number.exact
        if isinstance(number, Quotient)
        else Fraction(number if isinstance(number, int) else to_decimal(number))
    )


def _as_decimal(exact: Fraction) -> Decimal:
    above, below = exact.as_integer_ratio()
    cut = _CUT.divide(above, below)
    if max(abs(above), below) > _LARGEST_TERM or cut == exact:
        return cut
    quotient = Quotient(cut)
    quotient.exact = exact
    return quotient
