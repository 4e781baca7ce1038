"""The fonts that are installed with the package, and the family names that lead to them."""

from functools import cache
from importlib.resources import files

import pymupdf_fonts

from airflow_provider_nextstream.render.text.typeface import Typeface, read_typefaces

# Each family's regular, bold, italic and bold italic face; one face alone serves for all four.
Family = tuple[str, ...]

SANS: Family = ("notos", "notosbo", "notosit", "notosbi")
SERIF: Family = tuple(f"SourceSerifPro-{style}.ttf" for style in ("Regular", "Bold", "It", "BoldIt"))
MONO: Family = ("cascadia", "cascadiab", "cascadiai", "cascadiabi")
MANY_SCRIPTS: Family = ("figo", "figbo", "figit", "figbi")
SYMBOLS: tuple[Family, ...] = (("symbol2",), ("symbol1",), ("math",))

_NAMES: dict[Family, str] = {
    SANS: "noto sans, sans-serif, system-ui, ui-sans-serif, ui-rounded, -apple-system, blinkmacsystemfont, arial, "
    "helvetica, helvetica neue, verdana, tahoma, trebuchet ms, segoe ui, calibri, liberation sans, dejavu sans",
    SERIF: "source serif pro, serif, ui-serif, times, times new roman, georgia, cambria, garamond, palatino, "
    "palatino linotype, book antiqua, liberation serif, dejavu serif",
    MONO: "cascadia mono, monospace, ui-monospace, courier, courier new, consolas, menlo, monaco, lucida console, "
    "liberation mono, dejavu sans mono",
    MANY_SCRIPTS: "firago, fira sans",
    ("fimo", "fimbo", "fimo", "fimbo"): "fira mono",
    ("spacemo", "spacembo", "spacemit", "spacembi"): "space mono",
    ("ubuntu", "ubuntubo", "ubuntuit", "ubuntubi"): "ubuntu",
    ("ubuntm", "ubuntmbo", "ubuntmit", "ubuntmbi"): "ubuntu mono",
}
FAMILIES = {name: family for family, names in _NAMES.items() for name in names.split(", ")}


def bundled_typeface(family: Family, bold: bool, italic: bool) -> Typeface:
    return _load(family[(bold + 2 * italic) % len(family)])


@cache
def _load(name: str) -> Typeface:
    if name in SERIF:
        return read_typefaces(files("font_source_serif_pro").joinpath("files", name).read_bytes())[0]
    return read_typefaces(pymupdf_fonts.myfont(name))[0]
