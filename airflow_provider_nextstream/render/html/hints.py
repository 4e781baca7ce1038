"""The CSS that old presentational attributes stand for."""

import re
from collections.abc import Iterator, Mapping

from tinycss2.serializer import serialize_url

HINT_ATTRIBUTES = frozenset(
    {"align", "valign", "width", "height", "bgcolor", "border", "bordercolor", "cellpadding", "cellspacing"}
    | {"color", "face", "size", "text", "type", "start", "value", "hspace", "vspace", "clear", "dir", "rules"}
    | {"background"}
)
LIST_NUMBER = re.compile(r"-?\d{1,9}")

_DIMENSION = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(%?)")
_BARE_HEX = re.compile(r"[0-9a-f]{6}", re.IGNORECASE)
_HARMLESS = re.compile(r"[\w\s#,.%'\"+-]*")
_FONT_SIZES = ("x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large")
_LIST_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_SIZED = frozenset({"table", "td", "th", "tr", "col", "colgroup", "img", "hr"})


def presentational_css(tag: str, attributes: Mapping[str, str], table: Mapping[str, str]) -> str:
    """`table` holds the attributes of the nearest table, some of which style its cells."""
    declarations = [
        declaration
        for name, value in attributes.items()
        if name in HINT_ATTRIBUTES and _HARMLESS.fullmatch(value)
        for declaration in _declarations(tag, name, value.strip())
    ]
    if tag in ("body", "table", "tr", "td", "th") and attributes.get("background"):
        declarations.append(f"background-image:url({serialize_url(attributes['background'])})")
    if tag in ("td", "th"):
        if padding := _dimension(table.get("cellpadding", "")):
            declarations.append(f"padding:{padding}")
        color = _color(table.get("bordercolor", "")) or "gray"
        rules = table.get("rules", "").lower()
        if rules in ("rows", "cols"):
            declarations.append(f"border-{'block' if rules == 'rows' else 'inline'}:1px solid {color}")
        elif rules == "all" or (not rules and "border" in table and _dimension(table["border"]) != "0px"):
            declarations.append(f"border:1px solid {color}")
    return ";".join(declarations)


def _declarations(tag: str, name: str, value: str) -> Iterator[str]:
    length = _dimension(value)
    match name, tag:
        case "align", _:
            yield from _alignment(tag, value.lower())
        case "valign", _:
            yield f"vertical-align:{value}"
        case "width" | "height", _ if tag in _SIZED and length:
            yield f"{name}:{length}"
        case "bgcolor", _:
            yield f"background-color:{_color(value)}"
        case "border", "table" | "img":
            yield f"border-width:{length or '1px'};border-style:solid"
        case "bordercolor", "table":
            yield f"border-color:{_color(value)}"
        case "rules", "table":
            yield "border-collapse:collapse"
        case "cellspacing", "table" if length:
            yield f"border-spacing:{length}"
        case ("color", "font" | "hr") | ("text", "body"):
            yield f"color:{_color(value)}"
        case "face", "font":
            yield f"font-family:{value}"
        case "size", "font" if re.fullmatch(r"[+-]?\d", value):
            size = int(value) + (3 if value[0] in "+-" else 0)
            yield f"font-size:{_FONT_SIZES[min(max(size, 1), 7) - 1]}"
        case "size", "hr" if length:
            yield f"border-width:{length} 0 0"
        case "type", "ol" | "ul" | "li":
            yield f"list-style-type:{_LIST_TYPES.get(value, value)}"
        case "start", "ol" if LIST_NUMBER.fullmatch(value):
            yield f"counter-reset:list-item {int(value) - 1}"
        case "value", "li" if LIST_NUMBER.fullmatch(value):
            yield f"counter-set:list-item {value}"
        case "hspace" | "vspace", "img" if length:
            yield f"margin-{'inline' if name == 'hspace' else 'block'}:{length}"
        case "clear", "br":
            yield f"clear:{'both' if value.lower() == 'all' else value}"
        case "dir", _ if value.lower() in ("ltr", "rtl"):
            yield f"direction:{value};unicode-bidi:isolate"


def _alignment(tag: str, value: str) -> Iterator[str]:
    if tag in ("table", "img") and value in ("left", "right"):
        yield f"float:{value}"
    elif tag == "img":
        yield f"vertical-align:{value.removeprefix('abs').replace('center', 'middle')}"
    elif tag in ("table", "hr"):
        if value in ("center", "right"):
            yield f"margin-left:auto;margin-right:{'auto' if value == 'center' else 0}"
        elif value == "left":
            yield "margin-left:0"
    else:
        # Unlike text-align, the attribute moves blocks as well as lines.
        yield f"text-align:{'-webkit-' if value in ('center', 'right') else ''}{value}"


def _dimension(value: str) -> str:
    found = _DIMENSION.match(value)
    return found[1] + (found[2] or "px") if found else ""


def _color(value: str) -> str:
    if _BARE_HEX.fullmatch(value):
        return f"#{value}"
    return value if _HARMLESS.fullmatch(value) else ""
