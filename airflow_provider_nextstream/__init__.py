"""Render PDFs from manifests, and publish each exactly once.

Workers and DAG parsing import this package, so it loads nothing until a name is asked for, and never Airflow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from airflow_provider_nextstream.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Airflow probes packages for lower-case and dunder names, which must not load the whole library.
    if name[:1].isupper() or name in ("with_branding_from_license", "__all__"):
        return getattr(import_module(f"{__name__}.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
