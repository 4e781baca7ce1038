"""Text to glyphs: font selection and fallback, shaping, bidirectional order and line breaks."""

from airflow_provider_nextstream.render.text.bidi import bidi_levels, has_rtl, starts_rtl, visual_runs
from airflow_provider_nextstream.render.text.book import FontBook, FontFace
from airflow_provider_nextstream.render.text.breaks import break_words, graphemes
from airflow_provider_nextstream.render.text.casing import in_case
from airflow_provider_nextstream.render.text.characters import clean
from airflow_provider_nextstream.render.text.font import Font
from airflow_provider_nextstream.render.text.joining import JOINER, are_joined

__all__ = [
    "JOINER",
    "Font",
    "FontBook",
    "FontFace",
    "are_joined",
    "bidi_levels",
    "break_words",
    "clean",
    "graphemes",
    "has_rtl",
    "in_case",
    "starts_rtl",
    "visual_runs",
]
