"""Draws a linear gradient as bands of flat colour."""

import math

from airflow_provider_nextstream.render.paint import Canvas
from airflow_provider_nextstream.render.style.gradients import Band, Gradient
from airflow_provider_nextstream.render.style.values import mean_color


def draw_bands(
    canvas: Canvas, gradient: Gradient, x: float, y: float, width: float, height: float, *, most: int
) -> None:
    """Where it takes more than `most` bands, the pattern is so fine that it is a plain colour."""
    across, down = gradient.heading(width, height)
    extent = abs(width * across) + abs(height * down)
    bands = _along(gradient, extent, most)
    if not (across and down):
        for start, end, color in bands:
            near = start if across + down > 0 else extent - end
            if across:
                canvas.rect(x + near, y, end - start, height, color)
            else:
                canvas.rect(x, y + near, width, end - start, color)
        return
    origin_x, origin_y = x + (width - across * extent) / 2, y + (height - down * extent) / 2
    reach = width + height
    canvas.push()
    canvas.clip(x, y, width, height, None)
    for start, end, color in bands:
        corners = ((start, -reach), (end, -reach), (end, reach), (start, reach))
        canvas.polygon(
            [(origin_x + on * across - off * down, origin_y + on * down + off * across) for on, off in corners], color
        )
    canvas.pop()


def _along(gradient: Gradient, extent: float, most: int) -> list[Band]:
    """The bands that show on a line of this length."""
    bands = gradient.bands(extent)
    first, period = bands[0][0], bands[-1][1] - bands[0][0]
    if len(bands) * extent / period > most:
        mean = mean_color([color for _, _, color in bands], [end - start for start, end, _ in bands], period)
        return [(0.0, extent, mean)]
    rounds = range(math.floor(-first / period), math.ceil((extent - first) / period))
    return [
        (max(start + shift, 0.0), min(end + shift, extent), color)
        for shift in (period * index for index in rounds)
        for start, end, color in bands
        if color[3] and end + shift > 0 and start + shift < extent
    ]
