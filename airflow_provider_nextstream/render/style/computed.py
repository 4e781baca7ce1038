"""The computed style of a box. Styles are shared between boxes and documents, and never change once finished."""

from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from airflow_provider_nextstream.render.style.gradients import Gradient
from airflow_provider_nextstream.render.style.values import (
    BLACK,
    MEDIUM,
    Color,
    Length,
    Relative,
    Tokens,
    layered,
    resolve,
)
from airflow_provider_nextstream.render.text import Font, FontBook

SIDES = ("top", "right", "bottom", "left")
CORNERS = ("top-left", "top-right", "bottom-right", "bottom-left")

# One part of a `content` value: its kind ("text", "attr", "counter", "string", ...), then its arguments.
ContentPart: TypeAlias = tuple[str, ...]
Counters: TypeAlias = tuple[tuple[str, int], ...]
Steps: TypeAlias = tuple[tuple[str, Length, Length], ...]  # of a transform, each with its two arguments
GridLine: TypeAlias = tuple[bool, int] | str | None  # whether it is a span, and the number; or an area's name


class Border(NamedTuple):
    width: float
    style: str
    color: Color


class Edges(NamedTuple):
    """Margins (0 for auto), then the insets from the border edge to the content: border and padding."""

    margin_top: float
    margin_right: float
    margin_bottom: float
    margin_left: float
    top: float
    right: float
    bottom: float
    left: float


class Track(NamedTuple):
    """A grid column or row: a size or a share of the free space. With neither, it fits its content."""

    size: Length | None = None
    fraction: float = 0.0
    repeats: bool = False  # as often as `size` fits
    stretches: bool = True  # having fitted its content, it takes a share of what is left


INHERITED = frozenset(
    {"color", "font_family", "font_size", "font_weight", "font_style", "line_height", "letter_spacing", "word_spacing"}
    | {"text_align", "text_indent", "text_transform", "white_space", "word_break", "overflow_wrap", "direction"}
    | {"visibility", "list_style_type", "list_style_position", "border_collapse", "border_spacing", "caption_side"}
    | {"orphans", "widows", "page", "variables", "text_stroke"}
)

# Arguments for Style.but().
NO_BORDER: dict[str, object] = {f"border_{side}_style": "none" for side in SIDES}
NO_PADDING: dict[str, object] = {f"padding_{side}": 0.0 for side in SIDES}
NO_BACKGROUND: dict[str, object] = {"background_color": None, "background_image": None, "box_shadow": None}


