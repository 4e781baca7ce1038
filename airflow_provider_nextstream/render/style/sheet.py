"""A style sheet read into rules, page rules and font faces."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import tinycss2
from cssselect2 import SelectorError

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.style.declarations import UNKNOWN, Block, read_block, walk
from airflow_provider_nextstream.render.style.media import applies_to_print
from airflow_provider_nextstream.render.style.properties import font_family, font_weight
from airflow_provider_nextstream.render.style.selectors import SelectorList
from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Context,
    Token,
    Tokens,
    keyword,
    significant,
    url,
)
from airflow_provider_nextstream.render.text import FontFace

MARGIN_BOXES = frozenset(
    [f"{edge}-{place}" for edge in ("top", "bottom") for place in ("left", "center", "right")]
    + [f"{edge}-{side}-corner" for edge in ("top", "bottom") for side in ("left", "right")]
    + [f"{edge}-{place}" for edge in ("left", "right") for place in ("top", "middle", "bottom")]
)
# These serve @font-face rules alone, so without them the text merely falls back to another font.
_FONT_SERVICE = re.compile(r"\s*(https?:)?//fonts\.(googleapis\.com|bunny\.net)/")
_FONT_WARNING = "A font on the network is not loaded. Put the file in the template folder and name it in @font-face."
_PAGE_SELECTOR = re.compile(r"(:(first|left|right|blank))*")
_VENDOR_SELECTOR = re.compile(r":-[a-z]+-|::backdrop")
_READABLE_FONT = re.compile(r"(?!.*\.(eot|svg)([?#]|$))", re.IGNORECASE)
_MAX_IMPORT_DEPTH = 10


class PageRule(NamedTuple):
    conditions: frozenset[str]
    margin_box: str  # empty for the page itself
    block: Block


@dataclass
class Sheet:
    """Collects everything read, in order. Problems in `blocks` count only when their rule matches an element."""

    assets: Assets
    rules: list[tuple[SelectorList, Block]] = field(default_factory=list)
    pages: list[PageRule] = field(default_factory=list)
    faces: list[FontFace] = field(default_factory=list)
    problems: list[TemplateProblem] = field(default_factory=list)
    _importing: tuple[str, ...] = ()

    def read(self, css: str, file: str) -> None:
        try:
            self._read_rules(tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True), file)
        except RecursionError:
            self._report(file, 1, "The CSS nests too deeply. Look for a bracket that is left open.")

    def read_linked(self, address: str, file: str, line: int) -> None:
        if _FONT_SERVICE.match(address):
            self._report(file, line, _FONT_WARNING, refuses=False)
            return
        try:
            path = self.assets.resolve(address, file)
            css = self.assets.text(path)
        except DocumentError as error:
            if UNKNOWN not in address:
                self._report(file, line, error.message)
            return
        if len(self._importing) >= _MAX_IMPORT_DEPTH:
            self._report(file, line, f"Style sheets import each other more than {_MAX_IMPORT_DEPTH} deep.")
        elif path not in self._importing:
            self._importing += (path,)
            self.read(css, file if path.startswith("data:") else path)
            self._importing = self._importing[:-1]

    def _read_rules(self, nodes: Tokens, file: str) -> None:
        for node in nodes:
            if node.type == "qualified-rule":
                self._read_style_rule(node, file)
            elif node.type == "at-rule":
                self._read_at_rule(node, file)
            elif node.type == "error":
                self._report(file, node.source_line, "This is not CSS, and is ignored.", refuses=False)

    def _read_style_rule(self, node: Token, file: str) -> None:
        contents = _contents(node)
        block = read_block(contents, file)
        for inner in contents:
            if inner.type in ("qualified-rule", "at-rule"):
                self._report(file, inner.source_line, "Nested CSS rules are not supported. Write them one by one.")
        try:
            selectors = SelectorList(node.prelude)
        except SelectorError:
            text = tinycss2.serialize(node.prelude)
            if not _VENDOR_SELECTOR.search(text) and UNKNOWN not in text:
                # Browsers drop a rule whose selector is mistyped, but they honour these.
                is_valid = ":has(" in text or " of " in text
                outcome = "Give the element a class instead." if is_valid else "Its rule is ignored."
                self._report(file, node.source_line, f"This selector is not supported. {outcome}", refuses=is_valid)
            return
        if {selector.pseudo_element for selector in selectors.compiled} & {"first-line", "first-letter"}:
            self._report(file, node.source_line, "::first-line and ::first-letter are ignored.", refuses=False)
        if not all(selector.never_matches for selector in selectors.compiled):
            self.rules.append((selectors, block))

    def _read_at_rule(self, node: Token, file: str) -> None:
        name, prelude = node.lower_at_keyword, significant(node.prelude)
        if name == "media":
            if applies_to_print(prelude):
                self._read_rules(_rules(node), file)
        elif name == "import" and prelude:
            if applies_to_print(prelude[1:]):
                address = prelude[0].value if prelude[0].type == "string" else _url(prelude[0])
                self.read_linked(address or "", file, node.source_line)
        elif name == "page":
            self._read_page_rule(node, file)
        elif name == "font-face":
            self._read_font_face(node, file)
        elif name == "supports":
            conditions = [token.content for token in prelude if token.type == "() block"]
            blocks = [read_block(tinycss2.parse_blocks_contents(condition), file) for condition in conditions]
            words = {keyword(token) for token in prelude}
            verdicts = [bool(block.declarations) for block in blocks] or [False]
            if (any(verdicts) if "or" in words else all(verdicts)) != ("not" in words):
                self._read_rules(_rules(node), file)
        elif name in ("layer", "container", "scope"):
            self._report(file, node.source_line, f"@{name} is not supported. Move its rules out of it.")
        elif name != "charset":
            self._report(file, node.source_line, f"@{name} is not supported, and is ignored.", refuses=False)

    def _read_page_rule(self, node: Token, file: str) -> None:
        contents = _contents(node)
        blocks = [("", read_block(contents, file))]
        for inner in contents:
            if inner.type == "at-rule" and inner.lower_at_keyword in MARGIN_BOXES:
                blocks.append((inner.lower_at_keyword, read_block(_contents(inner), file)))
            elif inner.type == "at-rule":
                self._report(file, inner.source_line, f"@{inner.lower_at_keyword} is not a page margin box.")
        for _, block in blocks:
            self.problems += block.problems
        for selector in tinycss2.serialize(significant(node.prelude)).lower().split(","):
            if _PAGE_SELECTOR.fullmatch(selector):
                conditions = frozenset(selector.split(":")[1:])
                self.pages += [PageRule(conditions, margin_box, block) for margin_box, block in blocks]
            else:
                self._report(file, node.source_line, "@page supports :first, :left, :right and :blank, but no names.")

    def _read_font_face(self, node: Token, file: str) -> None:
        values = {d.lower_name: significant(d.value) for d in _contents(node) if d.type == "declaration"}
        sources = []
        for address in filter(_READABLE_FONT.match, filter(None, map(_url, values.get("src", ())))):
            try:
                fragment = re.search(r"#[\w-]+$", address)
                sources.append(self.assets.resolve(address, file) + (fragment[0] if fragment else ""))
            except DocumentError:
                self._report(file, node.source_line, _FONT_WARNING, refuses=False)
        try:
            family = font_family(values.get("font-family", ()), Context())[0]
            weights = [font_weight([token], Context()) for token in values.get("font-weight", ())] or [400]
        except BadValueError:
            self._report(file, node.source_line, "@font-face has no valid family or weight.", refuses=False)
            return
        italic = any(keyword(token) in ("italic", "oblique") for token in values.get("font-style", ()))
        ranges = [(t.start, t.end) for t in values.get("unicode-range", ()) if t.type == "unicode-range"]
        if sources:
            self.faces.append(FontFace(family, tuple(sources), (min(weights), max(weights)), italic, tuple(ranges)))

    def _report(self, file: str, line: int, message: str, *, refuses: bool = True) -> None:
        self.problems.append(TemplateProblem(file, line, message, refuses))


def urls_in(block: Block) -> list[tuple[str, int]]:
    """Each URL in the block, with its line."""
    found = ((_url(token), entry.line) for entry in block.declarations for token in walk(entry.tokens))
    return [(address, line) for address, line in found if address]


def _url(token: Token) -> str | None:
    try:
        return url(token)
    except BadValueError:
        return None


def _contents(node: Token) -> list[Token]:
    return list(tinycss2.parse_blocks_contents(node.content or [], skip_comments=True, skip_whitespace=True))


def _rules(node: Token) -> list[Token]:
    return list(tinycss2.parse_rule_list(node.content or [], skip_comments=True, skip_whitespace=True))
