"""PDF objects that are prepared once and then placed in any number of documents."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import deflate

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.paint.matrix import Matrix
from airflow_provider_nextstream.render.text.memo import Memo

POINTS_PER_PIXEL = 0.75
# What is prepared once is worth compressing well; what is new in each document, quickly.
THOROUGH, QUICK = 6, 1


class Prepared(NamedTuple):
    """An object's dictionary entries and stream. "{2} 0 R" in the entries refers to the third object of its bundle."""

    entries: str
    stream: bytes | None = None


# Objects that refer only to each other. A document refers to the first.
Bundle = tuple[Prepared, ...]


@dataclass(frozen=True, eq=False)
class Image:
    """A picture ready to be drawn. `width` and `height` are its natural size in points."""

    width: float
    height: float
    objects: Bundle
    # Takes the object's own space to a unit square whose y runs downwards.
    to_unit_square: Matrix
    # Width over height, for a picture that is centred in a box of another shape rather than stretched.
    fixed_shape: float | None = None
    is_opaque: bool = False


def compressed(entries: str, content: bytes, level: int = THOROUGH) -> Prepared:
    return Prepared(f"{entries}/Filter/FlateDecode", bytes(deflate.zlib_compress(content, level)))


def number(value: float, decimals: int = 2) -> str:
    if not math.isfinite(value) or abs(value) >= 2**31:
        raise DocumentError(ErrorCode.RENDER_EXCEPTION, "A length in the template is too large to draw.")
    text = f"{value:.{decimals}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def precise(*values: float) -> str:
    """For factors and colours, where a hundredth would show."""
    return " ".join([number(value, 6) for value in values])


# Columns and rows repeat their coordinates, and looking one up is several times cheaper than formatting it.
NUMBERS: Memo[float, str] = Memo(number, 16_000)