@dataclass(slots=True, eq=False, repr=False)
class Style:
    """Fields are named after their properties. None stands for auto, none, normal or currentcolor."""

    color: Color = BLACK
    font_family: tuple[str, ...] = ("sans-serif",)
    font_size: float = MEDIUM
    font_weight: int = 400
    font_style: str = "normal"
    line_height: Length | None = None
    letter_spacing: float = 0.0
    word_spacing: float = 0.0
    text_align: str = "start"
    text_indent: Length = 0.0
    text_transform: str = "none"  # a case is followed by the rules of its language, if that has its own
    text_decoration_line: frozenset[str] = frozenset()
    text_decoration_color: Color | None = None
    text_stroke: Color | None = None
    white_space: str = "normal"
    word_break: str = "normal"
    overflow_wrap: str = "normal"
    direction: str = "ltr"
    unicode_bidi: str = "normal"
    vertical_align: str | Length = "baseline"
    visibility: str = "visible"
    variables: dict[str, Tokens] = field(default_factory=dict)

    display: str = "inline"
    position: str = "static"
    running: str = ""  # the name in position: running()
    floats: str = "none"
    clear: str = "none"
    is_raised: bool = False  # a float that has to be painted after the backgrounds beside it
    top: Length | None = None
    right: Length | None = None
    bottom: Length | None = None
    left: Length | None = None
    z_index: int = 0
    overflow: str = "visible"
    opacity: float = 1.0
    unfaded_color: Color | None = None  # of an inline element, whose `color` has its opacity in it
    translate: Steps = ()
    rotate: Steps = ()
    scale: Steps = ()
    transform: Steps = ()  # once computed, the three above come first in it
    transform_origin: tuple[Length, Length] = (Relative(0.5), Relative(0.5))

    box_sizing: str = "content-box"
    width: Length | None = None
    fits_content: bool = False  # width: fit-content
    min_width: Length | None = None
    max_width: Length | None = None
    height: Length | None = None
    min_height: Length | None = None
    max_height: Length | None = None
    object_fit: str = "fill"
    margin_top: Length | None = 0.0
    margin_right: Length | None = 0.0
    margin_bottom: Length | None = 0.0
    margin_left: Length | None = 0.0
    padding_top: Length = 0.0
    padding_right: Length = 0.0
    padding_bottom: Length = 0.0
    padding_left: Length = 0.0
    border_top_width: float = 2.25
    border_right_width: float = 2.25
    border_bottom_width: float = 2.25
    border_left_width: float = 2.25
    border_top_style: str = "none"
    border_right_style: str = "none"
    border_bottom_style: str = "none"
    border_left_style: str = "none"
    border_top_color: Color | None = None
    border_right_color: Color | None = None
    border_bottom_color: Color | None = None
    border_left_color: Color | None = None
    border_top_left_radius: Length = 0.0
    border_top_right_radius: Length = 0.0
    border_bottom_right_radius: Length = 0.0
    border_bottom_left_radius: Length = 0.0
    background_color: Color | None = None
    background_image: str | Gradient | None = None  # a file, if it is a string
    background_size: str | tuple[Length | None, Length | None] = (None, None)
    background_position: tuple[Length, Length] = (0.0, 0.0)
    background_repeat: str = "repeat"
    box_shadow: Color | None = None  # only one that floods the box

    holds_items: bool = False  # its children are flex or grid items
    flex_direction: str = "row"
    flex_wrap: str = "nowrap"
    flex_grow: float = 0.0
    flex_shrink: float = 1.0
    flex_basis: Length | None = None
    order: int = 0
    justify_content: str = "start"
    justify_items: str = "stretch"
    justify_self: str = "auto"
    align_items: str = "stretch"
    align_self: str = "auto"
    row_gap: Length = 0.0
    column_gap: Length = 0.0
    grid_template_columns: tuple[Track, ...] = ()
    grid_template_rows: tuple[Track, ...] = ()
    grid_template_areas: tuple[tuple[str, ...], ...] = ()
    grid_column_start: GridLine = None
    grid_column_end: GridLine = None
    grid_row_start: GridLine = None
    grid_row_end: GridLine = None

    table_layout: str = "auto"
    border_collapse: str = "separate"
    border_spacing: tuple[float, float] = (0.0, 0.0)
    caption_side: str = "top"
    colspan: int = 1
    rowspan: int = 1  # 0 reaches the end of the row group
    list_style_type: str = "disc"  # a quoted marker keeps its opening quote
    list_style_position: str = "outside"

    break_before: str = "auto"
    break_after: str = "auto"
    break_inside: str = "auto"
    orphans: int = 2
    widows: int = 2
    page: str = ""  # the name of its @page rules
    size: tuple[float, float] = (595.2756, 841.8898)

    content: tuple[ContentPart, ...] | None = None
    string_set: tuple[tuple[str, tuple[ContentPart, ...]], ...] = ()
    counter_reset: Counters = ()
    counter_increment: Counters = ()
    counter_set: Counters = ()

    refusal: str = ""  # why an element with this style cannot be printed

    # Worked out by finish(), so that layout need not.
    font: Font = field(init=False)
    above: float = field(init=False)  # the line box's reach above the baseline
    leading: float = field(init=False)  # the line box's height
    borders: tuple[Border, Border, Border, Border] = field(init=False)
    radii: tuple[Length, ...] | None = field(init=False)
    fill: Color | None = field(init=False)
    picture: str | Gradient | None = field(init=False)  # a background image that `fill` cannot stand for
    edges: Edges | None = field(init=False)  # None if they hold percentages
    has_border: bool = field(init=False)
    decorated: bool = field(init=False)
    is_layer: bool = field(init=False)  # it has its place in the flow, but is painted apart from it
    has_effects: bool = field(init=False)
    has_width: bool = field(init=False)
    has_height: bool = field(init=False)
    in_flow: bool = field(init=False)
    spaced: bool = field(init=False)
    is_legible: bool = field(init=False)
    plain_ink: bool = field(init=False)  # its text is visible and has no underline or the like
    plain_text: bool = field(init=False)  # white space collapses and letters stay as typed
    plain_lines: bool = field(init=False)  # nothing but its words decides where a line ends
    line_shift: float = field(init=False)  # the share of a line's free space that goes to its left

    _variants: dict[object, "Style"] = field(init=False)

    def but(self, **changes: object) -> "Style":
        """This style with some fields changed, none of which may choose the font."""
        key = tuple(changes.items())
        if (variant := self._variants.get(key)) is None:
            variant = self._variants[key] = copy(self)
            for name, value in changes.items():
                setattr(variant, name, value)
            variant._derive()
        return variant

    def bare(self) -> "Style":
        """The style of a box that layout puts inside this one: the same text, and nothing else."""
        if (variant := self._variants.get(None)) is None:
            variant = self._variants[None] = self.inherit()
            variant.display, variant.font = "block", self.font
            variant.text_decoration_line = self.text_decoration_line
            variant.text_decoration_color = self.text_decoration_color
            variant._derive()
        return variant

    def inherit(self) -> "Style":
        child = Style()
        for name in INHERITED:
            setattr(child, name, getattr(self, name))
        return child

    def edges_in(self, width: float) -> Edges:
        """The edges inside a containing block of this width."""
        margins = (self.margin_top, self.margin_right, self.margin_bottom, self.margin_left)
        paddings = (self.padding_top, self.padding_right, self.padding_bottom, self.padding_left)
        return Edges(
            *(resolve(margin or 0.0, width) for margin in margins),
            *(max(resolve(pad, width), 0.0) + border.width for pad, border in zip(paddings, self.borders, strict=True)),
        )

    def text_width(self, text: str) -> float:
        width = self.font.width(text) * self.font_size
        if self.spaced:
            width += self.letter_spacing * self.font.spacing_count(text) + self.word_spacing * text.count(" ")
        return width

    def finish(self, fonts: FontBook) -> "Style":
        self.font = fonts.select(self.font_family, self.font_weight, self.font_style != "normal")
        self._derive()
        return self

    def _derive(self) -> None:
        self._variants = {}
        self._derive_text()
        self.borders = (self._border("top"), self._border("right"), self._border("bottom"), self._border("left"))
        self.has_border = any(border.width for border in self.borders)
        radii = tuple(getattr(self, f"border_{corner.replace('-', '_')}_radius") for corner in CORNERS)
        self.radii = radii if any(radii) else None
        image, wash = self.background_image, None
        if isinstance(image, Gradient) and image.is_even and self._background_covers():
            wash = image.mean
        self.picture = None if wash else image
        fill = layered(layered(self.background_color, wash), self.box_shadow)
        visible = self.visibility == "visible"
        self.fill = fill if fill and fill[3] and visible else None
        self.decorated = visible and bool(self.fill or self.has_border or self.background_image)
        self.edges = edges if (edges := self.edges_in(0.0)) == self.edges_in(100.0) else None
        clips = self.overflow != "visible"
        self.is_layer = self.position == "relative" or self.is_raised
        self.has_effects = self.opacity < 1 or bool(self.transform) or self.is_layer or clips
        self.has_width = (self.width, self.min_width, self.max_width) != (None, None, None) or self.fits_content
        self.has_height = self.height is not None or self.min_height is not None
        self.in_flow = self.floats == "none" and self.position in ("static", "relative")

    def _background_covers(self) -> bool:
        """Whether an image with no size of its own leaves none of the box bare."""
        if self.background_repeat == "repeat" or isinstance(self.background_size, str):
            return True
        return all(size is None or (isinstance(size, Relative) and size.share >= 1) for size in self.background_size)

    def _derive_text(self) -> None:
        font = self.font
        natural = (font.ascent + font.descent) * self.font_size
        if self.line_height is None:
            self.leading = natural + font.line_gap * self.font_size
        else:
            self.leading = resolve(self.line_height, self.font_size)
        self.above = font.ascent * self.font_size + (self.leading - natural) / 2
        self.spaced = bool(self.letter_spacing or self.word_spacing)
        self.is_legible = self.visibility == "visible" and self.font_size > 0 and self.color[3] > 0
        self.plain_ink = self.is_legible and not self.text_decoration_line
        self.plain_text = self.white_space in ("normal", "nowrap") and self.text_transform == "none"
        self.plain_lines = not (self.spaced or self.text_indent or self.word_break == "break-all")
        start = 1.0 if self.direction == "rtl" else 0.0
        shifts = {"left": 0.0, "center": 0.5, "right": 1.0, "end": 1 - start}
        self.line_shift = shifts.get(self.text_align.removeprefix("-webkit-"), start)

    def _border(self, side: str) -> Border:
        style = getattr(self, f"border_{side}_style")
        width = 0.0 if style in ("none", "hidden") else getattr(self, f"border_{side}_width")
        return Border(width, style, getattr(self, f"border_{side}_color") or self.color)
