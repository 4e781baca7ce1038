"""Runs a manifest's template over its data."""

import re
from decimal import localcontext
from functools import lru_cache
from typing import Any

from jinja2 import Template

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template.faults import INLINE_NAME, explain
from airflow_provider_nextstream.render.template.filters import LOCALE_VARIABLE
from airflow_provider_nextstream.render.template.numbers import EXACT
from airflow_provider_nextstream.render.template.sandbox import Sandbox

DEFAULT_LOCALE = "en-US"
_JINJA_MARK = re.compile(r"\{[{%#]")


class TemplateExpander:
    """Compiles each template once, and keeps nothing else from one document to the next."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._sandbox = Sandbox(assets)
        self._inline = lru_cache(maxsize=8)(lambda source: self._sandbox.build(source, INLINE_NAME))

    def expand(self, manifest: Manifest) -> str:
        inline = manifest.html or ""
        if manifest.template is None and not _JINJA_MARK.search(inline):
            return inline
        try:
            if manifest.template is None:
                return self._run(self._inline(inline), manifest)
            return self._run(self._sandbox.get_template(manifest.template), manifest)
        except MemoryError:
            raise
        except Exception as error:
            raise explain(
                error, lambda name: inline if name == INLINE_NAME else self._assets.text(name), manifest.data
            ) from None

    def _run(self, template: Template, manifest: Manifest) -> str:
        locale = manifest.locale or DEFAULT_LOCALE
        fields: dict[str, Any] = manifest.data if isinstance(manifest.data, dict) else {}
        variables = {
            **self._sandbox.globals,
            "data": manifest.data,
            "locale": locale,
            **fields,
            LOCALE_VARIABLE: locale,
        }
        with localcontext(EXACT):
            return "".join(template.root_render_func(template.new_context(variables, shared=True)))
