"""The cascade, worked out once for each distinct path of tags and attributes and kept between documents."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeAlias

import tinycss2
from cssselect2 import Matcher
from selectolax.lexbor import LexborNode

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_HTML_DEPTH
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.html.document import SheetSource, too_deep
from airflow_provider_nextstream.render.html.hints import HINT_ATTRIBUTES, presentational_css
from airflow_provider_nextstream.render.style.compute import StyleComputer
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.declarations import Block, read_block
from airflow_provider_nextstream.render.style.defaults import DEFAULT_CSS
from airflow_provider_nextstream.render.style.element import Element
from airflow_provider_nextstream.render.style.media import applies_to_print
from airflow_provider_nextstream.render.style.selectors import Fact
from airflow_provider_nextstream.render.style.sheet import Sheet
from airflow_provider_nextstream.render.style.values import MEDIUM
from airflow_provider_nextstream.render.text import FontBook, starts_rtl

# A node's children: text nodes with None, elements with their Element.
Children: TypeAlias = tuple[list[LexborNode], list[Any]]

_VALUED_ATTRIBUTES = HINT_ATTRIBUTES | {"style", "lang", "colspan", "rowspan", "span"}
# The parser leaves nothing but white space between the children of these.
_NO_TEXT = frozenset({"table", "thead", "tbody", "tfoot", "tr", "colgroup"})
_MAX_REMEMBERED_SIBLINGS = 40
_MAX_IDLE_ATTRIBUTES = 8
# An element with only these is likely to be met again, spelt just the same.
_STEADY_ATTRIBUTES = (_VALUED_ATTRIBUTES | {"class", "id"}) - {"dir"}


def default_sheet(assets: Assets) -> Sheet:
    sheet = Sheet(assets)
    sheet.read(DEFAULT_CSS, "")
    return sheet


class Cascade:
    """The styles that follow from one list of style sheets."""

    def __init__(self, defaults: Sheet, sources: tuple[SheetSource, ...], base: str) -> None:
        self._base = base
        sheet = _read_sheets(defaults.assets, sources, base)
        self.page_rules = defaults.pages + sheet.pages
        self._fonts = FontBook(defaults.assets, tuple(sheet.faces))
        self.computer = StyleComputer(defaults.assets, self._fonts)
        self._matchers = Matcher(), Matcher()
        self._facts: list[Fact] = []
        self._valued = set(_VALUED_ATTRIBUTES)
        self._names: set[str] = set()
        for matcher, rules in zip(self._matchers, (defaults.rules, sheet.rules), strict=True):
            for selectors, block in rules:
                self._facts += selectors.facts
                self._valued |= selectors.attributes
                self._names |= selectors.names
                for selector in selectors.compiled:
                    matcher.add_selector(selector, block)
        self.size = 0  # entries kept, so that the owner can drop a cascade that has grown large
        self._styles: dict[tuple[Style, tuple[Block, ...]], Style] = {}
        self._inline_blocks: dict[str, Block] = {}
        self._top = Element(None, "", {}, frozenset())
        self._top.style = self.initial = Style().finish(self._fonts)

    def root(self, node: LexborNode) -> Element:
        elements: list[Any] = [self._lookup(self._top, "html", node.attributes, node)]
        root: Element = self._place([node], elements)[0]
        return root

    def children(self, node: LexborNode, parent: Element) -> Children:
        """The text and element children of `node`, and beside them the Element of each (None for text)."""
        known = parent.known_children
        nodes, elements = [], []
        for child in node.iter(parent.local_name not in _NO_TEXT):
            tag = child.tag
            if tag == "-text":
                element = None
            elif tag == "-comment" or tag is None:
                continue
            else:
                attributes = child.attributes
                for name in parent.idle_attributes:
                    if name in attributes:
                        attributes[name] = ""
                key = (tag, *attributes.items()) if attributes else tag
                element = known.get(key) or self._lookup(parent, tag, attributes, child)
            nodes.append(child)
            elements.append(element)
        if not parent.places_children:
            return nodes, elements
        if len(elements) > _MAX_REMEMBERED_SIBLINGS or parent.asks_if_empty:
            return nodes, self._place(nodes, elements)
        siblings = tuple(elements)
        if (placed := parent.known_siblings.get(siblings)) is None:
            placed = parent.known_siblings[siblings] = self._place(nodes, elements)
            self.size += 1
        return nodes, placed

    def style(self, parent: Style, blocks: tuple[Block, ...], rem: float) -> Style:
        if (style := self._styles.get((parent, blocks))) is None:
            style = self._styles[parent, blocks] = self.computer.compute(blocks, parent, rem)
        return style

    def _lookup(self, parent: Element, tag: str, given: Mapping[str, str | None], node: LexborNode) -> Element:
        # Values that cannot change the style, such as a link's address, are left out, as they differ endlessly.
        attributes = {name: value or "" if name in self._valued else "" for name, value in given.items()}
        for name in ("class", "id"):
            if name in given and name not in self._valued:
                attributes[name] = " ".join([word for word in (given[name] or "").split() if word in self._names])
        if ("dir" in attributes or tag == "bdi") and attributes.get("dir", "auto").lower() == "auto":
            attributes["dir"] = "rtl" if starts_rtl(node.text()) else "ltr"
        key = (tag, *attributes.items()) if attributes else tag
        if (element := parent.known_children.get(key)) is None:
            element = parent.known_children[key] = self._create(parent, tag, attributes, frozenset())
            element.facts = tuple(fact for fact in self._facts if fact.concerns(element))
            idle = {*parent.idle_attributes, *given} - self._valued - _STEADY_ATTRIBUTES
            parent.idle_attributes = tuple(idle)[:_MAX_IDLE_ATTRIBUTES]
            parent.places_children |= bool(element.facts)
            parent.asks_if_empty |= any(fact.kind == "empty" for fact in element.facts)
        is_steady = all(name in _STEADY_ATTRIBUTES for name, value in given.items() if value) and tag != "bdi"
        if is_steady and len(parent.known_children) < _MAX_REMEMBERED_SIBLINGS:
            parent.known_children[tag, *given.items()] = element
        return element

    def _place(self, nodes: list[LexborNode], elements: list[Any]) -> list[Any]:
        """Swap each element for its variant that knows its place among its siblings."""
        present = [element for element in elements if element]
        totals = Counter(element.local_name for element in present)
        seen = dict.fromkeys(totals, 0)
        earlier: set[Fact] = set()
        chains = {fact for element in set(present) for fact in element.facts if fact.kind == "~"}
        previous = None
        placed = []
        position = 0
        for node, element in zip(nodes, elements, strict=True):
            if element is not None:
                position += 1
                tag = element.local_name
                seen[tag] += 1
                if element.facts:
                    places = (position, len(present) - position + 1, seen[tag], totals[tag] - seen[tag] + 1)
                    holding = tuple([fact for fact in element.facts if fact.holds(node, places, previous, earlier)])
                    element = element.variants.get(holding) or self._vary(element, holding)
                previous = element
                if chains:
                    earlier.update(fact for fact in chains if fact.sibling and fact.sibling(element))
            placed.append(element)
        return placed

    def _vary(self, element: Element, holding: tuple[Fact, ...]) -> Element:
        markers = frozenset(fact.marker for fact in holding)
        parent = element.parent or self._top
        variant = element.variants[holding] = self._create(parent, element.local_name, element.attrib, markers)
        return variant

    def _create(self, parent: Element, tag: str, attributes: Mapping[str, str], markers: frozenset[str]) -> Element:
        element = Element(None if parent is self._top else parent, tag, attributes, markers)
        if len(element.ancestors) >= MAX_HTML_DEPTH:
            raise too_deep()
        self.size += 1
        defaults, authored = (matcher.match(element) for matcher in self._matchers)
        authored.sort(key=lambda match: match[3].layer)
        table = next((above.attrib for above in reversed(element.ancestors) if above.local_name == "table"), {})
        hints = presentational_css(tag, attributes, table)
        if tag == "th" and parent.style.text_align == "start":
            hints = f"text-align:center;{hints}"
        blocks = (
            *(block for _, _, pseudo, block in defaults if pseudo is None),
            self.inline_block(hints),
            *(block for _, _, pseudo, block in authored if pseudo is None),
            self.inline_block(attributes.get("style", "")),
        )
        rem = element.ancestors[0].style.font_size if element.ancestors else MEDIUM
        style = self.style(parent.style, blocks, rem)
        pseudo_styles = {}
        for name in ("before", "after", "marker"):
            found = tuple(block for _, _, pseudo, block in defaults + authored if pseudo == name)
            if found or (name == "marker" and style.display == "list-item"):
                pseudo_styles[name] = self.style(style, found, rem)
        element.set_styles(style, pseudo_styles)
        return element

    def inline_block(self, css: str) -> Block:
        if (block := self._inline_blocks.get(css)) is None:
            self.size += len(css) // 500
            block = self._inline_blocks[css] = read_block(tinycss2.parse_blocks_contents(css), self._base)
        return block


def _read_sheets(assets: Assets, sources: tuple[SheetSource, ...], base: str) -> Sheet:
    sheet = Sheet(assets)
    for source in sources:
        if not applies_to_print(tinycss2.parse_component_value_list(source.media)):
            continue
        if source.linked:
            sheet.read_linked(source.text, base, 1)
        else:
            sheet.read(source.text, base)
    for problem in sheet.problems:
        if problem.refuses:
            raise refusal(str(problem), base)
    return sheet


def refusal(problem: str, base: str) -> DocumentError:
    """Line numbers in rendered HTML are not the template's, so for its own CSS the checker has to give the line."""
    file, _, rest = problem.partition(":")
    if file == base:
        message = rest.lstrip("0123456789: ")
        problem = f"{base or 'The inline template'}: {message} `nextstream check` gives the line."
    return DocumentError(ErrorCode.RENDER_EXCEPTION, problem)
