"""Runs a manifest's template over its data."""

import re
from decimal import localcontext
from functools import lru_cache
from typing import Any

from jinja2 import Template, TemplateSyntaxError, nodes

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template.faults import explain
from airflow_provider_nextstream.render.template.filters import LOCALE_VARIABLE
from airflow_provider_nextstream.render.template.numbers import EXACT
from airflow_provider_nextstream.render.template.sandbox import Sandbox

DEFAULT_LOCALE = "en-US"
INLINE_NAME = "<html>"
_JINJA_MARK = re.compile(r"\{[{%#]")

_LINKED_SHEET = re.compile(r"""<link\b[^<>]*\bhref=["']?(?!//)([\w ./-]+\.css)""", re.IGNORECASE)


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
            raise explain(error, lambda name: inline if name == INLINE_NAME else self._assets.text(name)) from None

    def check(self, path: str) -> tuple[list[TemplateProblem], list[str]]:
        """What keeps one file from compiling, and the templates and style sheets that it names."""
        source = self._assets.text(path)
        try:
            self._sandbox.build(source, path)
        except TemplateSyntaxError as error:
            return [TemplateProblem(path, error.lineno, error.message or "Jinja cannot read this.", refuses=True)], []
        problems, named = [], []
        tree = self._sandbox.parse(source)
        # Inside an `if`, Jinja would report these only when some document takes the branch.
        for use in tree.find_all(nodes.Filter):
            if use.name not in self._sandbox.filters:
                problems.append(TemplateProblem(path, use.lineno, f"No filter named '{use.name}'.", refuses=True))
        for link in tree.find_all((nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)):
            target = getattr(link, "template", None)
            if not isinstance(target, nodes.Const) or not isinstance(target.value, str):
                continue
            if self._assets.exists(self._assets.locate(target.value)):
                named.append(target.value)
            elif not getattr(link, "ignore_missing", False):
                message = f"The file '{target.value}' is not in the template folder."
                problems.append(TemplateProblem(path, link.lineno, message, refuses=True))
        return problems, named + self._linked_sheets(source, path)

    def _linked_sheets(self, source: str, path: str) -> list[str]:
        """A sheet that is missing is left for the document that needs it to report: its link may be conditional."""
        sheets = (self._assets.resolve(url, path) for url in _LINKED_SHEET.findall(source))
        return [sheet for sheet in sheets if self._assets.exists(sheet)]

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
