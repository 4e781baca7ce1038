"""What an entry's data means: a manifest as it stands, a row, or a group of rows."""

from collections.abc import Callable, Iterable
from typing import Any, TypedDict

from airflow_provider_nextstream.model.codec import decoder_for
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.parsing import check_manifest, parse_json, parse_labels, parse_manifest
from airflow_provider_nextstream.model.patterns import Column
from airflow_provider_nextstream.model.rows import RowSettings

Row = dict[str, Any]


def manifest_in_file(data: bytes) -> Manifest:
    try:
        return parse_manifest(data)
    except DocumentError as error:
        labels = parse_labels(data)
        if labels.job_id is None and labels.output is None and error.message.startswith("Unknown field"):
            advice = "Rows of an export need output_key (--output-key), and files for data_uri belong under _data/."
            raise DocumentError(error.code, f"{error.message} {advice}") from None
        raise


class RowMapper:
    def __init__(self, settings: RowSettings) -> None:
        self._settings = settings
        self._patterns, self._metadata = settings.patterns(), settings.metadata_patterns()
        self._named = settings.named_columns()
        self._group_spellings = {spelling for column in settings.group_columns() for spelling in column.spellings}

    def manifest(self, data: bytes) -> Manifest:
        row = self._group(data) if self._settings.group_by else parse_json(data, Row)
        filled = {name: pattern.fill(row) for name, pattern in self._patterns.items()}
        manifest = Manifest(
            job_id=filled.get("job_id", filled["output_key"]),
            output=filled["output_key"],
            template=filled.get("template"),
            data=row,
            idempotency_key=filled.get("idempotency_key"),
            locale=filled.get("locale"),
            password=filled.get("password"),
            metadata={name: pattern.fill(row) for name, pattern in self._metadata.items()},
            conformance=self._settings.conformance,
            signature=self._settings.signature,
            linearize=self._settings.linearize,
        )
        check_manifest(manifest)
        return manifest

    def _group(self, data: bytes) -> Row:
        rows = parse_json(data, list[Row])
        shared, varying = shared_values(rows)
        # The rows agree in these, though one may say 7 and another "7". An object may also differ in other fields.
        for name in varying & self._group_spellings:
            if not isinstance(rows[0].get(name, {}), dict):
                shared[name] = rows[0][name]
                varying.remove(name)
        for column in self._named:
            if not varying.isdisjoint(column.spellings):
                message = f"The column '{column.name}' differs between the rows of this group, which need one value."
                raise DocumentError(ErrorCode.MANIFEST_INVALID, message)
        return shared | {"rows": rows}


def shared_values(rows: Iterable[Row]) -> tuple[Row, set[str]]:
    """The columns with one value throughout, and the names of the others. Blanks do not count against a value."""
    shared: Row = {}
    varying = set()
    for row in rows:
        for name, value in row.items():
            held = shared.setdefault(name, value)
            if held != value and value not in (None, ""):
                if held in (None, ""):
                    shared[name] = value
                else:
                    varying.add(name)
    return {name: value for name, value in shared.items() if name not in varying}, varying


def column_picker(columns: Iterable[Column]) -> Callable[[bytes], Row]:
    """Decodes these columns of a row and skips the rest, which is several times faster than decoding it all."""
    fields = {spelling: Any for column in columns for spelling in column.spellings}
    kind = TypedDict("kind", fields, total=False)  # type: ignore[misc]
    decode = decoder_for(kind).decode

    def pick(data: bytes) -> Row:
        try:
            row: Row = decode(data)
        except (ValueError, ArithmeticError, RecursionError):
            return parse_json(data, kind)  # type: ignore[arg-type]  # raises, and says why
        return row

    return pick
