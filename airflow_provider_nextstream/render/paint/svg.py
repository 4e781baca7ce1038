"""SVG, checked and tidied for fpdf2 to draw. It can read the template folder and data: URIs, and nothing else."""

import base64
import re
from typing import Any

from lxml import etree

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint.objects import POINTS_PER_PIXEL, Image
from airflow_provider_nextstream.render.paint.svg_forms import bars_form, drawn_form

_SVG = "http://www.w3.org/2000/svg"
_XLINK = "http://www.w3.org/1999/xlink"
_HREFS = ("href", f"{{{_XLINK}}}href")
_DEFAULT_SIZE = (300.0, 150.0)
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16}
_LENGTH = re.compile(r"\s*(\d*\.?\d+(?:e[-+]?\d+)?)([a-z]*)\s*")
_ABSOLUTE_LENGTH = re.compile(r"(?<![\w#.])(\d*\.?\d+)(px|pt|pc|mm|cm|in)\b")
_WITHOUT_LENGTHS = {"id", "class", "d", *_HREFS}
# Leaving one of these out would change what the picture shows. Filters are decoration, and are passed over.
_UNSUPPORTED = ("mask", "marker", "textPath", "foreignObject", "svg")
# An HTML parser writes names in lower case.
_MIXED_CASE = {
    name.lower(): name
    for name in [
        *("clipPath", "foreignObject", "linearGradient", "radialGradient", "textPath"),
        *("clipPathUnits", "gradientTransform", "gradientUnits", "patternContentUnits", "patternTransform"),
        *("patternUnits", "preserveAspectRatio", "spreadMethod", "viewBox"),
    ]
}


def read_svg_file(assets: Assets, data: bytes, base: str) -> Image:
    return _read(assets, _parse(data.lstrip()), base, is_inline=False)


def read_inline_svg(assets: Assets, markup: str, base: str) -> Image:
    markup = markup.replace("&nbsp;", "\u00a0")  # the one entity that an HTML serialiser writes and XML lacks
    (root,) = _parse(f'<inline xmlns="{_SVG}" xmlns:xlink="{_XLINK}">{markup}</inline>'.encode())
    for element in root.iter(f"{{{_SVG}}}*"):
        name = etree.QName(element).localname
        element.tag = f"{{{_SVG}}}{_MIXED_CASE.get(name, name)}"
        for attribute in [each for each in element.attrib if each in _MIXED_CASE]:
            element.set(_MIXED_CASE[attribute], element.attrib.pop(attribute))
    return _read(assets, root, base, is_inline=True)


def _parse(data: bytes) -> Any:
    # Illustrator declares entities of its own. One that names a file or a URL is an error.
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _refusal(f"It is not well-formed XML (line {error.lineno}).") from None


def _read(assets: Assets, root: Any, base: str, *, is_inline: bool) -> Image:
    if root.tag != f"{{{_SVG}}}svg":
        raise _refusal(f'It is not SVG: it must begin with <svg xmlns="{_SVG}">.')
    view_box = _view_box(root)
    width, height = _natural_size(root, view_box)
    view_box = view_box or (0, 0, width, height)
    objects = bars_form(root, view_box)
    if objects is None:
        _refuse_unsupported(root)
        _inline_images(assets, root, base)
        _use_user_units(root, view_box)
        objects = drawn_form(assets, etree.tostring(root, with_tail=False), *view_box[2:], is_inline=is_inline)
    keeps_shape = root.get("preserveAspectRatio") != "none"
    to_unit_square = (1 / view_box[2], 0, 0, -1 / view_box[3], 0, 1)
    shape = view_box[2] / view_box[3] if keeps_shape else None
    return Image(width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL, objects, to_unit_square, shape)


def _view_box(root: Any) -> tuple[float, float, float, float] | None:
    if root.get("viewBox") is None:
        return None
    try:
        x, y, width, height = map(float, root.get("viewBox").replace(",", " ").split())
    except ValueError:
        raise _refusal("It has a viewBox that is not four numbers.") from None
    if not (width > 0 and height > 0):
        raise _refusal("It has an empty viewBox.")
    return x, y, width, height


def _natural_size(root: Any, view_box: tuple[float, float, float, float] | None) -> tuple[float, float]:
    width, height = _pixels(root.get("width", "")), _pixels(root.get("height", ""))
    if view_box is None:
        return width or _DEFAULT_SIZE[0], height or _DEFAULT_SIZE[1]
    shape = view_box[2] / view_box[3]
    width = width or (height * shape if height else view_box[2])
    return width, height or width / shape


def _pixels(length: str) -> float:
    """0 for one that depends on the surroundings."""
    match = _LENGTH.fullmatch(length.lower())
    return float(match[1]) * _PIXELS.get(match[2], 0) if match else 0


def _refuse_unsupported(root: Any) -> None:
    for element in root.iterdescendants(*(f"{{{_SVG}}}{name}" for name in _UNSUPPORTED)):
        if element.getparent().tag != f"{{{_SVG}}}switch":
            name = etree.QName(element).localname
            raise _refusal(f"It holds a <{name}>, which cannot be drawn. Flatten it in an editor, or use a PNG.")
    for element in root.iter(f"{{{_SVG}}}use"):
        if not all(element.get(name, "#").startswith("#") for name in _HREFS):
            raise _refusal("It has a <use> that points into another file. Copy that part into this one.")


def _inline_images(assets: Assets, root: Any, base: str) -> None:
    from airflow_provider_nextstream.render.paint.raster import normalised

    for element in root.iter("{*}image"):
        urls = [element.attrib.pop(name) for name in _HREFS if name in element.attrib]
        try:
            data = normalised(assets.read(assets.resolve(urls[0] if urls else "", base)))
        except DocumentError as error:
            raise DocumentError(error.code, f"The fault is in one of its <image> elements. {error.message}") from None
        element.set(_HREFS[1], f"data:image/*;base64,{base64.b64encode(data).decode()}")


def _use_user_units(root: Any, view_box: tuple[float, float, float, float]) -> None:
    """In SVG a user unit is a pixel; fpdf2 takes it for a point. So every length is restated in such "points"."""

    def restate(text: str) -> str:
        return _ABSOLUTE_LENGTH.sub(lambda length: f"{float(length[1]) * _PIXELS[length[2]]:.4f}pt", text)

    for element in root.iter(f"{{{_SVG}}}*"):
        for name, value in element.items():
            if name not in _WITHOUT_LENGTHS:
                element.set(name, restate(value))
    for style in root.iter(f"{{{_SVG}}}style"):
        style.text = restate(style.text or "")
    root.set("font-size", root.get("font-size", "16"))
    # fpdf2 takes a stated width for the sign that there is a stroke, so both defaults are spelt out.
    root.set("stroke", root.get("stroke", "none"))
    root.set("stroke-width", root.get("stroke-width", "1"))
    root.set("viewBox", " ".join(map(str, view_box)))
    for name in ("width", "height"):
        root.attrib.pop(name, None)


def _refusal(message: str) -> DocumentError:
    return DocumentError(ErrorCode.RENDER_EXCEPTION, message)
