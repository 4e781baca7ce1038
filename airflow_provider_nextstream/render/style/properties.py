"""The longhand properties, each with the parser that computes its value."""

from collections.abc import Callable
from typing import TypeAlias

from airflow_provider_nextstream.render.style import compound, generated
from airflow_provider_nextstream.render.style.computed import CORNERS, SIDES
from airflow_provider_nextstream.render.style.values import (
    MEDIUM,
    PX,
    BadValueError,
    Color,
    Context,
    Length,
    Relative,
    Tokens,
    absolute_length,
    color,
    function_name,
    keyword,
    length,
    number,
    only,
    resolve,
    significant,
    split_at,
)

Parser: TypeAlias = Callable[[Tokens, Context], object]

_FONT_SIZES = {"xx-small": 3 / 5, "x-small": 3 / 4, "small": 8 / 9, "medium": 1.0, "large": 6 / 5}
_FONT_SIZES |= {"x-large": 3 / 2, "xx-large": 2.0, "xxx-large": 3.0}
_CONTENT_SIZED = ("fit-content", "max-content")


def _one_of(words: str, **aliases: object) -> Parser:
    """In an alias, an underscore stands for a hyphen."""
    values = {word: word for word in words.split()} | {name.replace("_", "-"): to for name, to in aliases.items()}

    def parse(tokens: Tokens, _context: Context) -> object:
        if (word := keyword(only(tokens))) not in values:
            raise BadValueError
        return values[word]

    return parse


def _either(*parsers: Parser) -> Parser:
    def parse(tokens: Tokens, context: Context) -> object:
        for parser in parsers[:-1]:
            try:
                return parser(tokens, context)
            except BadValueError:
                continue
        return parsers[-1](tokens, context)

    return parse


def _length(tokens: Tokens, context: Context) -> Length:
    return length(only(tokens), context)


def _size(tokens: Tokens, context: Context) -> Length:
    value = _length(tokens, context)
    if resolve(value, 1e6) < 0:
        raise BadValueError
    return value


def _points(tokens: Tokens, context: Context) -> float:
    return absolute_length(only(tokens), context)


def _thickness(tokens: Tokens, context: Context) -> float:
    return max(_points(tokens, context), 0.0)


def _factor(tokens: Tokens, _context: Context) -> float:
    if (value := number(only(tokens))) < 0:
        raise BadValueError
    return value


def _integer(tokens: Tokens, _context: Context) -> int:
    return int(number(only(tokens)))


def _color(tokens: Tokens, context: Context) -> Color:
    return color(only(tokens), context)


def _opacity(tokens: Tokens, _context: Context) -> float:
    token = only(tokens)
    return min(max(float(token.value) / 100 if token.type == "percentage" else number(token), 0.0), 1.0)


def font_family(tokens: Tokens, _context: Context) -> tuple[str, ...]:
    families = split_at(tokens, ",")
    if not all(families) or any(token.type not in ("ident", "string") for family in families for token in family):
        raise BadValueError
    return tuple(" ".join(token.value for token in family) for family in families)


def _font_size(tokens: Tokens, context: Context) -> float:
    word = keyword(only(tokens))
    if word in _FONT_SIZES:
        return _FONT_SIZES[word] * MEDIUM
    if word in ("smaller", "larger"):
        return context.em * (1.2 if word == "larger" else 1 / 1.2)
    return max(resolve(_size(tokens, context), context.em), 0.0)


def font_weight(tokens: Tokens, context: Context) -> int:
    bolder = 400 if context.weight < 350 else 700 if context.weight < 550 else 900
    lighter = 100 if context.weight < 550 else 400 if context.weight < 750 else 700
    named = {"normal": 400, "bold": 700, "bolder": bolder, "lighter": lighter}
    weight = named.get(keyword(only(tokens))) or _integer(tokens, context)
    if not 1 <= weight <= 1000:
        raise BadValueError
    return weight


def _line_height(tokens: Tokens, context: Context) -> Length:
    # A bare number is inherited as a factor, a percentage as the length it comes to.
    try:
        return Relative(_factor(tokens, context))
    except BadValueError:
        return resolve(_size(tokens, context), context.em)


def _decoration_line(tokens: Tokens, _context: Context) -> frozenset[str]:
    words = frozenset(map(keyword, tokens)) - {"none"}
    if not words <= {"underline", "overline", "line-through"}:
        raise BadValueError
    return words


def _running_name(tokens: Tokens, _context: Context) -> str:
    token = only(tokens)
    return keyword(only(significant(token.arguments))) if function_name(token) == "running" else ""


def _running(tokens: Tokens, context: Context) -> str:
    if not _running_name(tokens, context):
        raise BadValueError
    return "running"


def _page_name(tokens: Tokens, _context: Context) -> str:
    if not (name := keyword(only(tokens))):
        raise BadValueError
    return "" if name == "auto" else name


def _fits_content(tokens: Tokens, _context: Context) -> bool:
    return keyword(only(tokens)) in _CONTENT_SIZED


def _border_spacing(tokens: Tokens, context: Context) -> tuple[float, float]:
    if len(tokens) > 2:
        raise BadValueError
    return _thickness(tokens[:1], context), _thickness(tokens[-1:], context)


