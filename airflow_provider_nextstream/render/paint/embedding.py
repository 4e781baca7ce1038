"""The glyphs that a document uses, as an embedded PDF font whose text can be copied out."""

import hashlib
import string
from functools import lru_cache
from typing import NamedTuple

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.paint.objects import QUICK, Bundle, Prepared, compressed
from airflow_provider_nextstream.render.text.typeface import EM, Typeface, UnreadableFontError

_ESCAPES = {ord("("): r"\(", ord(")"): r"\)", ord("\\"): r"\\", ord("\r"): r"\r"}
_CMAP_BLOCK = 100  # the most entries that a block may hold
_CMAP = (
    "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def\n"
    "/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n"
    "1 begincodespacerange\n<0000><ffff>\nendcodespacerange\n"
    "{}endcmap CMapName currentdict/CMap defineresource pop end end"
)
# Showing text stops and starts again around these, so they can stand in the middle of a string.
END_ACTUAL_TEXT = ")]TJ EMC[("


class Glyph(NamedTuple):
    """A glyph and the text that it stands for. A glyph under an /ActualText is `spoken_for`: its text is a hint."""

    spoken_for: bool
    id: int
    text: str


class EmbeddedFont(NamedTuple):
    objects: Bundle
    # What to write in a PDF string: by code point for plain characters, and for each shaped glyph.
    character_codes: dict[int, str]
    glyph_codes: dict[Glyph, str]


def begin_actual_text(text: str) -> str:
    return f")]TJ/Span<</ActualText<feff{_utf16(text)}>>>BDC[("


@lru_cache(maxsize=128)
def embed(typeface: Typeface, characters: frozenset[str], shaped: frozenset[Glyph]) -> EmbeddedFont:
    plain = [Glyph(False, typeface.glyph_id(character), character) for character in characters]
    glyphs = sorted(plain) + sorted(shaped)  # in order of their claim to a glyph's meaning
    try:
        program, new_ids = typeface.subset({glyph.id for glyph in glyphs})
    except UnreadableFontError:
        message = f"The font {typeface.postscript_name} is damaged and cannot be embedded. Replace its file."
        raise DocumentError(ErrorCode.RENDER_EXCEPTION, message) from None

    meanings: dict[int, str] = {}
    codes: dict[Glyph, str] = {}
    for glyph in glyphs:
        new_id = new_ids[glyph.id]
        code = _code(new_id)
        # A font gives each glyph one meaning. Where it has a second, the page says so on the spot.
        if meanings.setdefault(new_id, glyph.text) != glyph.text and not glyph.spoken_for:
            code = begin_actual_text(glyph.text) + code + END_ACTUAL_TEXT
        codes[glyph] = code

    widths = [typeface.glyph_widths[old_id] for old_id in sorted(new_ids)]
    objects = (*_font_objects(typeface, program, widths), compressed("", _to_unicode(meanings), QUICK))
    return EmbeddedFont(objects, {ord(glyph.text): codes[glyph] for glyph in plain}, codes)


def _font_objects(typeface: Typeface, program: bytes, widths: list[int]) -> Bundle:
    tag = "".join(string.ascii_uppercase[byte % 26] for byte in hashlib.sha256(program).digest()[:6])
    name = f"/{tag}+{typeface.postscript_name}"
    if typeface.is_cff:
        kind, file_key, file_entries = "/CIDFontType0", "/FontFile3", "/Subtype/CIDFontType0C"
    else:
        kind, file_key, file_entries = "/CIDFontType2/CIDToGIDMap/Identity", "/FontFile2", f"/Length1 {len(program)}"
    return (
        Prepared(
            f"/Type/Font/Subtype/Type0/BaseFont{name}/Encoding/Identity-H"
            "/DescendantFonts[{1} 0 R]/ToUnicode {4} 0 R"
        ),
        Prepared(
            f"/Type/Font/Subtype{kind}/BaseFont{name}/FontDescriptor {{2}} 0 R"
            f"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/W[0[{' '.join(map(str, widths))}]]"
        ),
        Prepared(f"/Type/FontDescriptor/FontName{name}{_measures(typeface)}{file_key} {{3}} 0 R"),
        compressed(file_entries, program, QUICK),
    )


@lru_cache(maxsize=128)
def _measures(typeface: Typeface) -> str:
    ascent, descent, cap_height = (
        round(typeface.metric(name) * EM) for name in ("HORIZONTAL_ASCENDER", "HORIZONTAL_DESCENDER", "CAP_HEIGHT")
    )
    return (
        f"/Flags {68 if typeface.italic else 4}/ItalicAngle {-12 if typeface.italic else 0}"
        f"/FontBBox[{' '.join(map(str, typeface.bounding_box))}]/Ascent {ascent}/Descent {-abs(descent)}"
        f"/CapHeight {cap_height}/StemV {typeface.weight // 5}"
    )


def _to_unicode(meanings: dict[int, str]) -> bytes:
    entries = [f"<{code:04x}><{_utf16(text)}>\n" for code, text in meanings.items()]
    blocks = [entries[start : start + _CMAP_BLOCK] for start in range(0, len(entries), _CMAP_BLOCK)]
    return _CMAP.format("".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)).encode()


@lru_cache(maxsize=4096)
def _code(glyph_id: int) -> str:
    return glyph_id.to_bytes(2).decode("latin-1").translate(_ESCAPES)


def _utf16(text: str) -> str:
    return text.encode("utf-16-be").hex()
