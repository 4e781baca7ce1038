"""Finds the CSS that cannot be honoured, with file and line, before any document is rendered."""

import re
from collections.abc import Set
from dataclasses import replace
from html.parser import HTMLParser

import tinycss2

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.html.document import UNPRINTABLE_TAGS
from airflow_provider_nextstream.render.style.declarations import UNKNOWN, Block, read_block
from airflow_provider_nextstream.render.style.media import applies_to_print
from airflow_provider_nextstream.render.style.sheet import Sheet, urls_in

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
_TAG = re.compile(r"<([a-zA-Z][^<>]*)")
_WORD = re.compile(r"""[^\s"'=]+""")


def markup_words(source: str) -> set[str]:
    """Every word that could become a tag, a class or an id when this template runs, in lower case."""
    markup = _JINJA.findall(source) + _TAG.findall(_without_jinja(source).replace(UNKNOWN, " "))
    return {word for text in markup for word in _WORD.findall(text.lower().removesuffix("/"))}


def check_source(
    assets: Assets, name: str, words: Set[str] | None = None, checked: set[str] | None = None
) -> list[TemplateProblem]:
    """The problems in a style sheet or a template's source, and in the sheets it links. A warning is given once.

    With the `words` of all templates, rules that match nothing in them are passed over. Should data make one match,
    that document is refused. `checked` collects the linked sheets, so that each is read once for all templates.
    """
    try:
        source = assets.text(name)
    except DocumentError as error:
        return [TemplateProblem(name, 1, error.message, True)]
    sheet = Sheet(assets, checked=checked)
    blocks: list[Block] = []
    if name.lower().endswith(".css"):
        # A style sheet may be pulled into a template with {% include %}, and then may hold Jinja too.
        sheet.read(_without_jinja(source) if "{{" in source or "{%" in source else source, name)
    else:
        scanner = _Scanner(sheet, blocks, name)
        scanner.feed(_without_jinja(source))
        scanner.close()
    blocks += [block for selectors, block in sheet.rules if words is None or selectors.may_match(words)]
    problems = sheet.problems + [problem for block in blocks for problem in block.problems]
    for block in blocks + [rule.block for rule in sheet.pages]:
        for address, line in urls_in(block):
            problems += _url_problems(assets, address, block.file, line)

    distinct: dict[object, TemplateProblem] = {}
    for problem in sorted(problems, key=lambda problem: (problem.file, problem.line)):
        distinct.setdefault(problem if problem.refuses else (problem.file, problem.message), problem)
    return list(distinct.values())


def _without_jinja(source: str) -> str:
    """Keeps every line where it was."""
    return _JINJA.sub(lambda found: (UNKNOWN if found[0][1] == "{" else "") + "\n" * found[0].count("\n"), source)


def _url_problems(assets: Assets, address: str, file: str, line: int) -> list[TemplateProblem]:
    # Whether a relative path exists is left to the render: in an included file it depends on who includes it.
    if UNKNOWN in address or address.lstrip().startswith("."):
        return []
    try:
        assets.resolve(address, file)
    except DocumentError as error:
        return [TemplateProblem(file, line, error.message, True)]
    return []


class _Scanner(HTMLParser):
    """The standard library's parser is the one that knows line numbers."""

    def __init__(self, sheet: Sheet, blocks: list[Block], file: str) -> None:
        super().__init__()
        self._sheet = sheet
        self._blocks = blocks
        self._file = file
        self._in_style = False
        self._svg_depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._svg_depth += tag == "svg"
        if self._svg_depth:
            return
        attributes = {name: value or "" for name, value in attrs}
        line, problems = self.getpos()[0], self._sheet.problems
        is_printed = applies_to_print(tinycss2.parse_component_value_list(attributes.get("media", "")))
        self._in_style = tag == "style" and is_printed
        if "style" in attributes:
            block = read_block(tinycss2.parse_blocks_contents(attributes["style"]), self._file)
            block.problems = [replace(problem, line=line) for problem in block.problems]
            block.declarations = [declaration._replace(line=line) for declaration in block.declarations]
            self._blocks.append(block)
        if tag in UNPRINTABLE_TAGS:
            problems.append(TemplateProblem(self._file, line, f"<{tag}> cannot be printed. Remove it.", True))
        elif tag == "script":
            problems.append(TemplateProblem(self._file, line, "Scripts are not run.", False))
        elif tag == "img" and attributes.get("src"):
            problems += _url_problems(self._sheet.assets, attributes["src"], self._file, line)
        elif tag == "link" and is_printed and attributes.get("rel", "").lower() == "stylesheet":
            self._follow_link(attributes.get("href", ""), line)

    def _follow_link(self, address: str, line: int) -> None:
        # In a file that others extend or include, a relative path starts from theirs, which is not known here.
        known = len(self._sheet.problems)
        self._sheet.read_linked(address, self._file, line)
        problems = self._sheet.problems
        if not _url_problems(self._sheet.assets, address, self._file, line):
            problems[known:] = [each for each in problems[known:] if not (each.file == self._file and each.refuses)]

    def handle_endtag(self, tag: str) -> None:
        self._in_style = False
        if tag == "svg" and self._svg_depth:
            self._svg_depth -= 1

    def handle_data(self, data: str) -> None:
        if self._in_style:
            css = re.sub(rf"(?m)^[ \t]*{UNKNOWN}[ \t]*$", "", data)
            self._sheet.read("\n" * (self.getpos()[0] - 1) + css, self._file)
