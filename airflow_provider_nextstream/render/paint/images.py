"""Pictures from the template folder, data: URIs and inline SVG, each decoded once per worker."""

import codecs
import re
from collections.abc import Callable
from functools import lru_cache

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint.objects import Image
from airflow_provider_nextstream.render.paint.page import Color

# Pictures that come with a document's data are bounded by nothing but the manifest, so few large ones are kept.
_LARGE_SOURCE = 100_000
_OWN_COLOR = re.compile(r"<svg[^>]*\scolor=")
_XML_STARTS = (b"<", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def load_image(assets: Assets, resolved: str) -> Image:
    return _cache_for(resolved)(_read_file, assets, resolved, "")


def load_svg(assets: Assets, markup: str, base: str, color: Color = (0, 0, 0, 1)) -> Image:
    """An <svg> element of the HTML file `base`. `color` is its text colour there, which "currentColor" means."""
    if "currentcolor" in markup.lower() and not _OWN_COLOR.match(markup):
        red, green, blue = (round(channel * 255) for channel in color[:3])
        markup = markup.replace("<svg", f'<svg color="rgba({red},{green},{blue},{color[3]:.3f})"', 1)
    return _cache_for(markup)(_read_inline, assets, markup, base)


def _read_file(assets: Assets, resolved: str, base: str) -> Image:
    from airflow_provider_nextstream.render.paint.raster import read_raster
    from airflow_provider_nextstream.render.paint.svg import read_svg_file

    data = assets.read(resolved)
    in_uri = resolved[:5].lower() == "data:"
    try:
        if data.lstrip().startswith(_XML_STARTS):
            return read_svg_file(assets, data, base if in_uri else resolved)
        return read_raster(data)
    except DocumentError as error:
        name = "An image in a data: URI" if in_uri else f"The image '{resolved}'"
        raise DocumentError(error.code, f"{name} cannot be used. {error.message}") from None


def _read_inline(assets: Assets, markup: str, base: str) -> Image:
    from airflow_provider_nextstream.render.paint.svg import read_inline_svg

    try:
        return read_inline_svg(assets, markup, base)
    except DocumentError as error:
        raise DocumentError(error.code, f"An <svg> element cannot be drawn. {error.message}") from None


def _read(reader: Callable[[Assets, str, str], Image], assets: Assets, source: str, base: str) -> Image:
    return reader(assets, source, base)


_small_sources = lru_cache(maxsize=128)(_read)
_large_sources = lru_cache(maxsize=8)(_read)


def _cache_for(source: str) -> Callable[..., Image]:
    return _large_sources if len(source) > _LARGE_SOURCE else _small_sources
