"""Absolutely positioned boxes, which are placed once the flow is laid out."""

from typing import NamedTuple

from airflow_provider_nextstream.render.layout.box import Box, auto_margin_shift
from airflow_provider_nextstream.render.layout.picture import Picture
from airflow_provider_nextstream.render.style.values import Length, resolve


class Area(NamedTuple):
    """A containing block: the padding box of `owner`, or with no owner the page area."""

    owner: Box | None
    left: float
    top: float
    width: float
    height: float


def place_positioned(box: Box, area: Area, x: float = 0.0, y: float = 0.0) -> None:
    """`x` and `y` locate the content of the box's parent within that of the area's owner."""
    x, y = x + box.x, y + box.y - box.scroll
    if box.extra and (positioned := box.extra.stands_for):
        place(positioned, area, x, y, rtl=box.style.direction == "rtl")
        extra, style = positioned.need_extra(), positioned.style
        is_anchored = style.top is not None or style.bottom is not None
        if is_anchored and area.owner:
            area.owner.need_extra().overlays.append(positioned)
        else:
            # It stays with its place in the flow, and so lands on the same page.
            box.extra.overlays = [positioned]
            extra.on_page = is_anchored
            positioned.x -= x
            positioned.y -= 0.0 if is_anchored else y
        return
    if box.style.position != "static" or box.style.transform:
        top, right, bottom, left = (border.width for border in box.style.borders)
        area = Area(box, left, top + box.scroll, box.width - left - right, box.height - top - bottom)
        x = y = 0.0
        if box.extra:
            box.extra.overlays = []
    for part in box.shown():
        if not part.text:
            place_positioned(part, area, x, y)


def place(box: Box, area: Area, static_x: float = 0.0, static_y: float = 0.0, *, rtl: bool = False) -> None:
    """Size and place one box. Where it names no side, it stays at the static position, its right edge if `rtl`."""
    style, edges = box.style, box.edges(area.width)
    left, right = _offsets(style.left, style.right, area.width)
    top, bottom = _offsets(style.top, style.bottom, area.height)
    if rtl and left is None and right is None:
        right = area.left + area.width - static_x
    across, down = edges.margin_left + edges.margin_right, edges.margin_top + edges.margin_bottom
    start = static_x - area.left if left is None and right is None else left or 0.0
    room = area.width - start - (right or 0.0) - across
    if style.width is not None or isinstance(box, Picture):
        room = float("inf")
    elif left is None or right is None:
        room = max(room, box.outer_widths()[0] - across)
    width = box.choose_width(room, area.width, edges, shrink=left is None or right is None)
    box.lay_out(width, edges, area.height)
    if top is not None and bottom is not None and style.height is None:
        box.fill(area.height - top - bottom - down, edges)

    x = _position(left, right, area.width - box.width - across, style.margin_left, style.margin_right)
    y = _position(top, bottom, area.height - box.height - down, style.margin_top, style.margin_bottom)
    box.x = edges.margin_left + (static_x if x is None else area.left + x)
    box.y = edges.margin_top + (static_y if y is None else area.top + y)
    place_positioned(box, area)


def _offsets(first: Length | None, second: Length | None, whole: float) -> tuple[float | None, float | None]:
    return None if first is None else resolve(first, whole), None if second is None else resolve(second, whole)


def _position(
    start: float | None, end: float | None, free: float, margin_before: Length | None, margin_after: Length | None
) -> float | None:
    if start is None:
        return None if end is None else free - end
    if end is None:
        return start
    return start + (auto_margin_shift(margin_before, margin_after, free - start - end) or 0.0)
