"""The styles of pages and of their margin boxes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from tinycss2 import serialize

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.style.cascade import Cascade
from airflow_provider_nextstream.render.style.computed import Edges, Style
from airflow_provider_nextstream.render.style.declarations import Block
from airflow_provider_nextstream.render.style.element import Element
from airflow_provider_nextstream.render.style.sheet import ONE_KIND_OF_PAGE
from airflow_provider_nextstream.render.style.values import resolve

_LARGEST_PDF_PAGE = 14_400
_SMALLEST_PAGE_AREA = 10


class PageStyle(NamedTuple):
    style: Style
    margins: Edges
    margin_boxes: dict[str, Style]
    # The page area, where the document's flow goes.
    left: float
    top: float
    width: float
    height: float


class PageStyles:
    def __init__(self, cascade: Cascade) -> None:
        self._cascade = cascade
        self._known: dict[tuple[Style, frozenset[str]], PageStyle] = {}
        self._rules_by_name: dict[str, list[object]] = {}  # in a form that can be compared
        for rule in cascade.page_rules:
            if rule.name:
                values = [(entry.name, serialize(entry.tokens)) for entry in rule.block.declarations]
                self._rules_by_name.setdefault(rule.name, []).append((rule.conditions, rule.margin_box, values))
        self._first_guess = cascade.computer.viewport
        with suppress(DocumentError):  # @page may need variables that only the root element sets
            first = self.of(cascade.initial, 1)
            self._first_guess = first.width, first.height

    def root(self, node: LexborNode) -> Element:
        """The root element. From then on, vw and vh refer to the area of its first page."""
        computer = self._cascade.computer
        computer.viewport = self._first_guess
        root = self._cascade.root(node)
        first = self.of(root.style, 1)
        computer.viewport = first.width, first.height
        return root

    def named(self, node: LexborNode, root: Element) -> Style:
        """The root's style, with the name of the pages that its content asks for."""
        if not self._rules_by_name:
            return root.style
        names = sorted(set(self._names_in(node, root))) or [""]
        if any(self._rules_by_name.get(name) != self._rules_by_name.get(names[0]) for name in names):
            raise DocumentError(
                ErrorCode.RENDER_EXCEPTION, f"{ONE_KIND_OF_PAGE} This one mixes them. Remove the `page` property."
            )
        return root.style.but(page=names[0])

    def _names_in(self, node: LexborNode, element: Element) -> Iterator[str]:
        for child, inner in zip(*self._cascade.children(node, element), strict=True):
            if inner is None:
                if (child.text_content or "").strip():
                    yield element.style.page
            elif inner.style.display != "none" and inner.local_name != "svg":
                yield from self._names_in(child, inner)

    def of(self, root: Style, number: int, *, blank: bool = False) -> PageStyle:
        """The style of the page with this number, counted from 1."""
        is_right = (number % 2 == 1) == (root.direction == "ltr")
        conditions = frozenset(["right" if is_right else "left", "first" * (number == 1), "blank" * blank])
        if (page := self._known.get((root, conditions))) is None:
            page = self._known[root, conditions] = self._compute(root, conditions)
        return page

    def _compute(self, root: Style, conditions: frozenset[str]) -> PageStyle:
        rules = [
            rule for rule in self._cascade.page_rules if rule.name in ("", root.page) and rule.conditions <= conditions
        ]
        rules.sort(key=lambda rule: (rule.name, len(rule.conditions & {"first", "blank"}), len(rule.conditions)))
        blocks: dict[str, list[Block]] = {}
        for rule in rules:
            blocks.setdefault(rule.margin_box, []).append(rule.block)
        style = self._cascade.style(root, tuple(blocks.pop("")), root.font_size)
        boxes = {}
        for name, found in blocks.items():
            defaults = self._cascade.inline_block(_margin_box_css(name))
            boxes[name] = self._cascade.style(style, (defaults, *found), root.font_size)

        paper_width, paper_height = style.size
        edges = style.edges_in(paper_width)._replace(
            margin_top=resolve(style.margin_top or 0.0, paper_height),
            margin_bottom=resolve(style.margin_bottom or 0.0, paper_height),
        )
        left, top = edges.margin_left + edges.left, edges.margin_top + edges.top
        width = paper_width - left - edges.margin_right - edges.right
        height = paper_height - top - edges.margin_bottom - edges.bottom
        if refusal := next(filter(None, (each.refusal for each in (style, *boxes.values()))), ""):
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, refusal)
        if min(width, height) < _SMALLEST_PAGE_AREA or max(style.size) > _LARGEST_PDF_PAGE or min(edges) < 0:
            raise DocumentError(
                ErrorCode.RENDER_EXCEPTION,
                "@page must leave room between its margins, have no negative margin, and be at most 200 inches long.",
            )
        shown = {name: box for name, box in boxes.items() if box.content is not None and box.display != "none"}
        return PageStyle(style, edges, shown, left, top, width, height)


def _margin_box_css(name: str) -> str:
    edge, place, *corner = name.split("-")
    if edge in ("left", "right"):
        return f"display:block;text-align:center;vertical-align:{place}"
    if corner:
        place = "left" if place == "right" else "right"
    return f"display:block;text-align:{place};vertical-align:middle"
