"""Finds the Jinja that could never run, without any data."""

from collections.abc import Iterator

from jinja2 import TemplateSyntaxError, nodes

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template.sandbox import Sandbox

_USES_OF_FILES = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)


def check_jinja(assets: Assets, path: str) -> tuple[list[TemplateProblem], list[str]]:
    """One template's problems, and the templates that it names."""
    sandbox, source = Sandbox(assets), assets.text(path)
    try:
        sandbox.build(source, path)
    except TemplateSyntaxError as error:
        return [TemplateProblem(path, error.lineno, str(error.message), refuses=True)], []
    tree = sandbox.parse(source)
    faults = list(_unknown_names(sandbox, tree))
    named = []
    for use in tree.find_all(_USES_OF_FILES):
        assert isinstance(use, _USES_OF_FILES)
        if isinstance(use.template, nodes.Const) and isinstance(use.template.value, str):
            try:
                target = assets.locate(use.template.value)
                assets.read(target)
                named.append(target)
            except DocumentError as error:
                if not getattr(use, "ignore_missing", False):
                    faults.append((use.lineno, error.message))
    return [TemplateProblem(path, line, message, refuses=True) for line, message in faults], named


def _unknown_names(sandbox: Sandbox, tree: nodes.Template) -> Iterator[tuple[int, str]]:
    """Inside an `if`, Jinja would report these only when some document takes the branch."""
    for use in tree.find_all((nodes.Filter, nodes.Test)):
        kind, known = ("filter", sandbox.filters) if isinstance(use, nodes.Filter) else ("test", sandbox.tests)
        if use.name not in known:
            yield use.lineno, f"No {kind} named '{use.name}'."
