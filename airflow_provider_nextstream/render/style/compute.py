"""From the declarations that apply to an element to its computed style."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from tinycss2 import parse_component_value_list

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.style.computed import INHERITED, Style
from airflow_provider_nextstream.render.style.declarations import Block, Declaration, substitute, value_problem
from airflow_provider_nextstream.render.style.gradients import Gradient
from airflow_provider_nextstream.render.style.properties import LONGHANDS
from airflow_provider_nextstream.render.style.shorthands import DIRECTIONAL, expand
from airflow_provider_nextstream.render.style.values import (
    PX,
    BadValueError,
    Context,
    Tokens,
    keyword,
    resolve,
    significant,
)
from airflow_provider_nextstream.render.text import FontBook

_INITIAL = Style()
_UNSET = parse_component_value_list("unset")  # what a declaration comes to when its var() does not work out
_AS_BLOCK = {"inline": "block", "inline-block": "block", "inline-flex": "flex", "inline-grid": "grid"}
_AS_BLOCK |= {"inline-table": "table", "table-cell": "block", "table-row": "block", "table-caption": "block"}
_ROW_GROUPS = ("table-row-group", "table-header-group", "table-footer-group")
_AS_BLOCK |= dict.fromkeys(_ROW_GROUPS, "block")
_TABLE_TRACKS = ("table-row", "table-column", "table-column-group", *_ROW_GROUPS)
_FAR_OFF = -3_000  # points, as in `left: -9999px`
_HOLDS_ITEMS = ("flex", "inline-flex", "grid", "inline-grid")


class StyleComputer:
    def __init__(self, assets: Assets, fonts: FontBook) -> None:
        self._assets = assets
        self._fonts = fonts
        self.viewport = Context().viewport

    def compute(self, blocks: Sequence[Block], parent: Style, rem: float) -> Style:
        """`blocks` go from the weakest to the strongest."""
        style = parent.inherit()
        style.color = parent.unfaded_color or parent.color
        declared = [(entry, block.file) for block in blocks for entry in block.declarations if not entry.important]
        # Among !important declarations, the earlier layer is the stronger.
        for block in sorted(blocks, key=lambda block: [-place for place in block.layer]):
            declared += [(entry, block.file) for entry in block.declarations if entry.important]
        style.refusal = next((str(problem) for block in blocks for problem in block.problems if problem.refuses), "")
        _set_variables(style, [entry for entry, _ in declared if entry.name.startswith("--")])

        winners: dict[str, tuple[Tokens, str]] = {}
        for name, tokens, file in _longhands(declared, style):
            # Kept in the order of strength, so that of margin-left and margin-inline-start the stronger is set last.
            winners.pop(name, None)
            winners[name] = tokens, file

        if ink := winners.pop("-webkit-text-fill-color", None):
            winners["color"] = ink
        context = Context(parent.font_size, rem, style.color, parent.font_weight, self.viewport)
        for name in ("font-size", "color", "direction"):
            if name in winners:
                self._set(style, parent, name, *winners.pop(name), context)
        context.em, context.color = style.font_size, style.color
        for name, (tokens, file) in winners.items():
            physical = DIRECTIONAL[name][style.direction == "rtl"] if name in DIRECTIONAL else name
            self._set(style, parent, physical, tokens, file, context)
        _adjust(style, parent)
        style.finish(self._fonts)
        style.refusal = style.refusal or _unprintable(style)
        return style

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
    visible = dict(style.variables)
    for name, tokens in list(own.items()):
        word = keyword(tokens[0]) if len(tokens) == 1 else ""
        if word == "initial":
            visible.pop(name, None)
        if word in ("initial", "inherit", "unset"):
            del own[name]
    visible |= own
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
                longhands = expand(declaration.name, _UNSET)
            except BadValueError:
                problem = value_problem(declaration.name, tokens, file, declaration.line)
                if problem.refuses:
                    style.refusal = str(problem)
                longhands = expand(declaration.name, _UNSET)
        for name, value in longhands.items():
            yield name, value, file


def _adjust(style: Style, parent: Style) -> None:
    """What properties do to each other."""
    _settle_sides(style, parent)
    if "case" in style.text_transform:
        rules = map(keyword, style.variables.get("--nextstream-casing", ()))
        style.text_transform = " ".join([style.text_transform.split()[0], *rules])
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
    steps = style.translate + style.rotate + style.scale + style.transform
    style.transform = () if style.display == "inline" else steps
    if style.display == "table" and style.text_align.startswith("-webkit-"):
        style.text_align = "start"
    if parent.text_align.startswith("-webkit-") and style.margin_left == style.margin_right == 0:
        style.margin_left = None
        style.margin_right = None if parent.text_align.endswith("center") else 0.0
    if parent.display == "inline" or parent.display in _ROW_GROUPS:  # these have no box that could be faded as one
        style.opacity *= parent.opacity
    if style.display == "inline" and style.opacity < 1:
        style.unfaded_color = style.color
        style.color = (*style.color[:3], style.color[3] * style.opacity)
    if style.display in _TABLE_TRACKS and isinstance(image := style.background_image, Gradient) and image.is_one_tone:
        style.background_image = replace(image, is_even=True)
    _put_out_of_sight(style, is_positioned)
    _settle_heights(style, parent)  # last, or a short bar would count as hidden, and its label with it


def _settle_sides(style: Style, parent: Style) -> None:
    """Layout floats to the left or right, and justifies to the start or end."""
    sides = ("right", "left") if parent.direction == "rtl" else ("left", "right")
    physical = dict(zip(("inline-start", "inline-end"), sides, strict=True))
    style.floats, style.clear = physical.get(style.floats, style.floats), physical.get(style.clear, style.clear)
    is_reversed = style.display.endswith("flex") and style.flex_direction == "row-reverse"
    for name, is_mirrored in (
        ("justify_self", parent.direction == "rtl"),
        ("justify_items", style.direction == "rtl"),
        ("justify_content", (style.direction == "rtl") != is_reversed),
    ):
        if (side := getattr(style, name)) in sides:
            setattr(style, name, "start" if (side == "left") != is_mirrored else "end")


def _settle_heights(style: Style, parent: Style) -> None:
    """Percentages of a parent's fixed height, where layout does not pass that height on."""
    if not isinstance(parent.height, float) or parent.display == "inline":
        return
    edges = parent.edges_in(0.0)
    whole = max(parent.height - (edges.top + edges.bottom) * (parent.box_sizing == "border-box"), 0.0)
    if style.position == "relative":
        style.top, style.bottom = (at and resolve(at, whole) for at in (style.top, style.bottom))
    # A cell of 1 px is the idiom for "as tall as the row", which a picture must not shrink to.
    is_in_sized_cell = parent.display == "table-cell" and whole > PX
    if is_in_sized_cell and style.height and style.display != "inline" and style.position != "absolute":
        style.height = resolve(style.height, whole)


