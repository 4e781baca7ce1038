"""The folder of designs, fonts and logos from which every engine works."""

import atexit
import io
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pymupdf_fonts
from PIL import Image, ImageDraw

from airflow_provider_nextstream.starters import write_starters

FAMILIES = {"en": "Noto Sans", "ar": "FiraGO", "zh": "Noto Sans CJK SC"}
# Where Debian's fonts-noto-cjk puts them.
CHINESE_FONTS = [Path(f"/usr/share/fonts/opentype/noto/NotoSansCJK-{weight}.ttc") for weight in ("Regular", "Bold")]
_SIMPLIFIED_CHINESE_FACE = 2
_BUNDLED_FONTS = {"en": ("notos", "notosbo"), "ar": ("figo", "figbo")}


@cache
def folder(language: str = "en") -> Path:
    """Made once in each process. Its regular.ttf and bold.ttf cover the language."""
    path = Path(tempfile.mkdtemp(prefix="nextstream-bench-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("designs"), path, dirs_exist_ok=True)
    write_starters(path)
    _draw_logo(path / "logo.png")
    for name, font in zip(("regular.ttf", "bold.ttf"), _fonts(language), strict=True):
        (path / name).write_bytes(font)
    return path


def template_files(language: str = "en") -> dict[str, bytes]:
    """The folder as NextStream's templates. The invoice is table.html."""
    return {path.name: path.read_bytes() for path in folder(language).iterdir()}


def _fonts(language: str) -> list[bytes]:
    if language == "zh":
        return [_single_face(collection) for collection in CHINESE_FONTS]
    return [pymupdf_fonts.myfont(name) for name in _BUNDLED_FONTS[language]]


def _single_face(collection: Path) -> bytes:
    """Not every peer can pick a face from a collection."""
    from fontTools.ttLib import TTFont

    face = io.BytesIO()
    with TTFont(collection, fontNumber=_SIMPLIFIED_CHINESE_FACE, recalcBBoxes=False) as font:
        font.save(face)
    return face.getvalue()


def _draw_logo(path: Path) -> None:
    logo = Image.new("RGB", (400, 120), "white")
    draw = ImageDraw.Draw(logo)
    draw.rounded_rectangle((0, 0, 119, 119), radius=26, fill="#0f5c63")
    draw.ellipse((32, 32, 88, 88), fill="#f2b544")
    draw.text((136, 26), "Example", fill="#0f5c63", font_size=62)
    logo.save(path)
