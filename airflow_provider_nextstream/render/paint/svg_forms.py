"""A tidied SVG as a form object: a drawing that any page can place."""

import re
from functools import lru_cache
from typing import Any

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint.lettering import FaceUse, Lettering, without_empty_strings
from airflow_provider_nextstream.render.paint.objects import QUICK, Bundle, Prepared, compressed, precise
from airflow_provider_nextstream.render.text import Font, FontBook
from airflow_provider_nextstream.render.text.memo import Memo

_BAR = re.compile(r"M(\d+) (\d+)H(\d+)v(\d+)H\1", re.ASCII)
_BARS_ROOT_ATTRIBUTES = {"width", "height", "viewBox", "preserveAspectRatio"}
_TEXT_MARK = re.compile(r"<text (\d+)>")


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


def drawn_form(assets: Assets, markup: bytes, width: float, height: float) -> Bundle:
    from airflow_provider_nextstream.render.paint.fpdf_bridge import draw_svg

    texts = _Texts(_font_book(assets))
    try:
        drawing = draw_svg(markup, width, height, texts.measure, texts.mark)
    except DocumentError as error:
        raise DocumentError(error.code, f"It has text that cannot be printed. {error.message}") from None
    except Exception as error:  # fpdf2's SVG reader has no error type of its own, and its messages quote the picture
        message = f"It has something that cannot be drawn ({type(error).__name__}). Save it as plain SVG, or use a PNG."
        raise DocumentError(ErrorCode.RENDER_EXCEPTION, message) from None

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


class _Texts:
    """Sets an SVG's text in our fonts. fpdf2 is given a mark for each piece, to be replaced once they are embedded."""

    def __init__(self, fonts: FontBook) -> None:
        self.lettering = Lettering()
        self._fonts = fonts
        self._pieces: list[tuple[float, list[tuple[FaceUse, str]]]] = []

    def measure(self, families: str, emphasis: str, text: str) -> float:
        return self._select(families, emphasis).width(text)

    def mark(self, families: str, emphasis: str, text: str, size: float) -> str:
        runs = self._select(families, emphasis).runs(text)
        faces = [self.lettering[run.choice.typeface] for run in runs]
        self._pieces.append((size, [(face, face.spell(run, 0, size)) for face, run in zip(faces, runs, strict=True)]))
        return f"<text {len(self._pieces) - 1}>"

    def fill_in(self, content: str) -> str:
        if len(_TEXT_MARK.findall(content)) != len(self._pieces):
            message = "It has text in a pattern or a translucent group, which cannot be drawn. Convert it to outlines."
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, message)
        return without_empty_strings(_TEXT_MARK.sub(self._operators, content))

    def _operators(self, mark: re.Match[str]) -> str:
        size, runs = self._pieces[int(mark[1])]
        return " ".join(f"{face.selection} {precise(size)} Tf[({text.translate(face.codes)})]TJ" for face, text in runs)

    def _select(self, families: str, emphasis: str) -> Font:
        return self._fonts.select(tuple(families.split(",")), 700 if "B" in emphasis else 400, "I" in emphasis)


_font_book = lru_cache(maxsize=4)(FontBook)


def _form_entries(width: float, height: float, resources: str) -> str:
    return f"/Type/XObject/Subtype/Form/BBox[0 0 {precise(width, height)}]/Resources<<{resources}>>"
