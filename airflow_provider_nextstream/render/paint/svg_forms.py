"""A tidied SVG as a form object: a drawing that any page can place."""

import re
from functools import lru_cache
from typing import Any

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint.objects import QUICK, Bundle, Prepared, compressed, precise
from airflow_provider_nextstream.render.paint.svg_text import SvgTexts
from airflow_provider_nextstream.render.text import FontBook
from airflow_provider_nextstream.render.text.memo import Memo

_BAR = re.compile(r"M(\d+) (\d+)H(\d+)v(\d+)H\1", re.ASCII)
_BARS_ROOT_ATTRIBUTES = {"width", "height", "viewBox", "preserveAspectRatio"}


def bars_form(root: Any, view_box: tuple[float, float, float, float]) -> Bundle | None:
    """What the qr and barcode filters write: hundreds of bars, new in each document, and too slow through fpdf2.

    None for any other picture.
    """
    left, top, width, height = view_box
    if left or top or len(root) != 2 or not _BARS_ROOT_ATTRIBUTES.issuperset(root.attrib):
        return None
    ground, path = root
    if not ground.tag.endswith("}rect") or not path.tag.endswith("}path") or set(path.attrib) != {"d", "fill"}:
        return None
    if dict(ground.attrib) != {"width": f"{width:g}", "height": f"{height:g}", "fill": "#fff"}:
        return None
    *bars, rest = path.get("d").split("z")
    if path.get("fill") != "#000" or rest:
        return None
    try:
        rectangles = "".join(map(_RECTANGLES.__getitem__, bars))
    except ValueError:
        return None
    content = f"1 0 0 -1 0 {precise(height)} cm 1 1 1 rg 0 0 {precise(width, height)} re f 0 0 0 rg\n{rectangles}f"
    return (compressed(_form_entries(width, height, ""), content.encode(), QUICK),)


def _rectangle(bar: str) -> str:
    if not (found := _BAR.fullmatch(bar)):
        raise ValueError("This part of the path is no bar.")
    left, top, right, depth = map(int, found.groups())
    return f"{left} {top} {right - left} {depth} re\n"


_RECTANGLES = Memo(_rectangle, 500_000, len)


def drawn_form(assets: Assets, markup: bytes, width: float, height: float, *, is_inline: bool) -> Bundle:
    from airflow_provider_nextstream.render.paint.fpdf_bridge import draw_svg

    texts = SvgTexts(_font_book(assets))
    try:
        drawing = draw_svg(markup, width, height, texts.measure, texts.mark)
    except DocumentError as error:
        raise DocumentError(error.code, f"It has text that cannot be printed. {error.message}") from None
    except Exception as error:  # fpdf2's SVG reader has no error type of its own, and its messages quote the picture
        message = f"It has something that cannot be drawn ({type(error).__name__}). Save it as plain SVG, or use a PNG."
        raise DocumentError(ErrorCode.RENDER_EXCEPTION, message) from None

    for ends in texts.ends(drawing.content):
        inside = [0 <= x <= width and 0 <= y <= height for x, y in ends]
        # Beside the canvas of a file, its designer may have left notes.
        if not all(inside) and (is_inline or any(inside)):
            message = "It has text that runs past its edge, and would be cut off. Widen its viewBox, or move the text."
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, message)

    objects = list(drawing.objects)
    fonts = ""
    for font_number, font in enumerate(texts.lettering.embed(), 1):
        first = len(objects) + 1
        fonts += f"/F{font_number} {{{first}}} 0 R"
        places = [f"{{{first + index}}}" for index in range(len(font))]
        objects += [Prepared(entries.format(*places), stream) for entries, stream in font]
    resources = drawing.resources + (f"/Font<<{fonts}>>" if fonts else "")
    form = compressed(_form_entries(width, height, resources), texts.fill_in(drawing.content).encode("latin-1"))
    return (form, *objects)


_font_book = lru_cache(maxsize=4)(FontBook)


def _form_entries(width: float, height: float, resources: str) -> str:
    return f"/Type/XObject/Subtype/Form/BBox[0 0 {precise(width, height)}]/Resources<<{resources}>>"
