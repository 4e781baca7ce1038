"""From the run operator's rendered arguments to the settings of a run."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from airflow_provider_nextstream.engine.cpus import usable_cpus
from airflow_provider_nextstream.hooks.places import refuse_relative
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.rows import rows_from
from airflow_provider_nextstream.model.settings import RunSettings, UploadOptions

T = TypeVar("T")

# A worker machine runs several tasks at once.
MAX_DEFAULT_WORKERS = 4
_JINJA = re.compile(r"\{\{.*\}\}|\{%.*%\}", re.DOTALL)


def run_settings(arguments: Mapping[str, Any]) -> RunSettings:
    """An argument that is named like a setting is that setting. None takes the default."""
    values = {"workers": min(usable_cpus(), MAX_DEFAULT_WORKERS)} | _fields_of(RunSettings, arguments)
    upload = _fields_of(UploadOptions, arguments)
    # Native rendering makes numbers of digits.
    upload["tags"] = {name: str(value) for name, value in upload.get("tags", {}).items()}
    texts = {name: str(values[name]) for name in ("watermark", "dedupe_scope") if name in values}
    settings = converted(values | texts | {"upload": upload, "rows": rows_from(arguments)}, RunSettings, "An argument")
    refuse_relative("target_uri", settings.target_uri)
    _refuse_slips_of_jinja(settings)
    return settings


def converted(value: object, kind: type[T], what: str) -> T:
    """Jinja gives text, so "12" counts as a number and "False" as false."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise SetupError(f"{what} of the task is wrong: {str(error).replace('$.', '')}.") from None


def _refuse_slips_of_jinja(settings: RunSettings) -> None:
    """These are valid settings, so the task would succeed, and publish what nobody meant."""
    for name in ("run_id", "dedupe_scope", "watermark"):
        if getattr(settings, name) == "None":
            raise SetupError(
                f"{name} is the text 'None', as Jinja prints a value that is not set. "
                "Set the value, or give a fallback: {{ value or '...' }}."
            )
    if settings.rows and _JINJA.search(settings.rows.password or ""):
        raise SetupError(
            "password takes no Jinja, since Airflow shows what it renders. "
            "Name a column in single braces, such as '{postcode}'."
        )


def _fields_of(kind: type[msgspec.Struct], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in kind.__struct_fields__ if arguments.get(name) is not None}
