"""From the declarations that apply to an element to its computed style."""

from collections.abc import Iterator, Sequence
from functools import partial

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.style.computed import INHERITED, Style
from airflow_provider_nextstream.render.style.declarations import Block, Declaration, substitute, value_problem
from airflow_provider_nextstream.render.style.properties import LONGHANDS
from airflow_provider_nextstream.render.style.shorthands import DIRECTIONAL, expand
from airflow_provider_nextstream.render.style.values import BadValueError, Context, Tokens, keyword, significant
from airflow_provider_nextstream.render.text import FontBook

_INITIAL = Style()
_AS_BLOCK = {"inline": "block", "inline-block": "block", "inline-flex": "flex", "inline-grid": "grid"}
_AS_BLOCK |= {"inline-table": "table", "table-cell": "block", "table-row": "block", "table-caption": "block"}
_AS_BLOCK |= dict.fromkeys(("table-row-group", "table-header-group", "table-footer-group"), "block")
_HOLDS_ITEMS = ("flex", "inline-flex", "grid", "inline-grid")


class StyleComputer:
    def __init__(self, assets: Assets, fonts: FontBook) -> None:
        self._assets = assets
        self._fonts = fonts
        self.viewport = Context().viewport

    def compute(self, blocks: Sequence[Block], parent: Style, rem: float) -> Style:
        """`blocks` go from the weakest to the strongest."""
        style = parent.inherit()
        declared = [(entry, block.file) for block in blocks for entry in block.declarations]
        declared.sort(key=lambda pair: pair[0].important)
        style.refusal = next((str(problem) for block in blocks for problem in block.problems if problem.refuses), "")
        _set_variables(style, [entry for entry, _ in declared if entry.name.startswith("--")])

        winners: dict[str, tuple[Tokens, str]] = {}
        for name, tokens, file in _longhands(declared, style):
            # Kept in the order of strength, so that of margin-left and margin-inline-start the stronger is set last.
            winners.pop(name, None)
            winners[name] = tokens, file

        context = Context(parent.font_size, rem, parent.color, parent.font_weight, self.viewport)
        for name in ("font-size", "color", "direction"):
            if name in winners:
                self._set(style, parent, name, *winners.pop(name), context)
        context.em, context.color = style.font_size, style.color
        for name, (tokens, file) in winners.items():
            physical = DIRECTIONAL[name][style.direction == "rtl"] if name in DIRECTIONAL else name
            self._set(style, parent, physical, tokens, file, context)
        _adjust(style, parent)
        return style.finish(self._fonts)

    def _set(self, style: Style, parent: Style, name: str, tokens: Tokens, file: str, context: Context) -> None:
        field = name.replace("-", "_")
        word = keyword(tokens[0]) if len(tokens) == 1 else ""
        if word == "inherit" or (word == "unset" and field in INHERITED):
            setattr(style, field, getattr(parent, field))
        elif word in ("initial", "unset"):
            setattr(style, field, getattr(_INITIAL, field))
        else:
            context.resolve_url = partial(self._assets.resolve, base=file)
            try:
                setattr(style, field, LONGHANDS[name](tokens, context))
            except BadValueError:  # as calc() may turn out negative at this font size
                setattr(style, field, getattr(_INITIAL, field))
            except DocumentError as error:
                style.refusal = f"{file}: {error}"


def _set_variables(style: Style, declarations: list[Declaration]) -> None:
    if not declarations:
        return
    own = {declaration.name: declaration.tokens for declaration in declarations}
    visible = style.variables | own
    style.variables = dict(visible)
    for name, tokens in own.items():
        try:
            style.variables[name] = substitute(tokens, visible, (name,))
        except (KeyError, RecursionError):
            del style.variables[name]


def _longhands(declared: list[tuple[Declaration, str]], style: Style) -> Iterator[tuple[str, Tokens, str]]:
    for declaration, file in declared:
        longhands = declaration.longhands
        if longhands is None:
            if declaration.name.startswith("--"):
                continue
            try:
                tokens = significant(substitute(declaration.tokens, style.variables))
                longhands = expand(declaration.name, tokens)
            except KeyError:
                continue
            except BadValueError:
                problem = value_problem(declaration.name, tokens, file, declaration.line)
                if problem.refuses:
                    style.refusal = str(problem)
                continue
        for name, value in longhands.items():
            yield name, value, file


def _adjust(style: Style, parent: Style) -> None:
    """What properties do to each other."""
    is_item = parent.holds_items
    style.holds_items = style.display in _HOLDS_ITEMS or (is_item and style.display == "contents")
    is_positioned = style.position in ("absolute", "fixed", "running")
    if is_item or is_positioned:
        style.floats = "none"
    if is_item or is_positioned or style.floats != "none":
        style.display = _AS_BLOCK.get(style.display, style.display)
    elif parent.text_decoration_line and style.display not in ("inline-block", "inline-flex", "inline-table"):
        if not style.text_decoration_line:
            style.text_decoration_color = parent.text_decoration_color or parent.color
        style.text_decoration_line |= parent.text_decoration_line
    if style.display == "inline" and style.transform:
        style.transform = ()
    if style.display == "table" and style.text_align.startswith("-webkit-"):
        style.text_align = "start"
    if parent.text_align.startswith("-webkit-") and style.margin_left == style.margin_right == 0:
        style.margin_left = None
        style.margin_right = None if parent.text_align.endswith("center") else 0.0
    if style.display == "inline" and style.opacity < 1:
        style.color = (*style.color[:3], style.color[3] * style.opacity)
    # The ways in which e-mail preheaders and text for screen readers are put out of sight.
    sizes = (style.height, style.max_height, style.width, style.max_width)
    is_shut = style.overflow != "visible" and any(isinstance(size, float) and size <= 0.75 for size in sizes)
    is_collapsed = style.visibility == "collapse" and style.display.startswith("table-row")
    if is_collapsed or (is_shut and not (style.background_color or style.display.startswith("table"))):
        style.display = "none"
