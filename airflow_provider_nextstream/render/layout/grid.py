"""Grids: the sizes of their columns and rows."""

from itertools import accumulate

from airflow_provider_nextstream.render.layout.box import Box, Strip, Widths, auto_margin_shift, share_shortfall
from airflow_provider_nextstream.render.layout.flex import ALIGNMENT_SHARES, ItemHolder
from airflow_provider_nextstream.render.layout.floats import Flow
from airflow_provider_nextstream.render.layout.grid_cells import Cell, columns_needed, fill_cells
from airflow_provider_nextstream.render.style.computed import Track
from airflow_provider_nextstream.render.style.values import resolve


class Grid(ItemHolder):
    __slots__ = ("_heights", "_origin", "_shares", "_strips")  # set by arrange(); a row's share is of spare height
    has_areas = True

    def measure(self, widths: list[Widths]) -> Widths:
        tracks = self._tracks(0.0, 0.0)
        least, most = _track_widths(tracks, fill_cells(self.style, self.items, len(tracks)), 0.0)
        flexible = [(width, track.fraction) for width, track in zip(most, tracks, strict=True) if track.fraction]
        unit = max((width / fraction for width, fraction in flexible), default=0.0)
        gaps = resolve(self.style.column_gap, 0.0) * (len(tracks) - 1)
        total = sum(unit * track.fraction or width for width, track in zip(most, tracks, strict=True))
        return sum(least) + gaps, max(total + gaps, *(width for _, width in widths))

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        gap = resolve(self.style.column_gap, width)
        tracks = self._tracks(width, gap)
        cells = fill_cells(self.style, self.items, len(tracks))
        room = width - gap * (len(tracks) - 1)
        sizes = _size_tracks(tracks, *_track_widths(tracks, cells, width), room, self.style.justify_content)
        free = max(room - sum(sizes), 0.0)
        if self.style.justify_content == "space-between" and len(sizes) > 1:
            gap += free / (len(sizes) - 1)
        first = free * ALIGNMENT_SHARES.get(self.style.justify_content, 0.0)
        starts = list(accumulate((size + gap for size in sizes), initial=first))
        for item, _, columns in cells:
            start = starts[columns.start]
            area = starts[columns.stop] - start - gap
            self._place(item, left + (width - start - area if self.style.direction == "rtl" else start), area)
        return self._arrange_rows(cells, left, top, width)

    def _place(self, item: Box, left: float, area: float) -> None:
        style, edges = item.style, item.edges(area)
        alignment = self.style.justify_items if style.justify_self == "auto" else style.justify_self
        room = area - edges.margin_left - edges.margin_right
        shrink = alignment != "stretch" or None in (style.margin_left, style.margin_right)
        item.lay_out(item.choose_width(room, area, edges, shrink=shrink), edges, None)
        shift = auto_margin_shift(style.margin_left, style.margin_right, room - item.width)
        if shift is None:
            share = ALIGNMENT_SHARES.get(alignment, 0.0)
            shift = (room - item.width) * (1 - share if self.style.direction == "rtl" else share)
        item.x = left + edges.margin_left + shift

    def _tracks(self, width: float, gap: float) -> tuple[Track, ...]:
        tracks = self.style.grid_template_columns or (Track(),)
        if tracks[0].repeats:
            fitting = int((width + gap) / max(resolve(tracks[0].size or 0.0, width) + gap, 1.0))
            return tracks * max(min(fitting, len(self.items)), 1)
        return tracks + (Track(),) * (columns_needed(self.style, self.items) - len(tracks))

    def _arrange_rows(self, cells: list[Cell], left: float, top: float, width: float) -> float:
        """Items that cover the same rows are aligned together, in one strip."""
        self._inner_width, self._origin = width, (left, top)
        groups: dict[range, list[Box]] = {}
        for cell in cells:
            groups.setdefault(cell.rows, []).append(cell.item)
        self._strips = {rows: self.line_up(groups[rows]) for rows in sorted(groups, key=lambda rows: rows.start)}
        count = max((rows.stop for rows in groups), default=0)
        tracks = (*self.style.grid_template_rows, *[Track()] * count)[:count]
        self._heights = heights = [resolve(track.size or 0.0, 0.0) for track in tracks]
        self._shares = [track.fraction for track in tracks]
        if not any(self._shares):
            self._shares = [float(track.size is None) for track in tracks]
        gap = resolve(self.style.row_gap, 0.0)
        for rows in sorted(groups, key=len):
            lacking = self._strips[rows].height - sum(heights[row] + gap for row in rows) + gap
            for row in rows:
                heights[row] += max(lacking, 0.0) / len(rows)
        return self._set_rows()

    def _set_rows(self) -> float:
        """Returns their height. Strips that share a row go in a band, which a page break cuts across."""
        gap, (left, top) = resolve(self.style.row_gap, 0.0), self._origin
        tops = list(accumulate((height + gap for height in self._heights), initial=top))
        bands: list[list[Box]] = []
        reach = 0
        for rows, strip in self._strips.items():
            strip.y = tops[rows.start]
            self.align(strip, tops[rows.stop] - gap - strip.y)
            if rows.start >= reach:
                bands.append([])
            bands[-1].append(strip)
            reach = max(reach, rows.stop)
        self.set_parts([band[0] if len(band) == 1 else self._band(band) for band in bands], left, top)
        return tops[-1] - gap - top if bands else 0.0

    def _band(self, strips: list[Box]) -> Box:
        band = Strip(self.style.bare())
        band.y, band.width = strips[0].y, self.width
        band.parts = [strip.moved(strip.y - band.y) for strip in strips]
        band.height = max(part.y + part.height for part in band.parts)
        return band

    def stretch(self, height: float) -> None:
        if height > self.height and (total := sum(self._shares)):
            for row, share in enumerate(self._shares):
                self._heights[row] += (height - self.height) * share / total
            self._set_rows()
        self.height = max(self.height, height)


def _track_widths(tracks: tuple[Track, ...], cells: list[Cell], width: float) -> tuple[list[float], list[float]]:
    least = [resolve(track.size or 0.0, width) for track in tracks]
    most = list(least)
    for item, _, columns in cells:
        index, track = columns.start, tracks[columns.start]
        if len(columns) == 1 and (track.size is None or not width):
            item_least, item_most = item.outer_widths()
            if track.size is None:
                least[index] = max(least[index], item_least)
            if track.fraction or not isinstance(track.size, float):
                most[index] = max(most[index], item_most)
    return least, most


def _size_tracks(
    tracks: tuple[Track, ...], least: list[float], most: list[float], room: float, justify: str
) -> list[float]:
    if sum(least) >= room:
        return share_shortfall(least, room)
    sizes = list(least)
    fitted = [index for index, track in enumerate(tracks) if track.size is None and not track.fraction]
    growths = share_shortfall([most[index] - least[index] for index in fitted], room - sum(least))
    for index, growth in zip(fitted, growths, strict=True):
        sizes[index] += growth
    # Those whose least width is more than their share keep it; the rest share what is left.
    flexible = sorted(
        (i for i, track in enumerate(tracks) if track.fraction), key=lambda i: least[i] / tracks[i].fraction
    )
    while flexible:
        free = room - sum(sizes) + sum(sizes[index] for index in flexible)
        index = flexible[-1]
        sizes[index] = max(least[index], free * tracks[index].fraction / sum(tracks[i].fraction for i in flexible))
        flexible.pop()
    if justify in ("start", "stretch"):
        free = room - sum(sizes)
        stretched = [index for index in fitted if tracks[index].stretches]
        for index in stretched:
            sizes[index] += free / len(stretched)
    return sizes
