"""Text such as "{customer_id}/{invoice_no}.pdf", filled from the columns of a row."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from string import Formatter
from typing import Any

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError

_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
# With the percent sign itself, so that two different values never give one key.
_PATH_ESCAPES = str.maketrans({"%": "%25", "/": "%2F", "\\": "%5C", ":": "%3A"})


def column_name(heading: str) -> str:
    """The variable that a table's heading becomes: " Invoice No." is invoice_no."""
    letters = unicodedata.normalize("NFC", heading).lower()
    words = "".join(letter if f"a{letter}".isidentifier() else " " for letter in letters).split()
    return "_".join(words).strip("_")


def suggest_column(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    nearest = difflib.get_close_matches(column_name(name), list(known), n=1, cutoff=0.75)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


class Column:
    """A column as a setting names it. Dots lead into nested objects."""

    def __init__(self, name: str) -> None:
        self.name = name.strip()
        head, *self._path = self.name.split(".")
        self._whole_names = (self.name, column_name(self.name))
        self._heads = (head, column_name(head)) if self._path else ()
        self.spellings = frozenset((*self._whole_names, *self._heads))

    def value(self, row: Mapping[str, Any]) -> Any:
        for name in self._whole_names:
            if name in row:
                return row[name]
        for name in self._heads:
            if name in row:
                return self._nested(row[name])
        raise self._fault("is missing", suggest_column(self.name, row))

    def text(self, row: Mapping[str, Any], *, may_be_empty: bool = False) -> str:
        match value := self.value(row):
            case str():
                if "E+" in value and _ROUNDED_BY_A_SPREADSHEET.fullmatch(value):
                    advice = " Export the column as text."
                    raise self._fault("is written like 1.2E+11, as a spreadsheet does when it drops digits", advice)
                text = value
            case None:
                text = ""
            case bool():
                text = "true" if value else "false"
            case int():
                text = str(value)
            case Decimal() if abs(value.adjusted()) <= limits.MAX_NUMBER_DIGITS:
                text = format(value, "f")
            case _:
                raise self._fault("is not text or a number of ordinary size")
        if not (may_be_empty or text.strip()):
            raise self._fault("is empty")
        return text

    def _nested(self, value: Any) -> Any:
        for step in self._path:
            if not isinstance(value, dict) or step not in value:
                raise self._fault("is missing")
            value = value[step]
        return value

    def _fault(self, fault: str, advice: str = "") -> DocumentError:
        return DocumentError(ErrorCode.MANIFEST_INVALID, f"The column '{self.name}' {fault}.{advice}")


class Pattern:
    """`setting` names it in messages. In a path, a value's slashes are percent-encoded and so add no segment."""

    def __init__(self, setting: str, text: str, *, is_path: bool = False, may_be_empty: bool = False) -> None:
        self._setting, self._is_path, self._may_be_empty = setting, is_path, may_be_empty
        # The text is left out of the message, since a password's pattern may be the password.
        malformed = SetupError(f"{setting} is not a pattern. Write columns like {{invoice_no}}, and a brace twice.")
        try:
            pieces = list(Formatter().parse(text))
        except ValueError:
            raise malformed from None
        if any(spec or conversion or (name is not None and not name.strip()) for _, name, spec, conversion in pieces):
            raise malformed
        self._pieces = [(literal, Column(name) if name else None) for literal, name, _, _ in pieces]
        self.columns = [column for _, column in self._pieces if column]

    def outline(self) -> str:
        """With a letter in place of each value."""
        return "".join(literal + ("x" if column else "") for literal, column in self._pieces)

    def fill(self, row: Mapping[str, Any]) -> str:
        filled = []
        try:
            for literal, column in self._pieces:
                text = column.text(row, may_be_empty=self._may_be_empty) if column else ""
                filled += [literal, text.strip().translate(_PATH_ESCAPES) if self._is_path else text]
        except DocumentError as error:
            raise DocumentError(error.code, f"Cannot fill {self._setting}. {error.message}") from None
        return "".join(filled)
