"""The pieces that a page break leaves of a box.

Cutting a box gives a head and a tail, both copies. The tail keeps its bottom where the whole box had it, and scrolls
its content to match, so nothing after it has to move and a page costs only what is on it.
"""

from collections.abc import Sequence
from copy import copy
from typing import TypeAlias

from airflow_provider_nextstream.render.layout.box import EPSILON, Box
from airflow_provider_nextstream.render.layout.breaks import has_ink
from airflow_provider_nextstream.render.layout.table import Table
from airflow_provider_nextstream.render.layout.table_rows import Row

Backlog: TypeAlias = tuple[Sequence[Box], int]

NO_BACKLOG: Backlog = ((), 0)
_FLOATS_LOOKED_PAST = 64
_OPEN_BELOW = {"border_bottom_style": "none", "border_bottom_left_radius": 0.0, "border_bottom_right_radius": 0.0}
_OPEN_ABOVE = {"border_top_style": "none", "border_top_left_radius": 0.0, "border_top_right_radius": 0.0}


def halves(
    box: Box, room: float, heads: list[Box], tails: list[Box], backlog: Backlog, top: float | None = None
) -> tuple[Box, Box | None]:
    """`top` is where the tail starts, if that is above its first part."""
    head = copy(box)
    head.parts, head.backlog, head.height = heads, None, max(min(box.height, room), 0.0)
    head.spill = max(min(box.height + box.spill, room) - head.height, 0.0)
    overlays = box.extra.overlays if box.extra else []
    later = [each for each in overlays if _belongs_later(each, room + box.scroll)]
    tops = [part.y for part in (*tails, *later) if part.height or part.spill or part.parts]
    tops += [] if top is None else [top]
    if not (tops or tails or backlog[0]):
        return head, None
    tail = copy(box)
    tail.parts, tail.lines, tail.backlog = tails, (), backlog
    tail.scroll = min(tops, default=room + box.scroll)
    distance = tail.scroll - box.scroll
    tail.y, tail.height = box.y + distance, box.height - distance
    if box.extra:
        head.extra, tail.extra = box.extra.divided(later)
    if box.style.picture:
        above, below = head.need_extra().elsewhere
        head.need_extra().elsewhere = above, below + tail.height
        tail.need_extra().elsewhere = above + head.height, below
    if box.style.decorated and tail.height > 0 and not isinstance(box, Table):
        head.style, tail.style = box.style.but(**_OPEN_BELOW), box.style.but(**_OPEN_ABOVE)
    return head, tail


def take(box: Box, limit: float) -> tuple[list[Box], Backlog]:
    """The parts that this page might hold, with the first that it cannot; and the others."""
    parts, (source, start) = (list(box.parts), box.backlog) if box.backlog else ([], (box.parts, 0))
    if box.side_by_side and not isinstance(box, Row):
        return [*parts, *source[start:]], NO_BACKLOG
    # Floats may lie below the page while what follows them is still on it.
    stop, below = start, sum(_weight_below(part, limit) for part in parts)
    while stop < len(source) and below < _FLOATS_LOOKED_PAST:
        if source[stop].y > limit:
            below += _weight_below(source[stop], limit)
        stop += 1
    return [*parts, *source[start:stop]], (source, stop) if stop < len(source) else NO_BACKLOG


def _weight_below(part: Box, limit: float) -> int:
    if part.y <= limit or not (part.height or part.spill):
        return 0
    return _FLOATS_LOOKED_PAST if part.style.in_flow and has_ink(part) else 1


def whole(box: Box) -> Box:
    if not box.backlog:
        return box
    source, start = box.backlog
    joined = copy(box)
    joined.parts, joined.backlog = [*map(whole, box.parts), *source[start:]], None
    return joined


def emptied(cell: Box, top: float) -> Box:
    rest = Box(cell.style.but(**_OPEN_ABOVE))
    rest.x, rest.y, rest.width, rest.height = cell.x, top, cell.width, cell.y + cell.height - top
    rest.backlog = NO_BACKLOG
    return rest


def _belongs_later(overlay: Box, limit: float) -> bool:
    is_on_page = overlay.extra is not None and overlay.extra.on_page
    return not is_on_page and overlay.y + overlay.height > limit + EPSILON and has_ink(overlay)
