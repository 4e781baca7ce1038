"""Generated content: `content`, `string-set`, counters and the ways to write a number."""

from collections.abc import Callable

from airflow_provider_nextstream.render.style.computed import ContentPart, Counters
from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Context,
    Token,
    Tokens,
    function_name,
    keyword,
    number,
    only,
    split_at,
    url,
)

BULLETS = frozenset({"disc", "circle", "square"})
_NUMBERINGS = frozenset(
    {"none", "decimal", "decimal-leading-zero", "lower-roman", "upper-roman"}
    | {"lower-alpha", "upper-alpha", "lower-latin", "upper-latin"}
)
_QUOTES = {"open-quote": "“", "close-quote": "”", "no-open-quote": "", "no-close-quote": ""}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def list_style_type(tokens: Tokens, _context: Context) -> str:
    token = only(tokens)
    if token.type == "string":
        return f'"{token.value}'
    if keyword(token) not in BULLETS | _NUMBERINGS:
        raise BadValueError
    return keyword(token)


def content(tokens: Tokens, context: Context) -> tuple[ContentPart, ...] | None:
    if keyword(tokens[0]) in ("none", "normal"):
        return None
    return tuple(_part(token, context) for token in tokens)


def string_set(tokens: Tokens, context: Context) -> tuple[tuple[str, tuple[ContentPart, ...]], ...]:
    if keyword(tokens[0]) == "none":
        return ()
    settings = split_at(tokens, ",")
    if any(len(setting) < 2 or not keyword(setting[0]) for setting in settings):
        raise BadValueError
    return tuple((keyword(name), content(parts, context) or ()) for name, *parts in settings)


def counters(default: int) -> Callable[[Tokens, Context], Counters]:
    def parse(tokens: Tokens, _context: Context) -> Counters:
        found: list[tuple[str, int]] = []
        for token in tokens:
            if keyword(token) or not found:
                found.append((keyword(token), default))
            else:
                found[-1] = (found[-1][0], int(number(token)))
        if not all(name for name, _ in found):
            raise BadValueError
        return tuple(counter for counter in found if counter[0] != "none")

    return parse


def format_counter(value: int, numbering: str) -> str:
    if numbering == "none":
        return ""
    if numbering in BULLETS:
        return "•"
    text = ""
    if numbering.endswith("roman") and 0 < value < 4000:
        for digits, worth in _ROMAN.items():
            count, value = divmod(value, worth)
            text += digits * count
    elif numbering.endswith(("alpha", "latin")) and value > 0:
        while value:
            value, letter = divmod(value - 1, 26)
            text = chr(ord("a") + letter) + text
    else:
        text = f"{value:02}" if numbering == "decimal-leading-zero" else str(value)
    return text.upper() if numbering.startswith("upper") else text


def _part(token: Token, context: Context) -> ContentPart:
    if token.type == "string":
        return "text", token.value
    if keyword(token) in _QUOTES:
        return "text", _QUOTES[keyword(token)]
    if (address := url(token)) is not None:
        return "image", context.resolve_url(address)
    if not (name := function_name(token)):
        raise BadValueError
    arguments = [only(part) for part in split_at(token.arguments, ",") if part]
    words = [argument.value if argument.type == "string" else keyword(argument) for argument in arguments]
    match name, words:
        case "attr", [attribute]:
            return "attr", attribute
        case "content", [] | ["text"]:
            return ("content",)
        case "counter", [counter, *style] if _is_numbering(style):
            return "counter", counter, *(style or ["decimal"])
        case "counters", [counter, separator, *style] if _is_numbering(style):
            return "counters", counter, *(style or ["decimal"]), separator
        case "string" | "element", [_] | [_, "first" | "start" | "last" | "first-except"]:
            return name, *[*words, "first"][:2]
    raise BadValueError


def _is_numbering(words: list[str]) -> bool:
    return not words or (len(words) == 1 and words[0] in BULLETS | _NUMBERINGS)
