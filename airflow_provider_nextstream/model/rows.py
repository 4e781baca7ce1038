"""How rows of an export become documents."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.patterns import Column, Pattern

Conformance = Literal["PDF/A-2b", "PDF/A-3b"]

_PATHS = ("output_key", "template")
_TEXTS = ("job_id", "locale", "idempotency_key", "password")
_NOT_GIVEN: tuple[object, ...] = (None, False, {}, [], ())


class RowSettings(Record, frozen=True, kw_only=True, omit_defaults=True):
    # Patterns, such as "{customer_id}/{invoice_no}.pdf".
    output_key: str
    template: str | None = None
    job_id: str | None = None
    locale: str | None = None
    idempotency_key: str | None = None
    password: str | None = None
    metadata: dict[str, str] = {}

    group_by: str | None = None  # a column, or several with commas between

    # The same for every document.
    conformance: Conformance | None = None
    signature: bool = False
    linearize: bool = False

    # For CSV files.
    encoding: str | None = None
    delimiter: str | None = None
    escape: str | None = None
    columns: str | None = None  # with commas between, for files that have no header

    def __post_init__(self) -> None:
        if not self.patterns()["output_key"].columns:
            raise SetupError("output_key names no column, so all documents would share it. Try '{invoice_no}.pdf'.")
        if fault := fault_in_key(self.patterns()["output_key"].outline()):
            raise SetupError(f"output_key {fault}. Give a key relative to the target, such as '{{invoice_no}}.pdf'.")
        if self.idempotency_key is not None and not self.patterns()["idempotency_key"].columns:
            raise SetupError("idempotency_key names no column, so all documents but one would be skipped.")
        self.metadata_patterns()
        if not all(column.name for column in self.group_columns()):
            raise SetupError("group_by must name a column, or several with commas between.")
        if self.conformance not in (None, *get_args(Conformance)):
            raise SetupError(f"conformance must be {' or '.join(get_args(Conformance))}.")
        for name, mark in (("delimiter", self.delimiter), ("escape", self.escape)):
            if mark is not None and (len(mark) != 1 or mark in '"\r\n '):
                raise SetupError(f"{name} must be one character, and no quote, space or line break.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise SetupError(f"{self.encoding!r} is not an encoding. Try 'cp1252' or 'utf-16'.") from None

    def __repr__(self) -> str:
        return f"RowSettings(output_key={self.output_key!r}, template={self.template!r}, group_by={self.group_by!r})"

    def patterns(self) -> dict[str, Pattern]:
        """Those that are set, by the setting's name."""
        texts = {name: getattr(self, name) for name in (*_PATHS, *_TEXTS)}
        return {name: Pattern(name, text, is_path=name in _PATHS) for name, text in texts.items() if text is not None}

    def metadata_patterns(self) -> dict[str, Pattern]:
        return {name: Pattern(f"metadata {name}", text, may_be_empty=True) for name, text in self.metadata.items()}

    def group_columns(self) -> list[Column]:
        return [] if self.group_by is None else [Column(name) for name in self.group_by.split(",")]

    def named_columns(self) -> list[Column]:
        patterns = (*self.patterns().values(), *self.metadata_patterns().values())
        return self.group_columns() + [column for pattern in patterns for column in pattern.columns]


def rows_from(options: Mapping[str, Any]) -> RowSettings | None:
    """From a user's arguments, by RowSettings' field names. None if none is given: the source holds manifests."""
    given = {name: options[name] for name in RowSettings.__struct_fields__ if options.get(name) not in _NOT_GIVEN}
    if not given:
        return None
    if "output_key" not in given:
        raise SetupError(f"{next(iter(given))} is for rows of an export. Give output_key too, or leave it out.")
    for name in ("group_by", "columns"):
        if isinstance(given.get(name), Sequence) and not isinstance(given[name], str):
            given[name] = ",".join(given[name])
    if given.get("delimiter") in ("tab", "\\t"):
        given["delimiter"] = "\t"
    given["metadata"] = {name: str(text) for name, text in given.get("metadata", {}).items()}
    return RowSettings(**given)
