"""What is added to each page once the flow is cut: margin boxes, running elements and fixed elements."""

from airflow_provider_nextstream.render.layout.block import Block
from airflow_provider_nextstream.render.layout.box import EPSILON, Box, share_shortfall
from airflow_provider_nextstream.render.layout.builder import Builder, Repeated, Source
from airflow_provider_nextstream.render.layout.content import Content
from airflow_provider_nextstream.render.layout.counters import Counters, PageValues
from airflow_provider_nextstream.render.layout.positioning import Area, place, place_positioned
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.pages import PageStyle

_VERTICAL_SHARES: dict[object, float] = {"middle": 0.5, "bottom": 1.0}

Rectangle = tuple[float, float, float, float]  # x, y, width, height


class Furniture:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._unchanging: dict[object, Box] = {}  # laid out once, since no page number or string is in them

    def fixed_boxes(self, page: PageStyle, values: PageValues) -> list[Box]:
        """Placed relative to the page area."""
        boxes = []
        for index, repeated in enumerate(self._source.fixed):
            key = (index, page.width, page.height)
            if (box := self._unchanging.get(key)) is None:
                builder = Builder(self._source, values, repeated.counters.copy(), in_flow=False)
                box = builder.box(repeated.node, repeated.element)
                place(box, Area(None, 0.0, 0.0, page.width, page.height))
                if not builder.depends_on_page:
                    self._unchanging[key] = box
            boxes.append(box)
        return boxes

    def margin_boxes(self, page: PageStyle, values: PageValues) -> tuple[list[Box], bool]:
        """Placed relative to the paper. Also whether any is too tall for its margin."""
        boxes = {name: self._build(style, values) for name, style in page.margin_boxes.items()}
        overflows = False
        for name, (x, y, width, height) in _rectangles(boxes, page).items():
            box = boxes[name]
            edges = box.edges(width)
            height -= edges.margin_top + edges.margin_bottom
            box.lay_out(width - edges.margin_left - edges.margin_right, edges, height)
            box.x, box.y = x + edges.margin_left, y + edges.margin_top
            free, share = height - box.height, _VERTICAL_SHARES.get(box.style.vertical_align, 0.0)
            if free < -EPSILON:
                overflows = True
                box.y = max(min(box.y + free * share, page.style.size[1] - box.height), 0.0)
            elif box.style.has_height:
                box.y += free * share
            else:
                box.scroll, box.height = -free * share, height
            if self._source.has_layers:
                box.style = box.style.but(position="absolute")
                place_positioned(box, Area(None, 0.0, 0.0, width, height))
        return list(boxes.values()), overflows

    def _build(self, style: Style, values: PageValues) -> Box:
        parts = style.content or ()
        if parts and parts[0][0] == "element":
            repeated = values.pick(*parts[0])
            if not isinstance(repeated, Repeated):
                return Block(style, ())
            builder = Builder(self._source, values, repeated.counters.copy(), in_flow=False)
            box = builder.box(repeated.node, repeated.element)
            box.style = box.style.but(position="static")
            return Block(style, [box])
        content = Content(style)
        Builder(self._source, values, Counters(), in_flow=False).add_generated(content, style, None)
        return content.as_block()


def _rectangles(boxes: dict[str, Box], page: PageStyle) -> dict[str, Rectangle]:
    (paper_width, paper_height), margins = page.style.size, page.margins
    width = paper_width - margins.margin_left - margins.margin_right
    height = paper_height - margins.margin_top - margins.margin_bottom
    rows = {"top": (0.0, margins.margin_top), "bottom": (margins.margin_top + height, margins.margin_bottom)}
    columns = {"left": (0.0, margins.margin_left), "right": (margins.margin_left + width, margins.margin_right)}
    found: dict[str, Rectangle] = {}
    for edge, (y, depth) in rows.items():
        names = [f"{edge}-{place}" for place in ("left", "center", "right")]
        if any(name in boxes for name in names):
            left, center, right = _share_width([boxes.get(name) for name in names], width)
            for name, x, size in zip(
                names, (0.0, (width - center) / 2, width - right), (left, center, right), strict=True
            ):
                found[name] = (margins.margin_left + x, y, size, depth)
        for side, (x, size) in columns.items():
            found[f"{edge}-{side}-corner"] = (x, y, size, depth)
    for side, (x, size) in columns.items():
        names = [f"{side}-{place}" for place in ("top", "middle", "bottom")]
        present = [name for name in names if name in boxes]
        for index, name in enumerate(names if present else ()):
            extent = (0.0, height) if len(present) == 1 else (index * height / 3, height / 3)
            found[name] = (x, margins.margin_top + extent[0], size, extent[1])
    return {name: found[name] for name in boxes}


def _share_width(boxes: list[Box | None], width: float) -> list[float]:
    """For the left, centre and right box. The centre one is centred, so the other two are given equal room."""
    asked: list[float | None] = []
    for box in boxes:
        edges = box.edges(width) if box else None
        size = box.border_size(box.style.width, width, edges.left + edges.right) if box and edges else 0.0
        asked.append(size + edges.margin_left + edges.margin_right if size is not None and edges else size)
    if asked.count(None) == 1 and sum(box is not None for box in boxes) == 1:
        return [width if size is None else size for size in asked]
    wanted = [
        box.outer_widths()[1] if box and size is None else size or 0.0 for box, size in zip(boxes, asked, strict=True)
    ]
    loose = [size is None for size in asked]
    if boxes[1]:
        wanted[0] = wanted[2] = max(wanted[0], wanted[2])
        loose[0] = loose[2] = loose[0] or loose[2]
    if sum(wanted) > width:
        wanted = share_shortfall(wanted, width)
    elif weight := sum(size or 1.0 for size, is_loose in zip(wanted, loose, strict=True) if is_loose):
        free = width - sum(wanted)
        wanted = [size + free * (size or 1.0) * is_loose / weight for size, is_loose in zip(wanted, loose, strict=True)]
    return [size if limit is None else min(size, limit) for size, limit in zip(wanted, asked, strict=True)]
