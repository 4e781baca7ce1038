"""Marks on pages to PDF bytes. Measures are points, from the top left corner of the page."""

from airflow_provider_nextstream.render.paint.canvas import Canvas
from airflow_provider_nextstream.render.paint.images import load_image, load_svg
from airflow_provider_nextstream.render.paint.objects import Image
from airflow_provider_nextstream.render.paint.options import EmbeddedFile, PdfOptions
from airflow_provider_nextstream.render.paint.page import Color, Radii

__all__ = ["Canvas", "Color", "EmbeddedFile", "Image", "PdfOptions", "Radii", "load_image", "load_svg"]
