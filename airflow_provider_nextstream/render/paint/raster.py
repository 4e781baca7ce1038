"""PNG, JPEG, GIF and WebP, as sRGB or grey image objects."""

import io
import struct
from contextlib import suppress

from PIL import ExifTags, ImageFile, ImageOps
from PIL import Image as Pillow

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.limits import MAX_IMAGE_PIXELS
from airflow_provider_nextstream.render.paint.matrix import Matrix
from airflow_provider_nextstream.render.paint.objects import (
    POINTS_PER_PIXEL,
    Bundle,
    Image,
    Prepared,
    compressed,
)

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_JPEG_FORMATS = ("JPEG", "MPO")  # the second is how phones save a photograph
_JPEG_QUALITY = 92
# With no more colours than this a picture is flat artwork, which compresses best as it is.
_FLAT_ARTWORK_COLOURS = 1024
# By EXIF orientation. Turning a JPEG on the page leaves its data untouched.
_ORIENTATIONS: dict[int, Matrix] = {
    1: (1, 0, 0, -1, 0, 1),
    2: (-1, 0, 0, -1, 1, 1),
    3: (-1, 0, 0, 1, 1, 0),
    4: (1, 0, 0, 1, 0, 0),
    5: (0, 1, -1, 0, 1, 0),
    6: (0, 1, 1, 0, 0, 0),
    7: (0, -1, 1, 0, 0, 1),
    8: (0, -1, -1, 0, 1, 1),
}


def read_raster(data: bytes) -> Image:
    picture = _decode(data)
    matrix = _ORIENTATIONS.get(picture.getexif().get(ExifTags.Base.Orientation, 1), _ORIENTATIONS[1])
    width, height = picture.size if matrix[0] else picture.size[::-1]
    colours, alpha = _split(picture)
    if picture.format in _JPEG_FORMATS:
        jpeg = data if colours is picture else _saved(colours, "JPEG", quality=_JPEG_QUALITY)
        objects: Bundle = (Prepared(f"{_entries(colours)}/Filter/DCTDecode", jpeg),)
    elif alpha is None:
        objects = (_lossless(colours),)
    else:
        objects = (_lossless(colours, "/SMask {1} 0 R"), _lossless(alpha))
    return Image(width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL, objects, matrix, is_opaque=alpha is None)


def normalised(data: bytes) -> bytes:
    """An upright sRGB picture that has passed the same checks, for fpdf2 to place inside an SVG."""
    picture = _decode(data)
    colours, alpha = _split(ImageOps.exif_transpose(picture))
    if picture.format in _JPEG_FORMATS:
        return _saved(colours, "JPEG", quality=_JPEG_QUALITY)
    if alpha is not None:
        colours.putalpha(alpha)
    return _saved(colours, "PNG", icc_profile=None)


def _decode(data: bytes) -> Pillow.Image:
    too_large = DocumentError(ErrorCode.LIMIT_EXCEEDED, f"It has more than {MAX_IMAGE_PIXELS:,} pixels. Scale it down.")
    # Importing WeasyPrint turns this on for the whole process, and half a picture would then pass for a whole one.
    was_lenient, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        picture = Pillow.open(io.BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height > MAX_IMAGE_PIXELS:
            raise too_large
        picture.load()
        with suppress(SyntaxError, struct.error):  # as in a browser, broken EXIF counts as none
            picture.getexif()
    except Pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise DocumentError(
            ErrorCode.RENDER_EXCEPTION, "It is damaged, or is not PNG, JPEG, GIF, WebP or SVG."
        ) from None
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = was_lenient
    return picture


def _split(picture: Pillow.Image) -> tuple[Pillow.Image, Pillow.Image | None]:
    """The colours as sRGB or 8-bit grey, and the alpha channel unless all is opaque."""
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` alone would clip to white
        picture = picture.point(lambda value: value / 257).convert("L")
    alpha = None
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        alpha = picture.getchannel("A")
        if alpha.getextrema() == (255, 255):
            alpha = None
    if picture.mode in ("1", "L"):
        return (picture if picture.mode == "L" else picture.convert("L")), alpha
    if picture.mode not in ("RGB", "CMYK"):
        picture = picture.convert("RGB")
    if profile:
        picture = _to_srgb(picture, profile)
    return (picture if picture.mode == "RGB" else picture.convert("RGB")), alpha


def _to_srgb(picture: Pillow.Image, profile: bytes) -> Pillow.Image:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return picture
        return ImageCms.profileToProfile(picture, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or picture
    except (OSError, ImageCms.PyCMSError):  # as in a browser, a broken profile counts as none
        return picture


def _lossless(picture: Pillow.Image, more_entries: str = "") -> Prepared:
    entries = _entries(picture) + more_entries
    if picture.getcolors(_FLAT_ARTWORK_COLOURS):
        return compressed(entries, picture.tobytes())
    # A PNG's data is what PDF calls Flate with predictors.
    predictors = f"/Predictor 15/Colors {len(picture.getbands())}/Columns {picture.width}"
    return Prepared(f"{entries}/Filter/FlateDecode/DecodeParms<<{predictors}>>", _png_data(_saved(picture, "PNG")))


def _png_data(png: bytes) -> bytes:
    chunks = []
    position = 8
    while position < len(png):
        length, kind = struct.unpack_from(">I4s", png, position)
        if kind == b"IDAT":
            chunks.append(png[position + 8 : position + 8 + length])
        position += length + 12
    return b"".join(chunks)


def _entries(picture: Pillow.Image) -> str:
    space = "/DeviceGray" if picture.mode == "L" else "/DeviceRGB"
    size = f"/Width {picture.width}/Height {picture.height}"
    return f"/Type/XObject/Subtype/Image{size}/ColorSpace{space}/BitsPerComponent 8"


def _saved(picture: Pillow.Image, image_format: str, **settings: int | None) -> bytes:
    file = io.BytesIO()
    picture.save(file, image_format, **settings)
    return file.getvalue()
