"""NextStream, from a manifest to bytes, as a worker runs it."""

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import Renderer
from benchmarks.engines.cases import LOCALE, Case, MakePdf
from benchmarks.engines.documents import Data
from benchmarks.engines.workspace import template_files


def manifest(case: Case, data: Data) -> Manifest:
    return Manifest(
        job_id="benchmark",
        output="benchmark.pdf",
        template=f"{case.design}.html",
        data=data,
        locale=LOCALE if case.is_starter else None,
        conformance="PDF/A-2b" if case.archival else None,
    )


def prepare(case: Case) -> MakePdf:
    renderer = Renderer(RenderSettings(templates=template_files(case.language)))
    return lambda data: renderer.render(manifest(case, data)).data
