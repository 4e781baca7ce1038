"""Declaration blocks, and the verdict on whatever in them cannot be honoured."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.render.style.shorthands import Expansion, expand, is_supported
from airflow_provider_nextstream.render.style.values import (
    BadValueError,
    Token,
    Tokens,
    function_name,
    keyword,
    significant,
)

# What the checker puts in place of a Jinja expression, whose value it cannot know.
UNKNOWN = "jinja-value"

# Unsupported properties that move or hide content. Any other unsupported property is decoration.
_MOVES_CONTENT = frozenset(
    {"columns", "column-count", "column-width", "writing-mode", "zoom", "clip-path", "mask", "mask-image"}
    | {"grid", "grid-template"}
    | {"grid-auto-flow", "line-clamp", "-webkit-line-clamp", "content-visibility"}
    | {"all", "shape-outside", "offset-path", "inline-size", "max-inline-size", "min-inline-size"}
)
_NO_EFFECT = frozenset({"none", "auto", "normal", "initial", "unset", "horizontal-tb", "row", "visible", "1"})
# Valid CSS that is not supported, as against a typing mistake, which a browser would ignore too.
_UNSUPPORTED_WORDS = frozenset(
    {"min-content", "max-content", "fit-content", "wrap-reverse", "subgrid", "masonry", "run-in", "ruby", "footnote"}
    | {"bidi-override", "isolate-override", "plaintext", "revert", "revert-layer", "flow", "flex", "grid"}
)
_UNSUPPORTED_UNITS = frozenset({"lh", "rlh", "cap", "ic", "cqw", "cqh", "cqi", "cqb"})
_ALWAYS_REFUSED = frozenset(
    {
        "size",
        "content",
        "string-set",
        "transform",
        "rotate",
        "grid-template-columns",
        "grid-column",
        "grid-row",
        "grid-area",
    }
)
_DECORATION = ("background", "border", "box-shadow", "color", "text-decoration", "list-style", "font-", "object-fit")
# These change nothing on paper, so they are not worth a warning.
_IRRELEVANT = (
    *("-webkit-", "-moz-", "-ms-", "-o-", "print-color-adjust", "color-adjust", "color-scheme", "text-rendering"),
    *("mso-", "tab-stops", "tab-interval", "layout-grid", "punctuation-wrap", "text-autospace"),  # Word's
)
_MAX_SUBSTITUTED_TOKENS = 1000


class Declaration(NamedTuple):
    name: str
    tokens: Tokens
    important: bool
    line: int
    longhands: Expansion | None  # None for a custom property, or until var() is substituted


@dataclass(eq=False)
class Block:
    """The declarations between one pair of braces, or in one style attribute."""

    declarations: list[Declaration]
    file: str
    problems: list[TemplateProblem]
    # The place of its @layer among its siblings, at each level. The default is that of a style attribute.
    layer: tuple[float, ...] = (-inf,)


def read_block(nodes: Tokens, file: str) -> Block:
    """`nodes` come from tinycss2.parse_blocks_contents; rules among them are left to the caller."""
    block = Block([], file, [])
    for node in nodes:
        if node.type == "error":
            block.problems.append(TemplateProblem(file, node.source_line, "This is not CSS, and is ignored.", False))
        elif node.type == "declaration":
            _read_declaration(node, block)
    return block


def _read_declaration(node: Token, block: Block) -> None:
    tokens, name, line = significant(node.value), node.lower_name, node.source_line
    if name.startswith("--"):
        block.declarations.append(Declaration(node.name, tokens, node.important, line, None))
    elif not is_supported(name):
        if name in _MOVES_CONTENT:
            if not all(token.serialize().lower() in _NO_EFFECT for token in tokens):
                block.problems.append(_problem(block.file, line, f"The CSS property '{name}'", refuses=True))
        elif name.endswith("background-clip") and "text" in map(keyword, tokens):
            block.problems.append(_problem(block.file, line, "A background clipped to text", refuses=True))
        elif not name.startswith(_IRRELEVANT) and UNKNOWN not in name:
            block.problems.append(_problem(block.file, line, f"The CSS property '{name}'", refuses=False))
    elif any(function_name(token) == "var" for token in walk(tokens)):
        block.declarations.append(Declaration(name, tokens, node.important, line, None))
    else:
        try:
            block.declarations.append(Declaration(name, tokens, node.important, line, expand(name, tokens)))
            if name in ("background", "background-image") and "," in tokens:
                block.problems.append(_problem(block.file, line, "A background's second image", refuses=False))
        except BadValueError:
            if not any(UNKNOWN in token.serialize() for token in tokens):
                block.problems.append(value_problem(name, tokens, block.file, line))


def value_problem(name: str, tokens: Tokens, file: str, line: int) -> TemplateProblem:
    # A calc() of known parts fails only if it mixes numbers and lengths, and then a browser ignores it too.
    is_valid_css = name in _ALWAYS_REFUSED or any(
        function_name(token) not in ("", "calc")
        or keyword(token) in _UNSUPPORTED_WORDS
        or (token.type == "dimension" and token.lower_unit in _UNSUPPORTED_UNITS)
        for token in walk(tokens)
    )
    # Without its background, white text would be on white paper.
    is_decoration = name.startswith(_DECORATION) and name not in ("background", "background-color", "background-image")
    return _problem(file, line, f"This value of '{name}'", refuses=is_valid_css and not is_decoration)


def _problem(file: str, line: int, subject: str, *, refuses: bool) -> TemplateProblem:
    outcome = "and ignoring it could move or hide content. Remove it." if refuses else "and is ignored."
    return TemplateProblem(file, line, f"{subject} is not supported, {outcome}", refuses)


def walk(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from walk(getattr(token, "arguments", None) or getattr(token, "content", None) or ())


def substitute(tokens: Tokens, variables: Mapping[str, Tokens], within: tuple[str, ...] = ()) -> list[Token]:
    """Replace each var(). Raises KeyError for one that has no value, or refers to itself."""
    result: list[Token] = []
    for token in tokens:
        if function_name(token) == "var":
            arguments = significant(token.arguments)
            name = arguments[0].value if arguments and keyword(arguments[0]) else ""
            if name in within or (name not in variables and len(arguments) < 2):
                raise KeyError(name)
            result += substitute(variables.get(name, arguments[2:]), variables, (*within, name))
        elif token.type == "function":
            result.append(type(token)(0, 0, token.name, substitute(token.arguments, variables, within)))
        elif token.type == "() block":
            result.append(type(token)(0, 0, substitute(token.content, variables, within)))
        else:
            result.append(token)
        if len(result) > _MAX_SUBSTITUTED_TOKENS:
            raise KeyError
    return result
