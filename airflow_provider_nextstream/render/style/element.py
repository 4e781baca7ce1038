"""An element as the cascade sees it."""

from collections.abc import Mapping

from airflow_provider_nextstream.render.html.document import UNPRINTABLE_TAGS
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.selectors import Fact

_TAGS_WITH_BEHAVIOUR = UNPRINTABLE_TAGS | {"img", "svg", "br", "wbr", "input", "select"}
_ATTRIBUTES_WITH_BEHAVIOUR = frozenset({"href", "id", "name", "data-carry"})
_MAX_COLSPAN = 1000  # as in the HTML standard
_TEXT_DISPLAYS = ("inline", "block", "inline-block", "list-item", "table-cell")
INLINE_DISPLAYS = frozenset({"inline", "inline-block", "inline-flex", "inline-grid", "inline-table"})


class Element:
    """Stands for every element with this tag, these attributes and this parent, in any document.

    It has the attributes of cssselect2's ElementWrapper that the rewritten selectors use.
    """

    in_html_document = True
    namespace_url = ""

    def __init__(self, parent: "Element | None", tag: str, attributes: Mapping[str, str], markers: frozenset[str]):
        self.parent = parent
        self.ancestors: tuple[Element, ...] = (*parent.ancestors, parent) if parent else ()
        self.local_name = tag
        self.attrib = attributes
        self.get = attributes.get
        self.etree_element = self
        self.id = attributes.get("id")
        self.classes = markers.union(attributes.get("class", "").split())
        self.lang: str = attributes.get("lang", parent.lang if parent else "").lower()

        self.facts: tuple[Fact, ...] = ()
        self.variants: dict[tuple[Fact, ...], Element] = {}
        self.known_children: dict[object, Element] = {}
        self.known_siblings: dict[tuple[Element | None, ...], list[Element | None]] = {}
        self.idle_attributes: tuple[str, ...] = ()  # seen on its children, with values that bear on no style
        self.places_children = False
        self.asks_if_empty = False

        self.style: Style
        self.pseudo: dict[str, Style] = {}
        self.refusal = ""
        self.forces_break = self.may_collide = self.keeps_white_space = False
        self.counts = self.scopes_counters = False  # it changes counters; it or a descendant does
        self.ordinary = True  # nothing but its style and children to attend to
        self.ordinary_block = False
        self.has_only_cells = False  # a <tr>, until it is seen to have a child that is no ordinary cell
        self.has_balance = "data-balance" in attributes
        self.takes_plain_text = False  # an only child that is text can become the box's `text`

    def set_styles(self, style: Style, pseudo: dict[str, Style]) -> None:
        is_whole = self.local_name in ("img", "svg") or self.parent is None
        if (is_whole and style.display.startswith(("table-", "contents"))) or (
            self.parent is None and style.display in INLINE_DISPLAYS
        ):
            style = style.but(display="block")
        if style.display in ("table-cell", "table-column", "table-column-group"):
            colspan = min(_span(self.get("colspan") or self.get("span")) or 1, _MAX_COLSPAN)
            style = style.but(colspan=colspan, rowspan=_span(self.get("rowspan")))
        self.style = style
        self.pseudo = {
            name: found
            for name, found in pseudo.items()
            if (style.display == "list-item" if name == "marker" else found.content is not None)
        }
        styles = [style, *self.pseudo.values()]
        self.refusal = next((each.refusal for each in styles if each.refusal), "")
        self.forces_break = any({each.break_before, each.break_after} - {"auto", "avoid"} for each in styles)
        self.may_collide = any(map(_may_collide, styles))
        self.counts = _counts(style)
        self.keeps_white_space = style.white_space.startswith("pre") and style.display in _TEXT_DISPLAYS
        if any(map(_counts, styles)):
            for element in (*self.ancestors, self):
                element.scopes_counters = True
        self.ordinary = not (
            self.pseudo
            or self.local_name in _TAGS_WITH_BEHAVIOUR
            or not _ATTRIBUTES_WITH_BEHAVIOUR.isdisjoint(self.attrib)
            or (self.has_balance and style.display != "table-row")
            or self.counts
            or self.forces_break
            or self.refusal
            or self.may_collide
            or style.string_set
            or style.position != "static"
        )
        is_block = style.in_flow and style.display not in (*INLINE_DISPLAYS, "none", "contents")
        self.ordinary_block = self.ordinary and is_block
        self.has_only_cells = self.local_name == "tr" and style.display == "table-row"
        if self.parent and not (self.ordinary and style.display == "table-cell"):
            self.parent.has_only_cells = False
        self.takes_plain_text = self.ordinary and style.plain_text and style.display in ("block", "table-cell")


def _counts(style: Style) -> bool:
    return bool(style.counter_reset or style.counter_increment or style.counter_set or style.display == "list-item")


def _may_collide(style: Style) -> bool:
    """Whether a box with this style can put text where the flow would not."""
    edges = style.edges_in(500.0)
    indent = style.text_indent
    hangs_out = indent != 0 and (not isinstance(indent, float) or indent < -edges.left)
    squeezed = style.leading < 0.75 * style.font_size and style.display != "inline"
    moved = style.position in ("absolute", "fixed") or (
        style.position == "relative" and any((style.top, style.right, style.bottom, style.left))
    )
    return min(edges[:4]) < 0 or hangs_out or squeezed or moved or bool(style.transform)


def _span(value: str | None) -> int:
    digits = (value or "").strip()
    return int(digits[:6]) if digits.isascii() and digits.isdigit() else 1
