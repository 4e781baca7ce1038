"""One word of one script to positioned glyphs, by HarfBuzz."""

import re
from itertools import groupby
from typing import NamedTuple

import uharfbuzz as hb

from airflow_provider_nextstream.render.text.memo import Memo
from airflow_provider_nextstream.render.text.typeface import Typeface

# FiraGO anchors the marks above the Thai yo ying inside the letter before it. Unanchored, they sit right.
_MISANCHORED_IN_FIRAGO = re.compile(r"\u0e0d[\u0e31\u0e33-\u0e37\u0e47-\u0e4e]+")


class PlacedGlyph(NamedTuple):
    """Measures are in thousandths of an em, and `rise` points up."""

    id: int
    advance: int
    shift: int
    rise: int


class Cluster(NamedTuple):
    """Characters and glyphs that only correspond as a whole, such as a ligature or a reordered syllable."""

    text: str
    glyphs: tuple[PlacedGlyph, ...]


class ShapedWord(NamedTuple):
    clusters: tuple[Cluster, ...]  # from left to right
    width: int


def shape(typeface: Typeface, text: str, rtl: bool) -> ShapedWord:
    return _SHAPED[typeface, text, rtl]


def _shape(word: tuple[Typeface, str, bool]) -> ShapedWord:
    typeface, text, rtl = word
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, text)))
    buffer.direction = "rtl" if rtl else "ltr"
    buffer.language = "und"  # left unset, it would come from the host's locale
    buffer.guess_segment_properties()
    buffer.cluster_level = hb.BufferClusterLevel.MONOTONE_GRAPHEMES
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    hb.shape(typeface.shaper, buffer, _features(typeface, text))

    scale = typeface.scale
    infos = buffer.glyph_infos
    starts = sorted({info.cluster for info in infos})
    ends = dict(zip(starts, [*starts[1:], len(text)], strict=False))
    clusters = []
    for start, members in groupby(zip(infos, buffer.glyph_positions or (), strict=True), lambda pair: pair[0].cluster):
        glyphs = tuple(
            PlacedGlyph(
                info.codepoint, round(at.x_advance * scale), round(at.x_offset * scale), round(at.y_offset * scale)
            )
            for info, at in members
        )
        clusters.append(Cluster(text[start : ends[start]], glyphs))
    return ShapedWord(tuple(clusters), sum(glyph.advance for cluster in clusters for glyph in cluster.glyphs))


def _features(typeface: Typeface, text: str) -> dict[str, list[tuple[int, int, bool]]]:
    spans = [(*found.span(), False) for found in _MISANCHORED_IN_FIRAGO.finditer(text)]
    return {"mark": spans} if spans and typeface.postscript_name.startswith("FiraGO") else {}


_SHAPED = Memo(_shape, 30_000, lambda word: len(word[1]))
