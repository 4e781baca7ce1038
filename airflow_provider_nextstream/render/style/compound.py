"""Parsers for the longhands whose value has several parts."""

from collections.abc import Callable

from airflow_provider_nextstream.render.style.computed import GridLine, Steps, Track
from airflow_provider_nextstream.render.style.gradients import Gradient, gradient
from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Color,
    Context,
    Length,
    Relative,
    Token,
    Tokens,
    absolute_length,
    angle,
    color,
    function_name,
    keyword,
    length,
    number,
    only,
    split_at,
    url,
)

_FLOODING_SPREAD = 75.0  # points: enough to fill any row
_MM = 72 / 25.4
_PAPER_IN_MM = {"a3": (297, 420), "a4": (210, 297), "a5": (148, 210), "a6": (105, 148), "b4": (250, 353)}
_PAPER_IN_MM |= {"b5": (176, 250), "jis-b4": (257, 364), "jis-b5": (182, 257), "auto": (210, 297)}
_PAPER = {name: (width * _MM, height * _MM) for name, (width, height) in _PAPER_IN_MM.items()}
_PAPER |= {"letter": (612.0, 792.0), "legal": (612.0, 1008.0), "ledger": (792.0, 1224.0)}
_PLACES = {"left": 0.0, "top": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}
MAX_GRID_COLUMNS = 100


def page_size(tokens: Tokens, context: Context) -> tuple[float, float]:
    words = [keyword(token) for token in tokens]
    if len(tokens) <= 2 and not any(words):
        return absolute_length(tokens[0], context), absolute_length(tokens[-1], context)
    names = [word for word in words if word not in ("portrait", "landscape")] or ["a4"]
    if len(names) > 1 or names[0] not in _PAPER:
        raise BadValueError
    width, height = _PAPER[names[0]]
    return (height, width) if "landscape" in words else (width, height)


def position(tokens: Tokens, context: Context) -> tuple[Length, Length]:
    if len(tokens) > 2:
        raise BadValueError
    words = [keyword(token) for token in tokens]
    values = [Relative(_PLACES[keyword(t)]) if keyword(t) in _PLACES else length(t, context) for t in tokens]
    across, down = [*values, Relative(0.5)][:2]
    if words[0] in ("top", "bottom") or words[1:] in (["left"], ["right"]):
        return down, across
    return across, down


def background_size(tokens: Tokens, context: Context) -> tuple[Length | None, Length | None]:
    if len(tokens) > 2:
        raise BadValueError
    sizes = [None if keyword(token) == "auto" else length(token, context) for token in tokens]
    return sizes[0], sizes[1] if len(sizes) == 2 else None


def lowest_picture(tokens: Tokens) -> Tokens:
    """Of a background's layers, the one that is painted: the lowest with an image, since text is read against it."""
    layers = split_at(tokens, ",")
    return next((layer for layer in reversed(layers) if any(map(_is_picture, layer))), layers[-1])


def _is_picture(token: Token) -> bool:
    return url(token) is not None or function_name(token).endswith("gradient")


def background_image(tokens: Tokens, context: Context) -> str | Gradient | None:
    token = only(lowest_picture(tokens))
    if keyword(token) == "none":
        return None
    if not _is_picture(token):
        raise BadValueError
    if (address := url(token)) is not None:
        return context.resolve_url(address)
    return gradient(token, context)


def stroke_color(tokens: Tokens, context: Context) -> Color | None:
    """Of the outline that -webkit-text-stroke gives to letters. None if they have none of a colour of its own."""
    paints = [token for token in tokens if token.type not in ("number", "dimension")]
    paints = [token for token in paints if keyword(token) not in ("thin", "medium", "thick")]
    has_width = len(paints) < len(tokens) and all(getattr(token, "value", 1) != 0 for token in tokens)
    return color(only(paints), context) if paints and has_width else None


def flooding_shadow(tokens: Tokens, context: Context) -> Color | None:
    """`inset 0 0 0 9999px` is a second background: Bootstrap stripes its tables with it."""
    parts = [token for token in tokens if keyword(token) != "inset"]
    if len(tokens) == 1 and keyword(tokens[0]) == "none":
        return None
    lengths = [absolute_length(token, context) for token in parts if token.type in ("number", "dimension")]
    paints = [color(token, context) for token in parts if token.type not in ("number", "dimension")]
    if len(parts) == len(tokens) or len(lengths) != 4 or len(paints) > 1 or lengths[3] < _FLOODING_SPREAD:
        raise BadValueError
    return paints[0] if paints else context.color


