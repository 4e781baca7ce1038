"""One face of one font file, parsed once per worker."""

import hashlib
import io
import re
import struct
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import uharfbuzz as hb

from airflow_provider_nextstream.render.text.characters import NOT_PLAIN
from airflow_provider_nextstream.render.text.memo import Memo

# Glyph measures are whole thousandths of an em, as in a PDF font, so that layout and viewer add up the same numbers.
EM = 1000

_OUTLINE_TABLES = {"glyf", "CFF ", "CFF2"}
# All that a PDF viewer reads of a font, and what HarfBuzz needs to fix a variable font at one weight.
_EMBEDDED_TABLES = _OUTLINE_TABLES | {"head", "hhea", "hmtx", "loca", "maxp", "fvar", "avar", "gvar", "HVAR"}
_SUBSET_FLAGS = (
    hb.SubsetFlags.NO_HINTING
    | hb.SubsetFlags.NO_LAYOUT_CLOSURE
    | hb.SubsetFlags.DESUBROUTINIZE
    | hb.SubsetFlags.DOWNGRADE_CFF2
    | hb.SubsetFlags.CFF_IDENTITY_CHARSET
)
_CONTROLS = frozenset(map(chr, [*range(0x20), *range(0x7F, 0xA0)]))


class UnreadableFontError(Exception):
    """The bytes are not a font with outlines. The caller knows the file's name, and reports it."""


class Subset(NamedTuple):
    program: bytes  # a TrueType file, or a bare CFF table
    new_ids: dict[int, int]


class Typeface:
    """Glyphs, measures and names. A variable font is fixed at `weight`."""

    def __init__(self, identity: bytes, face: Any, weight: int | None) -> None:
        self._identity = identity
        self._face = face
        self._fixed_weight = weight
        self.shaper = hb.Font(face)
        if weight is not None:
            self.shaper.set_variations({"wght": weight})
        self.scale: float = EM / face.upem
        self.is_cff = "glyf" not in face.table_tags
        self.weight = round(self.shaper.get_style_value(hb.StyleTag.WEIGHT))
        self.italic = bool(self.shaper.get_style_value(hb.StyleTag.ITALIC))
        self.stretch: float = self.shaper.get_style_value(hb.StyleTag.WIDTH)
        self.glyph_widths: Memo[int, int] = Memo(self._glyph_width, 0x10000)
        self.character_widths: Memo[str, int] = Memo(self._character_width, 0x10000)

    @cached_property
    def characters(self) -> frozenset[str]:
        """All that it can print. Colour glyphs have no outline of their own, and would come out blank."""
        # Symbol and barcode fonts list theirs from U+F020, and answer to the first 256 code points too.
        code_points = [*self._face.unicodes, *filter(self.shaper.get_nominal_glyph, range(256))]
        if self._face.has_color_layers or self._face.has_color_paint or self._face.has_color_png:
            code_points = [each for each in code_points if not self._is_coloured(self.shaper.get_nominal_glyph(each))]
        return frozenset(map(chr, code_points)) - _CONTROLS

    @cached_property
    def plain_characters(self) -> frozenset[str]:
        """Those that are one glyph each, whatever stands beside them."""
        return self.characters.difference(NOT_PLAIN.findall("".join(self.characters)))

    @cached_property
    def family_names(self) -> frozenset[str]:
        kinds = (hb.OTNameIdPredefined.FONT_FAMILY, hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY)
        entries = [entry for entry in self._face.list_names() if entry.name_id in kinds]
        return frozenset((self._face.get_name(entry.name_id, entry.language) or "").casefold() for entry in entries)

    @cached_property
    def postscript_name(self) -> str:
        name = self._face.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or ""
        return re.sub(r"[^A-Za-z0-9-]", "", name)[:63] or "Font"

    @cached_property
    def weight_range(self) -> tuple[int, int]:
        for axis in self._face.axis_infos:
            if axis.tag == "wght":
                return round(axis.min_value), round(axis.max_value)
        return self.weight, self.weight

    @cached_property
    def bounding_box(self) -> tuple[int, ...]:
        corners = self._face.reference_table("head").data[36:44]
        return tuple(round(int.from_bytes(corners[at : at + 2], signed=True) * self.scale) for at in (0, 2, 4, 6))

    def metric(self, name: str) -> float:
        """An OpenType metric such as X_HEIGHT, in em."""
        return float(self.shaper.get_metric_position_with_fallback(hb.OTMetricsTag[name]) * self.scale / EM)

    def glyph_id(self, character: str) -> int:
        return self.shaper.get_nominal_glyph(ord(character)) or 0

    def at_weight(self, weight: int) -> "Typeface":
        lightest, boldest = self.weight_range
        if lightest == boldest:
            return self
        return _typeface(self._identity, self._face, min(max(weight, lightest), boldest))

    def subset(self, glyph_ids: set[int]) -> Subset:
        request = hb.SubsetInput()
        request.flags = _SUBSET_FLAGS
        request.glyph_set.update(glyph_ids)
        if self._face.has_var_data:
            request.pin_all_axes_to_default(self._face)
        if self._fixed_weight is not None:
            request.pin_axis_location(self._face, "wght", self._fixed_weight)
        try:
            plan = hb.SubsetPlan(self._outlines, request)
            face = plan.execute()
        except (RuntimeError, MemoryError):
            raise UnreadableFontError from None
        program = face.reference_table("CFF ") if self.is_cff else face.blob
        subset = Subset(program.data, dict(plan.old_to_new_glyph_mapping.items()))
        if not subset.program or not glyph_ids.issubset(subset.new_ids):
            raise UnreadableFontError
        return subset

    @cached_property
    def _outlines(self) -> Any:
        """The face without the rest of its tables. Each subset would go through the whole character map again."""
        tables = {tag: self._face.reference_table(tag).data for tag in _EMBEDDED_TABLES & set(self._face.table_tags)}
        face = hb.Face.create_for_tables(_find_table, tables)
        face.set_get_table_tags_func(_list_tables, tables)
        self._tables = tables  # HarfBuzz reads these bytes in place
        return face

    def _glyph_width(self, glyph_id: int) -> int:
        return round(float(self.shaper.get_glyph_h_advance(glyph_id)) * self.scale)

    def _character_width(self, character: str) -> int:
        return self.glyph_widths[self.glyph_id(character)]

    def _is_coloured(self, glyph_id: int) -> bool:
        face = self._face
        return bool(
            face.get_glyph_color_layers(glyph_id)
            or face.glyph_has_color_paint(glyph_id)
            or self.shaper.get_glyph_color_png(glyph_id)
        )


