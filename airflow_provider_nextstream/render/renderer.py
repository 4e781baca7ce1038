"""One manifest to one finished PDF."""

from collections.abc import Callable
from functools import cached_property

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderedPdf, RenderSettings
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.checking import check_templates
from airflow_provider_nextstream.render.finishing import Finisher

__all__ = ["Renderer", "check_templates"]


class Renderer:
    """Renders documents one after another. Each worker has one, which keeps templates, fonts and images parsed."""

    def __init__(self, settings: RenderSettings) -> None:
        self._settings = settings
        self._finisher = Finisher(settings.signing_key)

    def render(self, manifest: Manifest) -> RenderedPdf:
        """The PDF with every option that the manifest asks for, or a DocumentError."""
        self._finisher.refuse_impossible(manifest)
        pdf = self._draw(manifest)
        return RenderedPdf(self._finisher.finish(pdf.data, manifest), pdf.pages)

    def warm_up(self) -> None:
        """Load the libraries now, so that they do not count against the first document's time limit."""
        _ = self._draw

    @cached_property
    def _draw(self) -> Callable[[Manifest], RenderedPdf]:
        # Each way of drawing brings its own libraries, and a run loads only those of the one that it uses.
        assets = Assets(self._settings.templates)
        if self._settings.renderer is not None:
            from airflow_provider_nextstream.render.custom import CustomRenderer

            return CustomRenderer(self._settings.renderer, assets, self._settings.watermark).draw
        from airflow_provider_nextstream.render.templated import TemplatedRenderer

        return TemplatedRenderer(assets, self._settings.watermark).draw
