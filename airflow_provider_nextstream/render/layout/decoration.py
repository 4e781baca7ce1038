"""Draws backgrounds, borders, pictures and the lines through and under text."""

import math

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout.bands import draw_bands
from airflow_provider_nextstream.render.layout.picture import Picture
from airflow_provider_nextstream.render.paint import Canvas, Image, Radii, load_image
from airflow_provider_nextstream.render.style.computed import Border, Style
from airflow_provider_nextstream.render.style.values import resolve

_MOST_TILES = 2_000
_MOST_BANDS = 4_000
# Viewers snap a clip to whole pixels, which would swallow a hairline that runs right along it.
_SLACK = 0.5


def corner_radii(style: Style, width: float, height: float) -> Radii | None:
    if style.radii is None:
        return None
    a, b, c, d = (resolve(radius, min(width, height)) for radius in style.radii)
    scale = min(
        [1.0, *(side / need for side, need in ((width, max(a + b, c + d)), (height, max(a + d, b + c))) if need)]
    )
    return a * scale, b * scale, c * scale, d * scale


def draw_background(
    canvas: Canvas,
    assets: Assets,
    style: Style,
    x: float,
    y: float,
    width: float,
    height: float,
    elsewhere: tuple[float, float] = (0.0, 0.0),
) -> None:
    """`elsewhere` is how much of the box is on earlier and on later pages. A gradient runs through them all."""
    if width <= 0 or height <= 0:
        return
    radii = corner_radii(style, width, height)
    if style.fill:
        canvas.rect(x, y, width, height, style.fill, radii)
    if style.picture is None:
        return
    canvas.push()
    canvas.clip(x, y, width, height, radii)
    if isinstance(style.picture, str):
        image = load_image(assets, style.picture)
        for left, top, wide, high in _tiling(style, _tile_size(image, style, width, height), width, height):
            canvas.image(image, x + left, y + top, wide, high)
    else:
        above, whole = elsewhere[0], height + sum(elsewhere)
        across, down = (None, None) if isinstance(style.background_size, str) else style.background_size
        tile = width if across is None else resolve(across, width), whole if down is None else resolve(down, whole)
        tiles = _tiling(style, tile, width, whole)
        is_stretched = len(tiles) == 1 and tiles[0][2:] != tile  # its bands would grow with it
        most = 0 if is_stretched else _MOST_BANDS // max(len(tiles), 1)
        for left, top, wide, high in tiles:
            if above - high < top < above + height:
                draw_bands(canvas, style.picture, x + left, y - above + top, wide, high, most=most)
    canvas.pop()


def _tiling(
    style: Style, tile: tuple[float, float], width: float, height: float
) -> list[tuple[float, float, float, float]]:
    tile_width, tile_height = tile
    if tile_width <= 0 or tile_height <= 0:
        return []
    (across, down), repeat = style.background_position, style.background_repeat
    lefts = _tiles(resolve(across, width - tile_width), tile_width, width, repeat in ("repeat", "repeat-x"))
    tops = _tiles(resolve(down, height - tile_height), tile_height, height, repeat in ("repeat", "repeat-y"))
    if len(lefts) * len(tops) > _MOST_TILES:  # a pattern this fine is a plain colour, so one stretched tile will do
        return [(0.0, 0.0, width, height)]
    return [(left, top, *tile) for left in lefts for top in tops]


def _tile_size(image: Image, style: Style, width: float, height: float) -> tuple[float, float]:
    if isinstance(style.background_size, str):
        scale = (max if style.background_size == "cover" else min)(width / image.width, height / image.height)
        return image.width * scale, image.height * scale
    across, down = style.background_size
    x_scale = None if across is None else resolve(across, width) / image.width
    y_scale = None if down is None else resolve(down, height) / image.height
    return image.width * (x_scale or y_scale or 1.0), image.height * (y_scale or x_scale or 1.0)


def _tiles(start: float, size: float, extent: float, repeats: bool) -> list[float]:
    if not repeats:
        return [start]
    first = start - math.ceil(start / size) * size
    return [first + index * size for index in range(min(math.ceil((extent - first - 0.01) / size), _MOST_TILES + 1))]