def transform(tokens: Tokens, context: Context) -> Steps:
    if keyword(tokens[0]) == "none":
        return ()
    return tuple(_transform_step(token, context) for token in tokens)


def _transform_step(token: Token, context: Context) -> tuple[str, Length, Length]:
    name = function_name(token)
    return _step(name, [only(part) for part in split_at(token.arguments, ",")] if name else [], context)


def single_transform(name: str) -> Callable[[Tokens, Context], Steps]:
    """For the properties translate, rotate and scale."""
    return lambda tokens, context: () if keyword(tokens[0]) == "none" else (_step(name, tokens, context),)


def _scale_factor(token: Token) -> float:
    return token.value / 100 if token.type == "percentage" and abs(token.value) < 1e6 else number(token)


def _step(name: str, arguments: Tokens, context: Context) -> tuple[str, Length, Length]:
    match name, arguments:
        case "rotate", [turn]:
            return "rotate", angle(turn), 0.0
        case "scale", [_] | [_, _]:
            return "scale", _scale_factor(arguments[0]), _scale_factor(arguments[-1])
        case "scalex", [across]:
            return "scale", _scale_factor(across), 1.0
        case "scaley", [down]:
            return "scale", 1.0, _scale_factor(down)
        case "skew" | "skewx" | "skewy", _ if not any(map(angle, arguments)):  # Tailwind writes every step
            return "translate", 0.0, 0.0
        case "translatez", [_]:
            return "translate", 0.0, 0.0
        case ("translate", [across, down]) | ("translate3d", [across, down, _]):
            return "translate", length(across, context), length(down, context)
        case "translate" | "translatex", [across]:
            return "translate", length(across, context), 0.0
        case "translatey", [down]:
            return "translate", 0.0, length(down, context)
    raise BadValueError


def tracks(tokens: Tokens, context: Context) -> tuple[Track, ...]:
    found: list[Track] = []
    for token in tokens:
        if function_name(token) != "repeat":
            found += [] if keyword(token) == "none" else [_track(token, context)]
            continue
        count, *repeated = split_at(token.arguments, ",")
        pattern = [_track(part, context) for part in only(repeated)]
        if keyword(only(count)) in ("auto-fit", "auto-fill") and len(tokens) == 1 and only(pattern).size:
            return (pattern[0]._replace(repeats=True),)
        found += pattern * min(int(number(only(count))), MAX_GRID_COLUMNS + 1)
    if len(found) > MAX_GRID_COLUMNS:
        raise BadValueError
    return tuple(found)


def _track(token: Token, context: Context) -> Track:
    if keyword(token) in ("auto", "max-content", "min-content"):
        return Track(stretches=keyword(token) == "auto")
    if token.type == "dimension" and token.lower_unit == "fr" and 0 < token.value < 1e6:
        return Track(fraction=token.value)
    if function_name(token) == "minmax" and len(bounds := split_at(token.arguments, ",")) == 2:
        least, most = (_track(only(bound), context) for bound in bounds)
        return Track(least.size, most.fraction) if most.fraction else most
    return Track(length(token, context))


def grid_line(tokens: Tokens, _context: Context) -> GridLine:
    if keyword(tokens[0]) == "auto":
        return None
    is_span = keyword(tokens[0]) == "span"
    if not is_span and keyword(only(tokens)):
        return keyword(tokens[0])
    line = int(number(only(tokens[is_span:])))
    if not 0 < abs(line) <= MAX_GRID_COLUMNS:
        raise BadValueError
    return is_span, line


def grid_areas(tokens: Tokens, _context: Context) -> tuple[tuple[str, ...], ...]:
    """The name in each cell, row by row."""
    if keyword(tokens[0]) == "none":
        return ()
    rows = tuple(tuple(token.value.lower().split()) if token.type == "string" else () for token in tokens)
    if not all(0 < len(row) == len(rows[0]) <= MAX_GRID_COLUMNS for row in rows):
        raise BadValueError
    return rows