# While any cache holds a face it stays the one object, so a document embeds it once whatever the caches have dropped.
_LIVING: WeakValueDictionary[tuple[bytes, int | None], Typeface] = WeakValueDictionary()


@lru_cache(maxsize=128)
def read_typefaces(data: bytes) -> tuple[Typeface, ...]:
    """The faces in a TrueType, OpenType, collection, WOFF or WOFF2 file."""
    if data.startswith((b"wOFF", b"wOF2")):
        data = _unpack_web_font(data)
    blob = hb.Blob(data)
    faces = [hb.Face(blob, index) for index in range(hb.Face(blob).count)]
    if not faces or not all(_is_usable(face) and not _is_cut_short(data, face.index) for face in faces):
        raise UnreadableFontError
    digest = hashlib.sha256(data).digest()
    return tuple(_typeface(digest + face.index.to_bytes(4), face, None) for face in faces)


def _typeface(identity: bytes, face: Any, weight: int | None) -> Typeface:
    return _LIVING.get((identity, weight)) or _LIVING.setdefault((identity, weight), Typeface(identity, face, weight))


def _is_usable(face: Any) -> bool:
    try:
        tags = [*face.table_tags, *(axis.tag for axis in face.axis_infos)]
    except UnicodeDecodeError:
        return False
    return bool(face.glyph_count and _OUTLINE_TABLES.intersection(tags))


def _is_cut_short(data: bytes, index: int) -> bool:
    """HarfBuzz reads what there is of a truncated file, and would print the lost glyphs as blanks."""
    start = struct.unpack_from(">I", data, 12 + 4 * index)[0] if data.startswith(b"ttcf") else 0
    (count,) = struct.unpack_from(">H", data, start + 4)
    directory = data[start + 12 : start + 12 + 16 * count]
    return any(offset + length > len(data) for offset, length in struct.iter_unpack(">8xII", directory))


def _find_table(_face: Any, tag: str, tables: dict[str, bytes]) -> bytes | None:
    return tables.get(tag)


def _list_tables(_face: Any, tables: dict[str, bytes]) -> list[str]:
    return sorted(tables)


def _unpack_web_font(data: bytes) -> bytes:
    from fontTools.ttLib import TTFont

    unpacked = io.BytesIO()
    try:
        font = TTFont(io.BytesIO(data), recalcTimestamp=False, recalcBBoxes=False)
        font.flavor = None
        font.save(unpacked, reorderTables=None)
    except Exception:  # fontTools, zlib and brotli have no error type in common
        raise UnreadableFontError from None
    return unpacked.getvalue()
