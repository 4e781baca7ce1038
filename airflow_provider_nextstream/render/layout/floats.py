"""The floats of one formatting context, and the room that they leave."""

from typing import NamedTuple

from airflow_provider_nextstream.render.layout.box import EPSILON, Box

_MOST_FLOATS_TRACKED = 32


class Obstacle(NamedTuple):
    box: Box
    side: str
    edge: float  # the x of the side that faces the text
    top: float
    bottom: float


class Floats:
    def __init__(self) -> None:
        self.obstacles: list[Obstacle] = []
        self.floor = float("-inf")  # nothing may go above this, as the floats there are forgotten
        self.bottom = float("-inf")


class Flow(NamedTuple):
    """A block's view of the floats around it: methods take and give positions relative to its border box."""

    floats: Floats
    x: float = 0.0
    y: float = 0.0
    joins_top: bool = False  # the first child's top margin has collapsed with the block's own
    joins_bottom: bool = False

    def is_clear_from(self, top: float) -> bool:
        return self.floats.bottom <= self.y + top + EPSILON

    def clearance(self, sides: str) -> float:
        bottoms = [each.bottom for each in self.floats.obstacles if sides in (each.side, "both")]
        return max([self.floats.floor, *bottoms]) - self.y

    def raise_floats(self, top: float) -> None:
        """A background from `top` down passes behind the floats that reach there."""
        for each in self.floats.obstacles:
            if each.bottom > self.y + top + EPSILON and not each.box.style.is_raised:
                each.box.style = each.box.style.but(is_raised=True)

    def find_room(
        self, left: float, right: float, top: float, needed: float, height: float
    ) -> tuple[float, float, float]:
        """The left, right and top of the highest place, from `top` down, that has the width needed or no floats."""
        y = max(top + self.y, self.floats.floor)
        while True:
            beside = [each for each in self.floats.obstacles if each.top < y + height and each.bottom > y + EPSILON]
            start = max([left, *(each.edge - self.x for each in beside if each.side == "left")])
            end = min([right, *(each.edge - self.x for each in beside if each.side == "right")])
            if not beside or end - start + EPSILON >= needed:
                return start, end, y - self.y
            y = min(each.bottom for each in beside)

    def place(self, box: Box, left: float, width: float, top: float, basis: float | None) -> None:
        """Lay out a floated box within the content box at `left`, no higher than `top`."""
        edges, floats, side = box.edges(width), self.floats, box.style.floats
        margins = edges.margin_left + edges.margin_right
        box.lay_out(box.choose_width(width - margins, width, edges, shrink=True), edges, basis)
        outer_width, outer_height = box.width + margins, box.height + edges.margin_top + edges.margin_bottom
        if floats.obstacles:
            top = max(top, floats.obstacles[-1].top - self.y)
        if box.style.clear != "none":
            top = max(top, self.clearance(box.style.clear))
        start, end, top = self.find_room(left, left + width, top, outer_width, outer_height)
        x = start if side == "left" else end - outer_width
        box.x, box.y = x + edges.margin_left, top + edges.margin_top
        edge = x + outer_width if side == "left" else x
        floats.obstacles.append(Obstacle(box, side, edge + self.x, top + self.y, top + self.y + outer_height))
        floats.bottom = max(floats.bottom, top + self.y + outer_height)
        if len(floats.obstacles) > _MOST_FLOATS_TRACKED:
            passed = [each for each in floats.obstacles if each.bottom <= top + self.y]
            floats.floor = max([floats.floor, *(each.bottom for each in passed)])
            floats.obstacles = [each for each in floats.obstacles if each.bottom > top + self.y]
