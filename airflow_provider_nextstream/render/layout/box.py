"""The box: what every kind of layout makes, pagination cuts and the painter draws."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Self, TypeAlias

from airflow_provider_nextstream.render.style.computed import Edges, Style
from airflow_provider_nextstream.render.style.values import Length, Relative, resolve

if TYPE_CHECKING:
    from airflow_provider_nextstream.render.layout.floats import Flow

# Plain tuples, since there is one of each for every table cell.
# x, baseline, text, style, width, space added to each word by justification, right to left
Run: TypeAlias = tuple[float, float, str, Style, float, float, bool]
# top, bottom, baseline, runs
Line: TypeAlias = tuple[float, float, float, list[Run]]
Mark: TypeAlias = tuple[str, str, object]  # kind, name and value, which the page that it lands on takes up
Widths: TypeAlias = tuple[float, float]  # the least that breaks no word, and the most that is of use

EPSILON = 0.01
# Of the spare height in a cell or margin box, how much goes above its content.
VERTICAL_SHARES: dict[object, float] = {"middle": 0.5, "bottom": 1.0}
# A box too narrow for an amount or a date widens rather than breaking it. Longer words wrap.
_LONGEST_KEPT_WORD_EMS = 10
_DEEPEST_CHART = 6  # levels of boxes


@dataclass(slots=True, eq=False)
class Extra:
    """What few boxes have."""

    link: str | None = None
    anchor: str | None = None
    marks: list[Mark] = field(default_factory=list)
    marker: "Box | None" = None  # of a list item
    stands_for: "Box | None" = None  # the absolutely positioned box whose place in the flow this is
    overlays: list["Box"] = field(default_factory=list)  # positioned boxes, placed relative to this one
    on_page: bool = False  # its y is relative to the page area instead
    serial: int = 0  # document order, which decides among equal z-indexes
    cramped: bool = False  # it is narrower than a character of its text, or shares its place
    elsewhere: tuple[float, float] = (0.0, 0.0)  # its height on earlier and on later pages, if it has a picture
    cuts_amount: bool = False  # one of its lines ends in the middle of an amount

    def divided(self, later: list["Box"]) -> tuple["Extra", "Extra"]:
        """For the two halves of a box that a page break cuts. `later` are the overlays of the second."""
        first = replace(self, overlays=[overlay for overlay in self.overlays if overlay not in later])
        return first, replace(self, overlays=later, anchor=None, marks=[], marker=None)


class Box:
    """`x` and `y` place the border box within the parent's. Content is drawn `scroll` higher than it was laid out."""

    __slots__ = (
        "backlog",
        "extra",
        "forced",
        "height",
        "lines",
        "parts",
        "scroll",
        "spill",
        "style",
        "text",
        "width",
        "x",
        "y",
    )

    side_by_side = False  # whether a page break cuts every part, rather than falling between two

    def __init__(self, style: Style, text: str = "") -> None:
        self.style = style
        self.text = text  # all of its content, if that is one run of text in its own style
        self.x = self.y = self.width = self.height = self.scroll = 0.0
        self.spill = 0.0  # how far floats hang out below
        self.parts: Sequence[Box] = ()
        self.lines: Sequence[Line] = ()
        self.extra: Extra | None = None
        self.forced: tuple[str, str] | None = None  # the forced breaks before and after, if it has or holds any
        self.backlog: tuple[Sequence[Box], int] | None = None  # on what a page break left: more parts, from an index

    def content_widths(self) -> Widths:
        return 0.0, 0.0

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: "Flow | None") -> float:
        """Lay out the content in the content box, whose height may be known. Returns the height that it takes."""
        return 0.0

    def stretch(self, height: float) -> None:
        self.height = max(self.height, height)

    def fill(self, height: float, edges: Edges) -> None:
        """Stretch to a height that percentages inside it refer to, as those of a chart's bars do."""
        if height > self.height + EPSILON and self.has_bars():
            inset = edges.top + edges.bottom
            frame = edges.left, edges.top, self.width - edges.left - edges.right
            self.height = self.arrange(*frame, height - inset, None) + inset
            if self.height > height + EPSILON:  # they would run over what follows
                self.height = self.arrange(*frame, None, None) + inset
        self.stretch(height)

    def has_bars(self) -> bool:
        """Whether a child has a percentage height, and it is shallow enough to be laid out again at little cost."""
        children = self.children()
        return any(isinstance(child.style.height, Relative) for child in children) and _is_shallow(children)

    def children(self) -> Sequence["Box"]:
        """Those that it lays out against its own height."""
        return ()

    def shown(self) -> Sequence["Box"]:
        return self.parts

    def need_extra(self) -> Extra:
        if self.extra is None:
            self.extra = Extra()
        return self.extra

    def __copy__(self) -> Self:
        """Several times as fast as copy's own way, which goes through the pickle protocol."""
        kind: type = type(self)
        twin = object.__new__(type(self))
        for name in _slots_of(kind):
            setattr(twin, name, getattr(self, name, None))
        return twin

    def moved(self, y: float) -> Self:
        twin = copy(self)
        twin.y = y
        return twin

    def edges(self, containing: float) -> Edges:
        return self.style.edges or self.style.edges_in(containing)

    def top_margin(self, containing: float) -> float:
        return self.edges(containing).margin_top

    def lay_out(self, width: float, edges: Edges, basis: float | None, flow: "Flow | None" = None) -> None:
        """`width` is that of the border box; `basis` is what a percentage height refers to.

        A height is only ever a least height: a box grows rather than clipping its text or letting it run over.
        """
        style = self.style
        inset = edges.top + edges.bottom
        inner_width = width - edges.left - edges.right
        self.width = width
        if not style.has_height:
            self.height = self.arrange(edges.left, edges.top, inner_width, None, flow) + inset
            return
        asked = self.border_size(style.height, basis, inset)
        content = self.arrange(edges.left, edges.top, inner_width, None if asked is None else asked - inset, flow)
        self.height = content + inset
        self.stretch(max(asked or 0.0, self.border_size(style.min_height, basis, inset) or 0.0))
        self.spill = max(self.spill - (self.height - content - inset), 0.0)

    def border_size(self, size: Length | None, basis: float | None, inset: float) -> float | None:
        """A width or height from the style as the size of the border box, or None if it gives none."""
        if size is None or (basis is None and isinstance(size, Relative)):
            return None
        points = resolve(size, basis or 0.0)
        return max(points, inset) if self.style.box_sizing == "border-box" else max(points, 0.0) + inset

    def bound_width(self, width: float, containing: float | None, inset: float) -> float:
        most = self.border_size(self.style.max_width, containing, inset)
        least = self.border_size(self.style.min_width, containing, inset)
        return max(width if most is None else min(width, most), least or 0.0)

    def choose_width(self, room: float, containing: float, edges: Edges, *, shrink: bool) -> float:
        """The width of the border box, given the room between its margins. Text never gets more than that room."""
        style = self.style
        if not (shrink or style.has_width):
            return room
        inset = edges.left + edges.right
        width = self.border_size(style.width, containing, inset)
        if width is None:
            width = min(self.content_widths()[1] + inset, room) if shrink or style.fits_content else room
        width = self.bound_width(width, containing, inset)
        if width > room + EPSILON:
            return max(room, inset) if self.content_widths()[1] else width
        return min(self._keep_short_words(width, inset), room)

    def outer_widths(self) -> Widths:
        """What the box asks of a parent that fits its content, margins included."""
        style, edges = self.style, self.edges(0.0)
        inset, margins = edges.left + edges.right, edges.margin_left + edges.margin_right
        if (width := self.border_size(style.width, None, inset)) is not None:
            least = most = self._keep_short_words(width, inset)
        else:
            least, most = self.content_widths()
            least, most = least + inset, most + inset
        if style.has_width:
            least, most = self.bound_width(least, None, inset), self.bound_width(most, None, inset)
        return least + margins, most + margins

    def _keep_short_words(self, width: float, inset: float) -> float:
        longest = _LONGEST_KEPT_WORD_EMS * self.style.font_size
        if width - inset >= longest or self.style.overflow_wrap != "normal":
            return width
        word = self.content_widths()[0]
        return max(width, word + inset) if word <= longest else width

    def baseline(self, *, last: bool = False) -> float | None:
        if self.lines:
            return self.lines[-1 if last else 0][2] - self.scroll
        parts = self.shown()
        for part in reversed(parts) if last else parts:
            if part.style.in_flow and (found := part.baseline(last=last)) is not None:
                return part.y + found - self.scroll
        return None

    def marks(self) -> list[Mark]:
        """Its own, and those of the boxes in it."""
        found = list(self.extra.marks) if self.extra else []
        for part in (*self.shown(), *self.extra.overlays) if self.extra else self.shown():
            if part.extra or not part.lines or part.parts:
                found += part.marks()
        return found


class Strip(Box):
    """Boxes side by side: a line of flex items, of grid items, or of text with inline boxes."""

    __slots__ = ()
    side_by_side = True


@cache
def _slots_of(kind: type) -> list[str]:
    return [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]


def _is_shallow(boxes: Sequence[Box], depth: int = _DEEPEST_CHART) -> bool:
    return not boxes or (depth > 0 and all(_is_shallow(box.parts, depth - 1) for box in boxes))


def share_shortfall(least: Sequence[float], room: float) -> list[float]:
    """Narrow the widest until all fit, so that a long URL wraps and the amounts beside it do not."""
    remaining = max(room, 0.0)
    cap = remaining
    for index, width in enumerate(sorted(least)):
        cap = remaining / (len(least) - index)
        if width > cap:
            break
        remaining -= width
    return [min(width, cap) for width in least]


def auto_margin_shift(before: Length | None, after: Length | None, free: float) -> float | None:
    """How far auto margins move a box into the free space, or None if neither is auto."""
    if before is not None:
        return None if after is not None else 0.0
    return max(free, 0.0) / (2 if after is None else 1)
