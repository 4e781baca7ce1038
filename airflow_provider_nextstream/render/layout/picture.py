"""Images, raster or SVG."""

from airflow_provider_nextstream.render.layout.box import Box, Widths
from airflow_provider_nextstream.render.layout.floats import Flow
from airflow_provider_nextstream.render.paint import Image
from airflow_provider_nextstream.render.style.computed import Edges, Style
from airflow_provider_nextstream.render.style.values import Relative


class Picture(Box):
    __slots__ = ("_asked_width", "image", "insets")

    def __init__(self, style: Style, image: Image) -> None:
        super().__init__(style)
        self.image = image
        self.insets = self.edges(0.0)
        self._asked_width = 0.0

    def content_widths(self) -> Widths:
        edges = self.edges(0.0)
        width = self._own_width(None, edges) - edges.left - edges.right
        can_shrink = isinstance(self.style.width, Relative) or isinstance(self.style.max_width, Relative)
        return 0.0 if can_shrink else width, width

    def choose_width(self, room: float, containing: float, edges: Edges, *, shrink: bool) -> float:
        self._asked_width = self._own_width(containing, edges)
        return max(min(self._asked_width, room), 0.0)

    def outer_widths(self) -> Widths:
        edges = self.edges(0.0)
        around = edges.left + edges.right + edges.margin_left + edges.margin_right
        least, most = self.content_widths()
        return least + around, most + around

    def lay_out(self, width: float, edges: Edges, basis: float | None, flow: Flow | None = None) -> None:
        across, down = edges.left + edges.right, edges.top + edges.bottom
        self.insets = edges
        self.width = width
        height = self.border_size(self.style.height, basis, down)
        if height is None:
            height = (width - across) * self.image.height / self.image.width + down
        elif self.style.width is None and isinstance(self.style.height, Relative):
            self.width = min(width, (height - down) * self.image.width / self.image.height + across)
            height = (self.width - across) * self.image.height / self.image.width + down
        elif width < self._asked_width:  # squeezed by the page rather than by the style, so it keeps its shape
            height *= width / self._asked_width
        self.height = self._bound_height(height, basis, down)

    def stretch(self, height: float) -> None:
        """A logo beside a taller neighbour is not distorted."""

    def _own_width(self, containing: float | None, edges: Edges) -> float:
        style, across, down = self.style, edges.left + edges.right, edges.top + edges.bottom
        width = self.border_size(style.width, containing, across)
        if width is None:
            height = self._bound_height(
                self.border_size(style.height, None, down) or self.image.height + down, None, down
            )
            width = (height - down) * self.image.width / self.image.height + across
        return self.bound_width(width, containing, across)

    def _bound_height(self, height: float, basis: float | None, inset: float) -> float:
        most = self.border_size(self.style.max_height, basis, inset)
        least = self.border_size(self.style.min_height, basis, inset)
        return max(height if most is None else min(height, most), least or 0.0)
