"""Runs a template's Jinja step alone, or the whole renderer."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template import TemplateExpander


def manifest(**fields):
    return Manifest(job_id="job", output="job.pdf", **fields)


def folder(files):
    return {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}


def expand(source, data=None, locale=None, files=None):
    assets = Assets(folder({"page.html": source, **(files or {})}))
    return TemplateExpander(assets).expand(manifest(template="page.html", data=data, locale=locale))


def refusal(function, *args, **kwargs):
    """The message of the dead letter that the call ends in."""
    with pytest.raises(DocumentError) as caught:
        function(*args, **kwargs)
    return caught.value.message
