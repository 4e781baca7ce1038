"""Exact decimals from JSON numbers and from the strings of a CSV row. What could mean two things is refused."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from jinja2 import Undefined

from airflow_provider_nextstream.model.limits import MAX_NUMBER_DIGITS
from airflow_provider_nextstream.render.template.faults import ValueFault

# Wide enough that sums and products of amounts are never rounded, and rounding as commerce does.
EXACT = Context(prec=3 * MAX_NUMBER_DIGITS, rounding=ROUND_HALF_UP)

_SPACES = " \u00a0\u202f'’"
_THOUSAND_OR_FRACTION = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_TO_ASCII = str.maketrans("−－０１２３４５６７８９．，", "--0123456789.,")
_ONLY_DIGITS_AND_SIGN = str.maketrans("", "", _SPACES + ".,")


def _notation(mark: str, other: str) -> re.Pattern[str]:
    """Numbers with this decimal mark, and perhaps one kind of separator between groups, Western or Indian."""
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?P<gap>[{other}{_SPACES}])(?:(?:[0-9]{{3}}(?P=gap))*|(?:[0-9]{{2}}(?P=gap))+)[0-9]{{3}}"
    )
    whole = rf"(?P<whole>[+-]?(?:[0-9]+|{grouped}|(?=[{mark}][0-9])))"
    return re.compile(rf"{whole}(?:[{mark}](?P<fraction>[0-9]+))?(?P<exponent>[eE][-+]?[0-9]{{1,2}})?")


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}


def is_blank(value: object) -> bool:
    """Whether this is a null, or the empty cell that stands for one in a CSV file."""
    return value is None or (isinstance(value, str) and not value.strip())


def marks_of(text: str) -> list[str]:
    """The decimal marks with which this text is a number or a percentage. None, if it is neither."""
    plain = _plain(text.rstrip().removesuffix("%"))
    return [mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(plain)]


def decimal(value: object, mark: str | None = None) -> Decimal | None:
    if not isinstance(value, str):
        return None if value is None else to_decimal(value)
    if not (text := value.strip()):
        return None
    return to_decimal(text[:-1], mark).scaleb(-2) if text.endswith("%") else to_decimal(text, mark)


def to_decimal(value: object, stated_mark: str | None = None) -> Decimal:
    """`stated_mark` is the decimal mark, where the template names it."""
    if isinstance(value, Decimal):
        number = value
    elif isinstance(value, str):
        number = _parse(_plain(value), stated_mark)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(repr(value))
    else:
        raise ValueFault(f"A number is needed, but the value is {describe(value)}.")
    if not number.is_finite():
        raise ValueFault("A number is needed, but the value is NaN or infinite.")
    if abs(number.adjusted()) > MAX_NUMBER_DIGITS:
        raise ValueFault(f"A number has more than {MAX_NUMBER_DIGITS} digits.")
    return number


def describe(value: object) -> str:
    """The kind of a value, in JSON's words."""
    match value:
        case Undefined():
            value._fail_with_undefined_error()
        case None:
            return "null"
        case bool():
            return "true or false"
        case str():
            return "text"
        case int() | float() | Decimal():
            return "a number"
        case dict():
            return "an object"
    return "a function or macro" if callable(value) else "a list"


def _plain(text: str) -> str:
    """With ASCII digits and its sign first. Accountants write -12.50 as (12.50), and some ledgers as 12.50-."""
    text = text.strip() if text.isascii() else text.strip().translate(_TO_ASCII)
    if text.startswith("(") and text.endswith(")"):
        return f"-{text[1:-1]}"
    return f"-{text[:-1]}" if text.endswith("-") else text


def _parse(text: str, stated_mark: str | None) -> Decimal:
    if stated_mark is not None and stated_mark not in _NOTATIONS:
        raise ValueFault('The decimal mark given to `decimal` must be "." or ",".')
    if stated_mark is None and (doubtful := _THOUSAND_OR_FRACTION.fullmatch(text)):
        raise ValueFault(
            f"A number written like 1{doubtful[1]}234 could be about one or about a thousand. "
            'Name its decimal mark first, with `|decimal(".")` or `|decimal(",")`.'
        )
    for mark in stated_mark or ".,":
        if found := _NOTATIONS[mark].fullmatch(text):
            whole = found["whole"].translate(_ONLY_DIGITS_AND_SIGN)
            number = Decimal(f"{whole}.{found['fraction'] or ''}{found['exponent'] or ''}")
            if found["exponent"] and int(number.as_tuple().exponent) > 0:
                raise ValueFault(
                    "A number is written like 1.2E+11, so a spreadsheet may have cut it. Export it in full."
                )
            return number
    raise ValueFault("A number is needed, but the text is not one. Write it like -1234.50, with no currency or unit.")
