"""Finds what is wrong with templates before any document is rendered."""

from collections.abc import Iterable

from airflow_provider_nextstream.model.errors import DocumentError, SetupError
from airflow_provider_nextstream.model.rendering import RenderSettings, TemplateProblem
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.finishing import Finisher

_TEMPLATE_SUFFIXES = (".html", ".htm", ".j2", ".jinja", ".jinja2")
_STYLE_SUFFIX = ".css"


def check_templates(settings: RenderSettings, names: Iterable[str] | None = None) -> list[TemplateProblem]:
    """The problems of the named files and of the templates that they name; by default, of every template and sheet.

    A custom renderer that cannot be imported and a signing key that cannot be opened are problems too.
    """
    problems = []
    try:
        Finisher(settings.signing_key).open_key()
    except SetupError as error:
        problems.append(TemplateProblem("signing key", 0, str(error), refuses=True))
    if settings.renderer is not None:
        return problems + _renderer_problems(settings.renderer)
    if names is None:
        names = [name for name in settings.templates if name.lower().endswith((*_TEMPLATE_SUFFIXES, _STYLE_SUFFIX))]
    return problems + _folder_problems(Assets(settings.templates), names)


def _renderer_problems(reference: str) -> list[TemplateProblem]:
    from airflow_provider_nextstream.render.custom import load_function

    try:
        load_function(reference)
    except SetupError as error:
        return [TemplateProblem(reference, 0, str(error), refuses=True)]
    return []


def _folder_problems(assets: Assets, names: Iterable[str]) -> list[TemplateProblem]:
    from airflow_provider_nextstream.render.style.check import check_source, markup_words
    from airflow_provider_nextstream.render.template.check import check_jinja

    problems: set[TemplateProblem] = set()
    paths: set[str] = set()
    words: set[str] = set()
    waiting, seen = set(names), set()
    while waiting:
        name = waiting.pop()
        seen.add(name)
        try:
            path = assets.locate(name)
            if not path.lower().endswith(_STYLE_SUFFIX):
                jinja_problems, named = check_jinja(assets, path)
                problems.update(jinja_problems)
                waiting.update(set(named) - seen)
                words |= markup_words(assets.text(path))
            paths.add(path)
        except DocumentError as error:
            problems.add(TemplateProblem(name, 1, error.message, refuses=True))
    checked: set[str] = set()
    for path in sorted(paths, key=lambda path: (path.lower().endswith(_STYLE_SUFFIX), path)):
        if path not in checked:
            problems.update(check_source(assets, path, words or None, checked))
    return sorted(problems, key=lambda problem: (problem.file, problem.line, problem.message))
