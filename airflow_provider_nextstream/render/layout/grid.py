"""Grids whose items fill their rows in order."""

from itertools import accumulate

from airflow_provider_nextstream.render.layout.box import Box, Widths, auto_margin_shift, share_shortfall
from airflow_provider_nextstream.render.layout.flex import ALIGNMENT_SHARES, ItemHolder
from airflow_provider_nextstream.render.layout.floats import Flow
from airflow_provider_nextstream.render.style.computed import Style, Track
from airflow_provider_nextstream.render.style.values import resolve

Cell = tuple[Box, int, int]  # an item, its first column and the one after its last


class Grid(ItemHolder):
    __slots__ = ()

    def measure(self, widths: list[Widths]) -> Widths:
        tracks = self._tracks(0.0, 0.0)
        least, most = _track_widths(tracks, self._rows(len(tracks)), 0.0)
        flexible = [(width, track.fraction) for width, track in zip(most, tracks, strict=True) if track.fraction]
        unit = max((width / fraction for width, fraction in flexible), default=0.0)
        gaps = resolve(self.style.column_gap, 0.0) * (len(tracks) - 1)
        total = sum(unit * track.fraction or width for width, track in zip(most, tracks, strict=True))
        return sum(least) + gaps, max(total + gaps, *(width for _, width in widths))

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        gap = resolve(self.style.column_gap, width)
        tracks = self._tracks(width, gap)
        rows = self._rows(len(tracks))
        room = width - gap * (len(tracks) - 1)
        sizes = _size_tracks(tracks, *_track_widths(tracks, rows, width), room, self.style.justify_content)
        free = max(room - sum(sizes), 0.0)
        if self.style.justify_content == "space-between" and len(sizes) > 1:
            gap += free / (len(sizes) - 1)
        first = free * ALIGNMENT_SHARES.get(self.style.justify_content, 0.0)
        starts = list(accumulate((size + gap for size in sizes), initial=first))
        for row in rows:
            for item, start, stop in row:
                area = starts[stop] - starts[start] - gap
                x = width - starts[start] - area if self.style.direction == "rtl" else starts[start]
                self._place(item, left + x, area)
        return self.stack([[item for item, _, _ in row] for row in rows], left, top, width)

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
        return tracks

    def _rows(self, columns: int) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        cursor = columns
        for item in self.items:
            start, span = _columns_of(item.style, columns)
            if cursor + span > columns or (start is not None and start < cursor):
                rows.append([])
                cursor = 0
            cursor = cursor if start is None else start
            rows[-1].append((item, cursor, cursor + span))
            cursor += span
        return rows


def _columns_of(style: Style, columns: int) -> tuple[int | None, int]:
    """The item's first column, if it names one, and how many it spans."""
    ends = (style.grid_column_start, style.grid_column_end)
    span = next((abs(end[1]) for end in ends if end and end[0]), 1)
    start, stop = (None if not end or end[0] else end[1] - 1 if end[1] > 0 else columns + 1 + end[1] for end in ends)
    if start is not None and stop is not None:
        span = stop - start
    elif stop is not None:
        start = stop - span
    span = min(max(span, 1), columns)
    return None if start is None else min(max(start, 0), columns - span), span


def _track_widths(tracks: tuple[Track, ...], rows: list[list[Cell]], width: float) -> tuple[list[float], list[float]]:
    least = [resolve(track.size or 0.0, width) for track in tracks]
    most = list(least)
    for row in rows:
        for item, start, stop in row:
            if stop == start + 1 and (tracks[start].size is None or not width):
                item_least, item_most = item.outer_widths()
                if tracks[start].size is None:
                    least[start] = max(least[start], item_least)
                if tracks[start].fraction or not isinstance(tracks[start].size, float):
                    most[start] = max(most[start], item_most)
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
        for index in fitted:
            sizes[index] += free / len(fitted)
    return sizes
