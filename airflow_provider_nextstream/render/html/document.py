"""An HTML document, parsed as a browser would parse it."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_HTML_DEPTH
from airflow_provider_nextstream.render.html.hints import LIST_NUMBER

UNPRINTABLE_TAGS = frozenset({"iframe", "object", "embed", "video", "audio", "canvas", "math"})

# The parser's time is quadratic in the depth of these, so a long document is scanned for them first.
_NESTING_TAG = re.compile(r"<(/?)(?:div|section|article|blockquote|center|[uod]l)\b", re.IGNORECASE)
_SCAN_FROM_LENGTH = 50_000
_HOPELESS_DEPTH = 5_000


class SheetSource(NamedTuple):
    """A <style> element's text, or the URL in a <link>."""

    text: str
    linked: bool
    media: str


class Document:
    def __init__(self, html: str) -> None:
        if len(html) > _SCAN_FROM_LENGTH:
            _refuse_hopeless_nesting(html)
        tree = LexborHTMLParser(_encoded(html))
        assert tree.root is not None  # the parser always makes <html>
        self.root: LexborNode = tree.root
        self.language = self.root.attributes.get("lang") or None
        self.title: str | None = None
        self.has_inner_links = 'href="#' in html or "href='#" in html
        sheets = []
        for node in tree.css("style, link, title, ol[reversed]"):
            attributes = node.attributes
            media = attributes.get("media") or ""
            if node.tag == "ol":
                _number_downwards(node)
            elif node.tag == "link":
                if (attributes.get("rel") or "").lower().split() == ["stylesheet"]:
                    sheets.append(SheetSource(attributes.get("href") or "", True, media))
            elif _is_in_svg(node):
                continue
            elif node.tag == "style":
                sheets.append(SheetSource(node.text(), False, media))
            elif self.title is None:
                self.title = " ".join(node.text().split()) or None
        self.sheets = tuple(sheets)


def _number_downwards(ordered_list: LexborNode) -> None:
    items = [child for child in ordered_list.iter() if child.tag == "li"]
    number = _integer(ordered_list, "start", len(items))
    for item in items:
        number = _integer(item, "value", number)
        item.attrs["value"] = str(number)
        number -= 1


def _integer(node: LexborNode, attribute: str, default: int) -> int:
    text = node.attributes.get(attribute) or ""
    return int(text) if LIST_NUMBER.fullmatch(text) else default


def control_text(node: LexborNode) -> str:
    """What an <input> or a <select> shows."""
    if node.tag == "select":
        option = node.css_first("option[selected]") or node.css_first("option")
        return option.text() if option else "\u00a0"
    kind, value = (node.attributes.get("type") or "").lower(), node.attributes.get("value") or "\u00a0"
    if kind in ("checkbox", "radio"):
        return "×" if "checked" in node.attributes else "\u00a0\u00a0"
    return "•" * len(value) if kind == "password" else value


def too_deep() -> DocumentError:
    return DocumentError(
        ErrorCode.LIMIT_EXCEEDED,
        f"The HTML nests more than {MAX_HTML_DEPTH} elements deep. Look for a tag that a loop leaves open.",
    )


def _encoded(html: str) -> bytes:
    """The parser would silently drop what is refused here."""
    try:
        if "\x00" not in html:
            return html.encode()
        code_point = 0
    except UnicodeEncodeError as error:
        code_point = ord(html[error.start])
    raise DocumentError(ErrorCode.RENDER_EXCEPTION, f"The text holds U+{code_point:04X}, which cannot be printed.")


def _refuse_hopeless_nesting(html: str) -> None:
    depth = 0
    for closing in _NESTING_TAG.findall(html):
        depth = max(depth - 1, 0) if closing else depth + 1
        if depth > _HOPELESS_DEPTH:
            raise too_deep()


def _is_in_svg(node: LexborNode) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag != "svg":
        ancestor = ancestor.parent
    return ancestor is not None
