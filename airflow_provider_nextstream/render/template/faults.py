"""Says what went wrong in a template, and where, without repeating any of the document's data."""

import re
from collections.abc import Callable
from decimal import DivisionByZero
from traceback import walk_tb
from typing import NoReturn

from jinja2 import StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.exceptions import SecurityError

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode

INLINE_NAME = "<html>"
_NEWLINE = re.compile(r"\r\n?|\n")
# The messages of Python and Jinja that are made of type names and counts alone.
_FREE_OF_DATA = re.compile(
    r"unsupported operand type\(s\) for .+: '\w+' and '[\w.]+'"
    r"|'\S+' not supported between instances of '[\w.]+' and '[\w.]+'"
    r"|'[\w.]+' object is not (iterable|callable|subscriptable)"
    r"|object of type '[\w.]+' has no len\(\)"
    r"|(too many|not enough) values to unpack \([\w ,]+\)"
    r"|macro '\w+' takes not more than \d+ argument\(s\)"
    r"|[\w.]+\(\) (missing|takes) [\w ]+ arguments?[\w :',]*"
    r"|Range too big\. .*"
)


class ValueFault(Exception):
    """A value cannot be used as the template asks. The message describes the value and never quotes it."""


class _MissingName(Exception):
    """The name may have come from the data, as in `prices[line.sku]`, so it is no part of the message."""

    def __init__(self, name: object) -> None:
        self.name = name


class Missing(StrictUndefined):
    """A name that the data does not have."""

    __slots__ = ()

    def _fail_with_undefined_error(self, *args: object, **kwargs: object) -> NoReturn:
        if self._undefined_exception is SecurityError:
            raise SecurityError
        raise _MissingName(self._undefined_name)


# Jinja binds each operator to its own method when its class is made, so an override alone would not reach them.
for _operator in dir(StrictUndefined):
    if _operator.startswith("__") and getattr(StrictUndefined, _operator) is StrictUndefined._fail_with_undefined_error:
        setattr(Missing, _operator, Missing._fail_with_undefined_error)


def explain(error: Exception, source_of: Callable[[str], str], data: object) -> DocumentError:
    """The dead letter for an error raised while a template was loaded or run."""
    if isinstance(error, TemplateSyntaxError):
        return DocumentError(ErrorCode.RENDER_EXCEPTION, f"{error.name}:{error.lineno}: {_syntax_fault(error)}")
    code = error.code if isinstance(error, DocumentError) else ErrorCode.RENDER_EXCEPTION
    place = _innermost_place(error)
    if place is None:
        return DocumentError(code, _cause(error, "", "", data))
    name, line = place
    source = source_of(name)
    source_line = _NEWLINE.split(source)[line - 1]
    return DocumentError(code, f"{name}:{line}: {_cause(error, source_line, source, data)}")


def _syntax_fault(error: TemplateSyntaxError) -> str | None:
    if error.name != INLINE_NAME:
        return error.message
    # Jinja quotes the word at fault, and a manifest's own HTML may be the finished document.
    return (
        "This is not valid Jinja. Put text that holds {{, {% or {# inside {% raw %}; "
        "or save the HTML as a file, and `nextstream preview` names the word at fault."
    )


def _innermost_place(error: Exception) -> tuple[str, int] | None:
    place = None
    for frame, python_line in walk_tb(error.__traceback__):
        if template := frame.f_globals.get("__jinja_template__"):
            place = template.name, template.get_corresponding_lineno(python_line)
    return place


def _cause(error: Exception, source_line: str, source: str, data: object) -> str:
    match error:
        case _MissingName():
            return f"{_as_written(error.name, source_line, source)} is not in the data. {_remedy(error.name, data)}"
        case ValueFault() | DocumentError():
            return str(error)
        case TemplateNotFound():
            return str(error.__cause__ or "None of the templates that this line names is in the template folder.")
        case SecurityError():
            return "A template may not change its data or reach into Python. To keep a running value, use namespace()."
        case RecursionError():
            return "Templates or macros include one another without end."
        case ZeroDivisionError() | DivisionByZero():
            return "Division by zero."
    if _FREE_OF_DATA.fullmatch(str(error)):
        return f"{type(error).__name__}: {error}"
    return f"{type(error).__name__}. Check the values and the filters' arguments on this line."


def _remedy(name: object, data: object) -> str:
    match data:
        case str():
            return "The data is one text, as if it had been encoded as JSON twice. Give an object."
        case {"rows": [dict(row), *_], **shared} if isinstance(name, str) and name in row and name not in shared:
            return "It is in `rows`. A group has a column outside them only where all its rows agree."
    return "Add it, or allow for its absence with `|default(...)` or `is defined`."


def _as_written(name: object, source_line: str, source: str) -> str:
    """The name with its path, such as 'customer.city', if the template itself spells it."""
    if not isinstance(name, str) or not name:
        return "An item that this line looks up"
    pattern = re.compile(rf"\b(?:\w{{1,40}}\.){{0,8}}{re.escape(name)}(?!\w)")
    found = pattern.search(source_line) or pattern.search(source)
    return f"'{found[0]}'" if found else "A key that this line looks up"
