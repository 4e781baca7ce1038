"""Draws a document from its HTML template."""

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderedPdf
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout import Typesetter
from airflow_provider_nextstream.render.options import pdf_options
from airflow_provider_nextstream.render.paint import Canvas, document  # noqa: F401 - so that warming up loads fpdf2
from airflow_provider_nextstream.render.template import TemplateExpander
from airflow_provider_nextstream.render.text import FontBook


class TemplatedRenderer:
    def __init__(self, assets: Assets, watermark: str | None) -> None:
        self._assets = assets
        self._watermark = watermark
        self._watermark_fonts = FontBook(assets)
        self._expander = TemplateExpander(assets)
        self._typesetter = Typesetter(assets)

    def draw(self, manifest: Manifest) -> RenderedPdf:
        canvas = Canvas(pdf_options(manifest, self._assets, self._watermark), fonts=self._watermark_fonts)
        html = self._expander.expand(manifest)
        base = "" if manifest.template is None else self._assets.locate(manifest.template)
        self._typesetter.typeset(html, canvas, base=base)
        return RenderedPdf(canvas.finish(), canvas.page_count)
