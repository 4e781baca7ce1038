"""Small fonts made for a test. Every glyph is a black block, so a page shows which face drew it."""

import io
from functools import cache
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables.TupleVariation import TupleVariation

from tests.support.programs import missing

_CJK = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")


@cache
def cjk_collection():
    return _CJK.read_bytes() if _CJK.exists() else missing("fonts-noto-cjk is not installed; .ci/run installs it")


def block_font(family="Block", characters="AB", *, advance=500, weight=400, kind="ttf", one_glyph=False):
    """`kind` is ttf, otf, woff, woff2, colour, symbol, or variable (twice as wide at weight 900)."""
    glyph_of = {ord(each): "block" if one_glyph else f"u{ord(each):05X}" for each in characters}
    names = [".notdef", "space", *dict.fromkeys(glyph_of.values())]
    builder = FontBuilder(1000, isTTF=kind != "otf")
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({32: "space", **glyph_of})
    if kind == "symbol":
        (table,) = builder.font["cmap"].tables = builder.font["cmap"].tables[-1:]
        table.platformID, table.platEncID = 3, 0
        table.cmap = {0xF000 + code: name for code, name in table.cmap.items()}
    pens = {name: T2CharStringPen(advance, None) if kind == "otf" else TTGlyphPen(None) for name in names}
    for name in names[2:]:
        pens[name].moveTo((0, 0))
        for corner in ((0, 700), (advance, 700), (advance, 0)):
            pens[name].lineTo(corner)
        pens[name].closePath()
    if kind == "otf":
        builder.setupCFF(family, {}, {name: pen.getCharString() for name, pen in pens.items()}, {})
    else:
        builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (advance, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": f"{family}-{weight}"})
    builder.setupOS2(usWeightClass=weight)
    builder.setupPost()
    if kind == "variable":
        builder.setupFvar([("wght", 400, 400, 900, "Weight")], [])
        still, moved = (0, 0), (advance, 0)
        wider = [still, still, moved, moved, still, moved, still, still]
        builder.setupGvar({name: [TupleVariation({"wght": (0, 1, 1)}, wider)] for name in names[2:]})
    if kind == "colour":
        builder.setupCOLR({name: [(name, 0)] for name in names[2:]})
        builder.setupCPAL([[(1, 0, 0, 1)]])
    builder.font.flavor = kind if kind.startswith("woff") else None
    return _saved(builder.font)


def collection(*fonts):
    bundle = TTCollection()
    bundle.fonts = [TTFont(io.BytesIO(font)) for font in fonts]
    return _saved(bundle)


def _saved(font):
    file = io.BytesIO()
    font.save(file)
    return file.getvalue()
