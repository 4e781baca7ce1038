"""A style sheet read into rules, page rules and font faces."""

import re
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple, TypeAlias

import tinycss2
from cssselect2 import SelectorError

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.style.declarations import UNKNOWN, Block, read_block, walk
from airflow_provider_nextstream.render.style.media import applies_to_print
from airflow_provider_nextstream.render.style.properties import font_family, font_weight
from airflow_provider_nextstream.render.style.selectors import SelectorList, split_selectors
from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Context,
    Token,
    Tokens,
    function_name,
    keyword,
    significant,
    split_at,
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
_PAGE_SELECTOR = re.compile(r"[\w-]*(:(first|left|right|blank))*")
_AMPERSAND = re.compile(r'(\\.|"(?:[^"\\]|\\.)*")|&')  # the group holds what only looks like one
_READABLE_FONT = re.compile(r"(?!.*\.(eot|svg)([?#]|$))", re.IGNORECASE)
_MAX_IMPORT_DEPTH = 10
ONE_KIND_OF_PAGE = "Named pages work in a document whose pages all have the same @page rules."


_Layer: TypeAlias = tuple[int, ...]


class _Place(NamedTuple):
    """What the rules around a rule mean for it."""

    file: str
    layer: _Layer
    selector: Tokens | None = None
    line: int = 0  # of the selector
    problems: tuple[TemplateProblem, ...] = ()


