"""From the run operator's rendered arguments to the settings of a run."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from airflow_provider_nextstream.engine.cpus import usable_cpus
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.rows import rows_from
from airflow_provider_nextstream.model.settings import RunSettings, UploadOptions

T = TypeVar("T")

# A worker machine runs several tasks at once.
MAX_DEFAULT_WORKERS = 4


def run_settings(arguments: Mapping[str, Any]) -> RunSettings:
    """An argument that is named like a setting is that setting. None takes the default."""
    values = {"workers": min(usable_cpus(), MAX_DEFAULT_WORKERS)} | _fields_of(RunSettings, arguments)
    upload = _fields_of(UploadOptions, arguments)
    # Native rendering makes numbers of digits.
    upload["tags"] = {name: str(value) for name, value in upload.get("tags", {}).items()}
    texts = {name: str(values[name]) for name in ("watermark", "dedupe_scope") if name in values}
    return converted(values | texts | {"upload": upload, "rows": rows_from(arguments)}, RunSettings, "An argument")


def converted(value: object, kind: type[T], what: str) -> T:
    """Jinja gives text, so "12" counts as a number and "False" as false."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise SetupError(f"{what} of the task is wrong: {str(error).replace('$.', '')}.") from None


def _fields_of(kind: type[msgspec.Struct], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in kind.__struct_fields__ if arguments.get(name) is not None}
