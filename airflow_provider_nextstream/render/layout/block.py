"""Normal flow: a box that holds either lines of text or blocks, one below the other."""

from collections.abc import Sequence
from math import inf

from airflow_provider_nextstream.render.layout.box import EPSILON, Box, Widths, auto_margin_shift
from airflow_provider_nextstream.render.layout.floats import Floats, Flow
from airflow_provider_nextstream.render.layout.inline import Paragraph, inline_widths, wrap_text
from airflow_provider_nextstream.render.layout.pieces import Piece, Segment
from airflow_provider_nextstream.render.style.computed import Edges, Style

_NARROW_LETTER = 0.45  # of the font size


class Text(Box):
    """A block whose whole content is its `text`, with white space collapsed already."""

    __slots__ = ()

    def segments(self) -> Sequence[Segment]:
        return [[Piece(self.text, self.style, None)]] if self.text else ()

    def content_widths(self) -> Widths:
        return inline_widths(self.segments(), self.style)

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        style, text = self.style, self.text
        if text and style.plain_lines and (flow is None or flow.is_clear_from(top)):
            # Text that is likely to wrap is measured only word by word.
            size = style.font_size
            used = style.font.width(text) * size if len(text) * size * _NARROW_LETTER < width else inf
            if used <= width + EPSILON:
                x, baseline = left + (width - used) * style.line_shift, top + style.above
                run = (x, baseline, text, style, used, 0.0, style.direction == "rtl")
                self.lines = ((top, top + style.leading, baseline, [run]),)
                return style.leading
            if lines := wrap_text(text, style, left, top, width):
                self.lines = lines
                return len(lines) * style.leading
        paragraph = Paragraph(self, left, top, width, flow)
        paragraph.set(self.segments(), height)
        return paragraph.bottom - top


class RichText(Text):
    """A block of inline content with several styles, forced line breaks or inline boxes."""

    __slots__ = ("_segments", "_widths")

    def __init__(self, style: Style, segments: Sequence[Segment]) -> None:
        super().__init__(style)
        self._segments = segments
        self._widths: Widths | None = None

    def segments(self) -> Sequence[Segment]:
        return self._segments

    def children(self) -> Sequence[Box]:
        return [piece.box for segment in self._segments for piece in segment if piece.box]

    def content_widths(self) -> Widths:
        if self._widths is None:
            self._widths = inline_widths(self._segments, self.style)
        return self._widths


class Block(Box):
    __slots__ = ("_last_margin", "_widths")

    def __init__(self, style: Style, children: Sequence[Box]) -> None:
        super().__init__(style)
        self.parts = children
        self._widths: Widths | None = None
        self._last_margin = 0.0  # the last child's bottom margin, where it collapses with the block's own

    def content_widths(self) -> Widths:
        if self._widths is None:
            least = most = floated = 0.0
            for child in self.parts:
                child_least, child_most = child.outer_widths()
                if child.style.clear != "none":
                    floated = 0.0
                least, most = max(least, child_least), max(most, floated + child_most)
                floated = 0.0 if child.style.in_flow else floated + child_most
            self._widths = least, most
        return self._widths

    def children(self) -> Sequence[Box]:
        return self.parts

    def top_margin(self, containing: float) -> float:
        edges = self.edges(containing)
        if not edges.top and _shares_flow(self):
            for child in self.parts:
                if child.style.in_flow:
                    return _collapse(edges.margin_top, child.top_margin(containing))
        return edges.margin_top

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        around = flow or Flow(Floats())
        y = reach = top
        margin = 0.0
        at_top = around.joins_top
        for child in self.parts:
            style = child.style
            if not style.in_flow:
                child.x, child.y = left, y + margin
                if style.floats != "none":
                    around.place(child, left, width, child.y, height)
                    reach = max(reach, child.y + child.height)
                elif style.direction == "rtl":
                    child.x += width
                continue
            edges = style.edges or style.edges_in(width)
            if not at_top:
                margin = _collapse(margin, child.top_margin(width))
            child.y = y + margin
            if style.clear != "none" and (clearance := around.clearance(style.clear)) > child.y:
                child.y = y = clearance
                margin = 0.0
            at_top = False
            bottom_margin = self._place(child, edges, left, width, height, around)
            if child.height or not _shares_flow(child):
                y, margin = child.y + child.height, bottom_margin
            else:
                margin = _collapse(margin, bottom_margin)
            if child.spill:
                reach = max(reach, child.y + child.height + child.spill)
        if around.joins_bottom:
            self._last_margin = margin
        else:
            y += margin
        if flow is None:
            y = max(y, around.floats.bottom)
        self.spill = max(reach - y, 0.0)
        return max(y - top, 0.0)

    def _place(self, child: Box, edges: Edges, left: float, width: float, basis: float | None, flow: Flow) -> float:
        """Lay out a child whose y is set. Returns its bottom margin."""
        style, shares_flow = child.style, _shares_flow(child)
        start, end = left + edges.margin_left, left + width - edges.margin_right
        if not shares_flow and not flow.is_clear_from(child.y):
            # Its height is not known yet, so it keeps clear of every float that reaches below its top.
            needed = child.choose_width(end - start, width, edges, shrink=False)
            if style.width is None:
                needed = min(needed, child.content_widths()[0] + edges.left + edges.right)
            start, end, child.y = flow.find_room(start, end, child.y, needed, inf)
        child_width = child.choose_width(end - start, width, edges, shrink=False)
        child.x = start
        if free := end - start - child_width:
            shift = auto_margin_shift(style.margin_left, style.margin_right, free)
            child.x += shift if shift is not None else free * (self.style.direction == "rtl")
        if not shares_flow:
            child.lay_out(child_width, edges, basis)
            return edges.margin_bottom
        if style.decorated:
            flow.raise_floats(child.y)
        joins_bottom = not edges.bottom and not style.has_height
        inner = Flow(flow.floats, flow.x + child.x, flow.y + child.y, not edges.top, joins_bottom)
        child.lay_out(child_width, edges, basis, inner)
        if joins_bottom and isinstance(child, Block):
            return _collapse(edges.margin_bottom, child._last_margin)
        return edges.margin_bottom


def _shares_flow(box: Box) -> bool:
    """Whether the floats around it reach into it, and its children's margins out of it."""
    style = box.style
    return isinstance(box, Text | Block) and style.display in ("block", "list-item") and style.overflow == "visible"


def _collapse(first: float, second: float) -> float:
    if first < 0 or second < 0:
        return max(first, second, 0.0) + min(first, second)
    return first if first > second else second