_AUTO = _one_of("", auto=None)
_NO_SPACING = _one_of("", normal=0.0)
_ALIGNMENTS = {"flex_start": "start", "flex_end": "end", "self_start": "start", "self_end": "end"}
_ALIGN = _one_of("auto stretch start end center baseline", normal="stretch", left="start", right="end", **_ALIGNMENTS)
_JUSTIFY = _either(_one_of("left right"), _ALIGN)
_BREAK = _one_of("auto avoid page left right", always="page", avoid_page="avoid", recto="right", verso="left")
_DISPLAYS = (
    "none inline block inline-block flow-root list-item contents flex inline-flex grid inline-grid table inline-table "
    "table-row table-cell table-row-group table-header-group table-footer-group table-caption "
    "table-column table-column-group"
)

LONGHANDS: dict[str, Parser] = {
    "color": _color,
    "-webkit-text-fill-color": _color,
    "text-stroke": compound.stroke_color,
    "font-family": font_family,
    "font-size": _font_size,
    "font-weight": font_weight,
    "font-style": _one_of("normal italic oblique"),
    "line-height": _either(_one_of("", normal=None), _line_height),
    "letter-spacing": _either(_NO_SPACING, _points),
    "word-spacing": _either(_NO_SPACING, _points),
    "text-align": _one_of("start end left right center justify -webkit-center -webkit-right"),
    "text-indent": _length,
    "text-transform": _one_of("none uppercase lowercase capitalize"),
    "text-decoration-line": _decoration_line,
    "text-decoration-color": _color,
    "white-space": _one_of("normal nowrap pre pre-wrap pre-line", break_spaces="pre-wrap"),
    "word-break": _one_of("normal break-all break-word keep-all"),
    "overflow-wrap": _one_of("normal break-word anywhere"),
    "direction": _one_of("ltr rtl"),
    "unicode-bidi": _one_of("normal isolate", embed="isolate"),
    "vertical-align": _either(_one_of("baseline sub super top middle bottom text-top text-bottom"), _length),
    "visibility": _one_of("visible hidden collapse"),
    "display": _one_of(_DISPLAYS),
    "position": _either(_one_of("static relative absolute fixed", sticky="static"), _running),
    "running": _running_name,
    "floats": _one_of("none left right inline-start inline-end"),
    "clear": _one_of("none left right both inline-start inline-end"),
    "z-index": _either(_one_of("", auto=0), _integer),
    "overflow": _one_of("visible hidden", clip="hidden", auto="hidden", scroll="hidden"),
    "opacity": _opacity,
    "transform": compound.transform,
    **{name: compound.single_transform(name) for name in ("translate", "rotate", "scale")},
    "transform-origin": compound.position,
    "box-sizing": _one_of("content-box border-box"),
    "width": _either(_one_of("", auto=None, fit_content=None, max_content=None), _size),
    "fits-content": _fits_content,
    "height": _either(_one_of("", auto=None, fit_content=None, max_content=None, min_content=None), _size),
    "min-width": _either(_AUTO, _size),
    "min-height": _either(_AUTO, _size),
    "max-width": _either(_one_of("", none=None), _size),
    "max-height": _either(_one_of("", none=None), _size),
    "object-fit": _one_of("fill contain cover", scale_down="contain"),
    "background-color": _color,
    "background-image": compound.background_image,
    "background-size": _either(_one_of("cover contain"), compound.background_size),
    "background-position": compound.position,
    "background-repeat": _one_of("repeat no-repeat repeat-x repeat-y"),
    "box-shadow": compound.flooding_shadow,
    "flex-direction": _one_of("row row-reverse column column-reverse"),
    "flex-wrap": _one_of("nowrap wrap"),
    "flex-grow": _factor,
    "flex-shrink": _factor,
    "flex-basis": _either(_one_of("", auto=None, content=None), _size),
    "order": _integer,
    "justify-content": _either(_one_of("space-between space-around space-evenly"), _JUSTIFY),
    "justify-items": _JUSTIFY,
    "justify-self": _JUSTIFY,
    "align-items": _ALIGN,
    "align-self": _ALIGN,
    "row-gap": _either(_NO_SPACING, _size),
    "column-gap": _either(_NO_SPACING, _size),
    "grid-template-columns": compound.tracks,
    "grid-template-rows": compound.tracks,
    "grid-template-areas": compound.grid_areas,
    "grid-row-start": compound.grid_line,
    "grid-row-end": compound.grid_line,
    "grid-column-start": compound.grid_line,
    "grid-column-end": compound.grid_line,
    "table-layout": _one_of("auto fixed"),
    "border-collapse": _one_of("separate collapse"),
    "border-spacing": _border_spacing,
    "caption-side": _one_of("top bottom"),
    "list-style-type": generated.list_style_type,
    "list-style-position": _one_of("inside outside"),
    "break-before": _BREAK,
    "break-after": _BREAK,
    "break-inside": _one_of("auto avoid", avoid_page="avoid"),
    "orphans": _integer,
    "widows": _integer,
    "page": _page_name,
    "size": compound.page_size,
    "content": generated.content,
    "string-set": generated.string_set,
    "counter-reset": generated.counters(0),
    "counter-set": generated.counters(0),
    "counter-increment": generated.counters(1),
}
for _side in SIDES:
    LONGHANDS[_side] = LONGHANDS[f"margin-{_side}"] = _either(_AUTO, _length)
    LONGHANDS[f"padding-{_side}"] = _size
    LONGHANDS[f"border-{_side}-width"] = _either(_one_of("", thin=PX, medium=3 * PX, thick=5 * PX), _thickness)
    LONGHANDS[f"border-{_side}-style"] = _one_of("none hidden solid dashed dotted double inset outset groove ridge")
    LONGHANDS[f"border-{_side}-color"] = _color
for _corner in CORNERS:
    LONGHANDS[f"border-{_corner}-radius"] = _size
