"""Shorthands and aliases, expanded to longhands."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from tinycss2 import parse_component_value_list

from airflow_provider_nextstream.render.style.compound import background_image, lowest_picture
from airflow_provider_nextstream.render.style.computed import CORNERS, SIDES
from airflow_provider_nextstream.render.style.gradients import Gradient
from airflow_provider_nextstream.render.style.properties import LONGHANDS
from airflow_provider_nextstream.render.style.values import BadValueError, Context, Token, Tokens, keyword, split_at

Expansion: TypeAlias = dict[str, Tokens]
Expander: TypeAlias = Callable[[tuple[str, ...], Tokens], Expansion]

_INITIAL = parse_component_value_list("initial")
_ZERO, _ONE = parse_component_value_list("0"), parse_component_value_list("1")
_LINE_PARTS = ("width", "style", "color")
_LOGICAL_SIDES = {
    "inline": ("left", "right"),
    "block": ("top", "bottom"),
    "inline-start": ("start",),
    "inline-end": ("end",),
    "block-start": ("top",),
    "block-end": ("bottom",),
}
# Which way "start" and "end" lie is known only once `direction` is computed.
DIRECTIONAL = {
    pattern.format(logical): (pattern.format(ltr), pattern.format(rtl))
    for logical, ltr, rtl in (("start", "left", "right"), ("end", "right", "left"))
    for pattern in ("{}", "margin-{}", "padding-{}", *(f"border-{{}}-{part}" for part in _LINE_PARTS))
}


def is_supported(name: str) -> bool:
    return name in _SHORTHANDS or name in LONGHANDS


def expand(name: str, tokens: Tokens) -> Expansion:
    """The longhands that a declaration sets. Raises BadValueError unless each takes its value."""
    longhands, expander = _SHORTHANDS.get(name) or ((name,), _same)
    if not tokens:
        raise BadValueError
    if len(tokens) == 1 and keyword(tokens[0]) in ("inherit", "initial", "unset"):
        return dict.fromkeys(longhands, tokens)
    given = expander(longhands, tokens)
    if not all(value and _accepts(longhand, value) for longhand, value in given.items()):
        raise BadValueError
    return dict.fromkeys(longhands, _INITIAL) | given


def _accepts(longhand: str, tokens: Tokens) -> bool:
    try:
        LONGHANDS[DIRECTIONAL.get(longhand, (longhand,))[0]](tokens, Context())
    except BadValueError:
        return False
    return True


def _same(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    return dict.fromkeys(longhands, tokens)


def _around(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    """One to four values for four sides, or one or two for two."""
    if not 0 < len(tokens) <= len(longhands):
        raise BadValueError
    order = {1: (0, 0, 0, 0), 2: (0, 1, 0, 1), 3: (0, 1, 2, 1), 4: (0, 1, 2, 3)}[len(tokens)]
    return {longhand: [tokens[index]] for longhand, index in zip(longhands, order, strict=False)}


def _radius(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    return _around(longhands, split_at(tokens, "/")[0])


def _any_order(longhands: tuple[str, ...], tokens: Tokens, ignoring: tuple[str, ...] = ()) -> Expansion:
    found: Expansion = {}
    for token in tokens:
        takers = [longhand for longhand in longhands if longhand not in found and _accepts(longhand, [token])]
        if takers:
            found[takers[0]] = [token]
        elif keyword(token) not in ignoring:
            raise BadValueError
    return found


def _border(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    found: Expansion = {}
    for start in range(0, len(longhands), 3):
        found |= _any_order(longhands[start : start + 3], tokens)
    return found


def _font(_longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    size = next((index for index, token in enumerate(tokens) if _accepts("font-size", [token])), None)
    if size is None:
        raise BadValueError
    found = _any_order(("font-style", "font-weight"), tokens[:size], ignoring=("normal", "small-caps", "condensed"))
    found["font-size"], rest = [tokens[size]], tokens[size + 1 :]
    if rest and rest[0] == "/":
        found["line-height"], rest = rest[1:2], rest[2:]
    return found | {"font-family": rest}


def _background(_longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    parts: dict[str, list[Token]] = {}
    geometry = "background-position"
    layers = split_at(tokens, ",")
    layer, lowest = next(filter(_hides_lower_layers, layers), None) or lowest_picture(tokens), layers[-1]
    color = [token for token in lowest if token not in layer and _accepts("background-color", [token])]
    for token in (*layer, *color):
        if token == "/":
            geometry = "background-size"
        elif keyword(token) not in ("fixed", "scroll", "border-box", "padding-box"):
            simple = ("background-color", "background-image", "background-repeat")
            parts.setdefault(next((name for name in simple if _accepts(name, [token])), geometry), []).append(token)
    return dict(parts)


def _hides_lower_layers(layer: Tokens) -> bool:
    """As the white inside of a gradient border does."""
    if not layer or "/" in layer or not _accepts("background-image", layer[:1]):
        return False
    image = background_image(layer[:1], Context())
    return isinstance(image, Gradient) and all(paint[3] == 1 for paint, _ in image.stops)


def _lowest_layer(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    return _same(longhands, split_at(tokens, ",")[-1])


def _text_decoration(_longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    found: Expansion = {}
    if colors := [token for token in tokens if _accepts("color", [token])]:
        found["text-decoration-color"] = colors
    if lines := [token for token in tokens if _accepts("text-decoration-line", [token])]:
        found["text-decoration-line"] = lines
    return found


def _flex(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    if keyword(tokens[0]) == "none":
        return {"flex-grow": _ZERO, "flex-shrink": _ZERO}
    return {"flex-grow": _ONE, "flex-basis": _ZERO} | _any_order(longhands, tokens)


def _slashed(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    return dict(zip(longhands, split_at(tokens, "/"), strict=False))


def _grid_area(longhands: tuple[str, ...], tokens: Tokens) -> Expansion:
    is_name = len(tokens) == 1 and keyword(tokens[0])
    return (_same if is_name else _slashed)(longhands, tokens)


def _of_sides(pattern: str, sides: tuple[str, ...] = SIDES) -> tuple[str, ...]:
    return tuple(pattern.format(side) for side in sides)


def _lines(sides: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"border-{side}-{part}" for side in sides for part in _LINE_PARTS)


_SHORTHANDS: dict[str, tuple[tuple[str, ...], Expander]] = {
    "margin": (_of_sides("margin-{}"), _around),
    "padding": (_of_sides("padding-{}"), _around),
    "inset": (SIDES, _around),
    "border": (_lines(SIDES), _border),
    "border-radius": (_of_sides("border-{}-radius", CORNERS), _radius),
    "background": (_of_sides("background-{}", ("color", "image", "repeat", "position", "size")), _background),
    "font": (("font-style", "font-weight", "font-size", "line-height", "font-family"), _font),
    "text-decoration": (("text-decoration-line", "text-decoration-color"), _text_decoration),
    "list-style": (("list-style-type", "list-style-position"), partial(_any_order, ignoring=("none",))),
    "flex": (("flex-grow", "flex-shrink", "flex-basis"), _flex),
    "flex-flow": (("flex-direction", "flex-wrap"), _any_order),
    "gap": (("row-gap", "column-gap"), _around),
    "grid-gap": (("row-gap", "column-gap"), _around),
    "place-items": (("align-items", "justify-items"), _around),
    "place-self": (("align-self", "justify-self"), _around),
    "grid-column": (("grid-column-start", "grid-column-end"), _slashed),
    "grid-row": (("grid-row-start", "grid-row-end"), _slashed),
    "grid-area": (("grid-row-start", "grid-column-start", "grid-row-end", "grid-column-end"), _grid_area),
    "position": (("position", "running"), _same),
    "width": (("width", "fits-content"), _same),
    "float": (("floats",), _same),
    "overflow-x": (("overflow",), _same),
    "overflow-y": (("overflow",), _same),
    "-webkit-text-stroke": (("text-stroke",), _same),
    "-webkit-text-stroke-color": (("text-stroke",), lambda _, tokens: {"text-stroke": [*_ONE, *tokens]}),
    "word-wrap": (("overflow-wrap",), _same),
    "grid-row-gap": (("row-gap",), _same),
    "grid-column-gap": (("column-gap",), _same),
}
_SHORTHANDS |= {f"page-break-{place}": ((f"break-{place}",), _same) for place in ("before", "after", "inside")}
_SHORTHANDS |= {f"border-{part}": (_of_sides(f"border-{{}}-{part}"), _around) for part in _LINE_PARTS}
_SHORTHANDS |= {name: ((name,), _lowest_layer) for name in _of_sides("background-{}", ("size", "position", "repeat"))}
_SHORTHANDS |= {f"border-{side}": (_lines((side,)), _border) for side in SIDES}
for _name, _sides in _LOGICAL_SIDES.items():
    _SHORTHANDS[f"margin-{_name}"] = (_of_sides("margin-{}", _sides), _around)
    _SHORTHANDS[f"padding-{_name}"] = (_of_sides("padding-{}", _sides), _around)
    _SHORTHANDS[f"inset-{_name}"] = (_sides, _around)
    _SHORTHANDS[f"border-{_name}"] = (_lines(_sides), _border)
