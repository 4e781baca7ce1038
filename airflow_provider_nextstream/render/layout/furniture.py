"""What is added to each page once the flow is cut: margin boxes, running elements and fixed elements."""

from airflow_provider_nextstream.render.layout.box import EPSILON, VERTICAL_SHARES, Box, share_shortfall
from airflow_provider_nextstream.render.layout.builder import Builder
from airflow_provider_nextstream.render.layout.content import Content
from airflow_provider_nextstream.render.layout.counters import Counters, PageValues
from airflow_provider_nextstream.render.layout.generator import Generator
from airflow_provider_nextstream.render.layout.positioning import Area, place, place_positioned
from airflow_provider_nextstream.render.layout.source import Repeated, Source
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.pages import PageStyle

_ACROSS = ("left", "center", "right")
_DOWN = ("top", "middle", "bottom")

Rectangle = tuple[float, float, float, float]  # x, y, width, height


class Furniture:
    """Whatever holds no page number or string is laid out once, for all the pages that it is on."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._fixed: dict[tuple[int, float, float], Box] = {}
        self._built: dict[tuple[Style, int], Box] = {}
        self._placed: dict[tuple[Box, Rectangle], tuple[Box, bool]] = {}  # on the last page

    def fixed_boxes(self, page: PageStyle, values: PageValues) -> list[Box]:
        """Placed relative to the page area."""
        boxes = []
        for index, repeated in enumerate(self._source.fixed):
            key = (index, page.width, page.height)
            if (box := self._fixed.get(key)) is None:
                generator = Generator(self._source, values, repeated.counters.copy())
                box = Builder(self._source, generator).box(repeated.node, repeated.element)
                rtl = (repeated.element.parent or repeated.element).style.direction == "rtl"
                place(box, Area(None, 0.0, 0.0, page.width, page.height), page.width * rtl, rtl=rtl)
                if not generator.depends_on_page:
                    self._fixed[key] = box
            boxes.append(box)
        return boxes

    def margin_boxes(self, page: PageStyle, values: PageValues) -> tuple[list[Box], list[Box]]:
        """Placed relative to the paper; and those among them that are too tall for their margin."""
        built = {name: self._build(style, values) for name, style in page.margin_boxes.items()}
        last_page, self._placed = self._placed, {}
        for name, rectangle in _rectangles(built, page).items():
            key = (built[name], rectangle)
            self._placed[key] = last_page.get(key) or self._place(*key, paper_height=page.style.size[1])
        placed = self._placed.values()
        return [box for box, _ in placed], [box for box, is_too_tall in placed if is_too_tall]

    def _place(self, box: Box, rectangle: Rectangle, paper_height: float) -> tuple[Box, bool]:
        x, y, width, height = rectangle
        edges = box.edges(width)
        height -= edges.margin_top + edges.margin_bottom
        box.lay_out(width - edges.margin_left - edges.margin_right, edges, height)
        box.x, box.y, box.scroll = x + edges.margin_left, y + edges.margin_top, 0.0
        free, share = height - box.height, VERTICAL_SHARES.get(box.style.vertical_align, 0.0)
        if free < -EPSILON:
            box.y = max(min(box.y + free * share, paper_height - box.height), 0.0)
        elif box.style.has_height:
            box.y += free * share
        else:
            box.scroll, box.height = -free * share, height
        if self._source.has_absolutes:
            box.style = box.style.but(position="absolute")
            place_positioned(box, Area(None, 0.0, 0.0, width, height))
        return box, free < -EPSILON

    def _build(self, style: Style, values: PageValues) -> Box:
        parts = style.content or ()
        is_element = len(parts) == 1 and parts[0][0] == "element"
        repeated = values.pick(*parts[0]) if is_element else None
        if box := self._built.get((style, id(repeated))):
            return box
        generator = Generator(
            self._source, values, repeated.counters.copy() if isinstance(repeated, Repeated) else Counters()
        )
        builder, content = Builder(self._source, generator), Content(style)
        if isinstance(repeated, Repeated):
            running = builder.box(repeated.node, repeated.element)
            running.style = running.style.but(position="static")
            content.add_block(running)
        elif not is_element:
            builder.add_generated(content, style, None)
        box = content.as_block()
        if not generator.depends_on_page:
            self._built[style, id(repeated)] = box
        return box


def _rectangles(boxes: dict[str, Box], page: PageStyle) -> dict[str, Rectangle]:
    (paper_width, paper_height), (top, right, bottom, left) = page.style.size, page.margins[:4]
    width, height = paper_width - left - right, paper_height - top - bottom
    rows = {"top": (0.0, top), "bottom": (top + height, bottom)}
    columns = {"left": (0.0, left), "right": (left + width, right)}
    shares: dict[str, list[float]] = {}
    found: dict[str, Rectangle] = {}
    for name in boxes:
        edge, place, *corner = name.split("-")
        if corner:
            found[name] = (columns[place][0], rows[edge][0], columns[place][1], rows[edge][1])
        elif edge in rows:
            if edge not in shares:
                shares[edge] = _share_width([boxes.get(f"{edge}-{each}") for each in _ACROSS], width)
            index = _ACROSS.index(place)
            size = shares[edge][index]
            found[name] = (left + (width - size) * index / 2, rows[edge][0], size, rows[edge][1])
        else:
            size = height if sum(f"{edge}-{each}" in boxes for each in _DOWN) == 1 else height / 3
            found[name] = (columns[edge][0], top + (height - size) * _DOWN.index(place) / 2, columns[edge][1], size)
    return found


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