class PageRule(NamedTuple):
    name: str  # empty for all pages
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
    checked: set[str] | None = None  # if given, files in it are not read again, and those that are read join it
    _importing: tuple[str, ...] = ()
    _layers: dict[tuple[_Layer, str | int], int] = field(default_factory=dict)

    def read(self, css: str, file: str, layer: _Layer = ()) -> None:
        try:
            rules = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
            self._read_rules(rules, _Place(file, layer))
        except RecursionError:
            self._report(file, 1, "The CSS nests too deeply. Look for a bracket that is left open.")

    def read_linked(self, address: str, file: str, line: int, layer: _Layer = ()) -> None:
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
        if self.checked is not None:
            if path in self.checked:
                return
            self.checked.add(path)
        if len(self._importing) >= _MAX_IMPORT_DEPTH:
            self._report(file, line, f"Style sheets import each other more than {_MAX_IMPORT_DEPTH} deep.")
        elif path not in self._importing:
            self._importing += (path,)
            self.read(css, file if path.startswith("data:") else path, layer)
            self._importing = self._importing[:-1]

    def _read_rules(self, nodes: Tokens, place: _Place) -> None:
        """`nodes` are a sheet, or what is between the braces of a rule."""
        if place.selector is not None:
            self._add_rule(place.selector, [node for node in nodes if node.type in ("declaration", "error")], place)
        for node in nodes:
            if node.type == "qualified-rule":
                selector = node.prelude if place.selector is None else _unnested(node.prelude, place.selector)
                self._read_rules(_contents(node), place._replace(selector=selector, line=node.source_line))
            elif node.type == "at-rule":
                self._read_at_rule(node, place)
            elif node.type == "error" and place.selector is None:
                self._report(place.file, node.source_line, "This is not CSS, and is ignored.", refuses=False)

    def _add_rule(self, selector: Tokens, declarations: Tokens, place: _Place) -> None:
        if not declarations:
            return
        file, line = place.file, place.line
        try:
            selectors = SelectorList(selector)
        except SelectorError:
            if UNKNOWN not in tinycss2.serialize(selector):
                self._report(file, line, "This selector is not supported. Its rule is ignored.", refuses=False)
            return
        block = read_block(declarations, file)
        block.layer = (*place.layer, inf)  # a layer's own rules outrank those of the layers in it
        block.problems += place.problems
        for condition in selectors.left_out[:1]:
            message = f"The selector {condition} is not supported. Give the element a class instead."
            block.problems.append(TemplateProblem(file, line, message, True))
        if {each.pseudo_element for each in selectors.compiled} & {"first-line", "first-letter"}:
            block.problems.append(TemplateProblem(file, line, "::first-line and ::first-letter are ignored.", False))
        if not all(each.never_matches for each in selectors.compiled):
            self.rules.append((selectors, block))

    def _read_at_rule(self, node: Token, place: _Place) -> None:
        name, prelude, file = node.lower_at_keyword, significant(node.prelude), place.file
        read_inside = _rules if place.selector is None else _contents
        if name in ("media", "supports"):
            if applies_to_print(prelude) if name == "media" else _is_supported(prelude):
                self._read_rules(read_inside(node), place)
        elif name == "layer":
            layers = [self._layer(place.layer, tinycss2.serialize(tokens)) for tokens in split_at(prelude, ",")]
            self._read_rules(read_inside(node), place._replace(layer=layers[0]))
        elif name in ("container", "scope"):
            problem = TemplateProblem(
                file, node.source_line, f"@{name} is not supported. Move its rules out of it.", True
            )
            self._read_rules(read_inside(node), place._replace(problems=(problem,)))
        elif name == "import" and prelude:
            self._read_import(prelude, node.source_line, place)
        elif name == "page":
            self._read_page_rule(node, file)
        elif name == "font-face":
            self._read_font_face(node, file)
        elif name == "property":
            self._read_property(node, file)
        elif name not in ("charset", "list"):  # @list is Word's
            self._report(file, node.source_line, f"@{name} is not supported, and is ignored.", refuses=False)

    def _read_import(self, prelude: Tokens, line: int, place: _Place) -> None:
        target, *queries = prelude
        layer = place.layer
        if queries and "layer" in (keyword(queries[0]), function_name(queries[0])):
            layer = self._layer(layer, tinycss2.serialize(getattr(queries.pop(0), "arguments", ())).strip())
        if applies_to_print(queries):
            address = target.value if target.type == "string" else _url(target)
            self.read_linked(address or "", place.file, line, layer)

    def _layer(self, layer: _Layer, dotted_name: str) -> _Layer:
        """Layers rank in the order that they are first named. One with no name is always new."""
        for name in dotted_name.split("."):
            count = len(self._layers)
            layer = (*layer, self._layers.setdefault((layer, name or count), count))
        return layer

    def _read_property(self, node: Token, file: str) -> None:
        """An initial value acts like the weakest rule, on the root if the property inherits and else on everything."""
        values = _descriptors(node)
        name = tinycss2.serialize(node.prelude).strip()
        initial = " ".join(token.serialize() for token in values.get("initial-value", ())) or "initial"
        selector = ":where(:root)" if "true" in map(keyword, values.get("inherits", ())) else "*, ::before, ::after"
        self.read(f"{selector} {{ {name}: {initial} }}", file, layer=(-1,))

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
                name, *conditions = selector.split(":")
                self.pages += [PageRule(name, frozenset(conditions), *entry) for entry in blocks]
                if name:
                    self._report(file, node.source_line, f"{ONE_KIND_OF_PAGE} Others are refused.", refuses=False)
            else:
                self._report(file, node.source_line, "@page supports a name, :first, :left, :right and :blank.")

    def _read_font_face(self, node: Token, file: str) -> None:
        values = _descriptors(node)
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
        paths = [source.partition("#")[0] for source in sources]
        if paths and not any(path.startswith("data:") or UNKNOWN in path or self.assets.exists(path) for path in paths):
            message = "No file of this @font-face is in the template folder. A document that uses it is refused."
            self._report(file, node.source_line, message, refuses=False)
        if sources:
            self.faces.append(FontFace(family, tuple(sources), (min(weights), max(weights)), italic, tuple(ranges)))

    def _report(self, file: str, line: int, message: str, *, refuses: bool = True) -> None:
        self.problems.append(TemplateProblem(file, line, message, refuses))


def _is_supported(prelude: Tokens) -> bool:
    """The answer to an @supports condition."""
    verdicts = []
    for token in prelude:
        if token.type == "() block":
            inner = significant(token.content)
            if any(part.type == "() block" for part in inner):
                verdicts.append(_is_supported(inner))
            else:
                verdicts.append(bool(read_block(tinycss2.parse_blocks_contents(inner), "").declarations))
    words = {keyword(token) for token in prelude}
    return (any(verdicts) if "or" in words else all(verdicts or [False])) != ("not" in words)


def _unnested(prelude: Tokens, parent: Tokens) -> Tokens:
    """The selectors of a nested rule, written out in full."""
    outer = f":is({tinycss2.serialize(parent)})"
    written = [tinycss2.serialize(tokens).strip() for tokens in split_selectors(prelude)]
    full = [_AMPERSAND.sub(lambda found: found[1] or outer, text) for text in written]
    selectors = [new if new != old else f"{outer} {old}" for new, old in zip(full, written, strict=True)]
    return list(tinycss2.parse_component_value_list(",".join(selectors)))


def _descriptors(node: Token) -> dict[str, Tokens]:
    return {each.lower_name: significant(each.value) for each in _contents(node) if each.type == "declaration"}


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