def draw_border(canvas: Canvas, style: Style, x: float, y: float, width: float, height: float) -> None:
    top, right, bottom, left = style.borders
    radii = corner_radii(style, width, height)
    if top == right == bottom == left and top.style != "double":
        half = top.width / 2
        if radii:
            a, b, c, d = (max(radius - half, 0.0) for radius in radii)
            radii = a, b, c, d
        canvas.outline(
            x + half, y + half, width - top.width, height - top.width, top.color, top.width, radii, _dash(top)
        )
        return
    if radii:
        canvas.push()
        canvas.clip(x - _SLACK, y - _SLACK, width + 2 * _SLACK, height + 2 * _SLACK, radii)
    drawn = [border for border in style.borders if border.width]
    if len({border.color for border in drawn}) > 1 and all(border.style == "solid" for border in drawn):
        _draw_mitred(canvas, style.borders, x, y, x + width, y + height)
    else:
        if top.width:
            draw_rule(canvas, top, x, y, width, top.width)
        if bottom.width:
            draw_rule(canvas, bottom, x, y + height - bottom.width, width, bottom.width)
        for side, side_x in ((left, x), (right, x + width - right.width)):
            if side.width:
                draw_rule(canvas, side, side_x, y + top.width, side.width, height - top.width - bottom.width)
    if radii:
        canvas.pop()


def _draw_mitred(canvas: Canvas, borders: tuple[Border, ...], x: float, y: float, end_x: float, end_y: float) -> None:
    top, right, bottom, left = (border.width for border in borders)
    outer = [(x, y), (end_x, y), (end_x, end_y), (x, end_y)]
    inner = [(x + left, y + top), (end_x - right, y + top), (end_x - right, end_y - bottom), (x + left, end_y - bottom)]
    for side, border in enumerate(borders):
        if border.width and border.color[3]:
            following = (side + 1) % 4
            canvas.polygon([outer[side], outer[following], inner[following], inner[side]], border.color)


def draw_rule(canvas: Canvas, border: Border, x: float, y: float, width: float, height: float) -> None:
    """One straight border that fills this rectangle."""
    thickness, style, color = border
    if not color[3]:
        return
    is_level = height == thickness
    if style == "double":
        for offset in (0.0, thickness * 2 / 3):
            if is_level:
                canvas.rect(x, y + offset, width, thickness / 3, color)
            else:
                canvas.rect(x + offset, y, thickness / 3, height, color)
    elif style not in ("dashed", "dotted"):
        canvas.rect(x, y, width, height, color)
    elif is_level:
        canvas.line(x, y + height / 2, x + width, y + height / 2, color, thickness, _dash(border))
    else:
        canvas.line(x + width / 2, y, x + width / 2, y + height, color, thickness, _dash(border))


def _dash(border: Border) -> tuple[float, ...]:
    return {"dashed": (border.width * 3,) * 2, "dotted": (border.width,) * 2}.get(border.style, ())


def draw_picture(canvas: Canvas, box: Picture, x: float, y: float) -> None:
    style, image, insets = box.style, box.image, box.insets
    x, y = x + insets.left, y + insets.top
    width, height = box.width - insets.left - insets.right, box.height - insets.top - insets.bottom
    clips = style.radii is not None or style.object_fit == "cover"
    if clips:
        canvas.push()
        canvas.clip(x, y, width, height, corner_radii(style, width, height))
    if style.object_fit == "fill":
        canvas.image(image, x, y, width, height)
    else:
        scale = (max if style.object_fit == "cover" else min)(width / image.width, height / image.height)
        drawn_width, drawn_height = image.width * scale, image.height * scale
        canvas.image(image, x + (width - drawn_width) / 2, y + (height - drawn_height) / 2, drawn_width, drawn_height)
    if clips:
        canvas.pop()


def draw_text_lines(canvas: Canvas, style: Style, x: float, baseline: float, width: float) -> None:
    font, size = style.font, style.font_size
    offsets = {"underline": font.underline_position, "line-through": -font.x_height * 0.55, "overline": -font.ascent}
    for line, offset in offsets.items():
        if line in style.text_decoration_line:
            color = style.text_decoration_color or style.color
            canvas.rect(x, baseline + offset * size, width, font.underline_thickness * size, color)