def _unprintable(style: Style) -> str:
    """Why text would be lost, or be shown though hidden, for all that each declaration is supported."""
    if style.text_stroke and style.text_stroke != style.color and (not style.color[3] or min(style.color[:3]) == 1):
        return "Letters cannot be outlined, and these would not show without it. Give them a colour instead."
    if style.display in _TABLE_TRACKS and style.picture:
        has_fallback = isinstance(style.picture, str) and style.fill and style.fill[3] == 1
        if not has_fallback:
            return "A table row or column cannot have a background image or bands of colour. Put them on its cells."
    if style.display.startswith("table-column") and style.visibility == "collapse":
        return "A table column cannot be collapsed. Give its cells `display: none`."
    return ""


def _put_out_of_sight(style: Style, is_positioned: bool) -> None:
    """The ways in which e-mail preheaders, closed panels and text for screen readers are hidden."""
    # What lies in the padding is not clipped.
    heights = () if style.padding_bottom else (style.height, style.max_height)
    widths = () if style.padding_right else (style.width, style.max_width)
    least = min((size for size in (*heights, *widths) if isinstance(size, float)), default=inf)
    is_shut = least <= PX and style.overflow != "visible" and not style.display.startswith("table")
    is_collapsed = style.visibility == "collapse" and style.display in ("table-row", *_ROW_GROUPS)
    is_banished = is_positioned and any(isinstance(at, float) and at < _FAR_OFF for at in (style.left, style.top))
    if is_shut and least and style.background_color:  # a hairline, of which only the background shows
        style.font_size = style.line_height = 0.0
    elif is_shut or is_collapsed or is_banished:
        style.display = "none"
