"""A case's HTML, for the peers that read HTML. They get NextStream's own Jinja step, filters and QR code included."""

import re
from collections.abc import Callable

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template import TemplateExpander
from benchmarks.engines.cases import Case
from benchmarks.engines.documents import Data
from benchmarks.engines.with_nextstream import manifest
from benchmarks.engines.workspace import folder, template_files

# Peers are handed the style sheet once, and are spared the carried balance, for which CSS has no way.
_LEFT_OUT = re.compile(r"<link [^>]*>|<tr [^>]*data-carry>.*?</tr>")


def html_maker(case: Case) -> Callable[[Data], str]:
    files = template_files(case.language)
    page = f"{case.design}.html"
    for name in (page, "base.html"):
        files[name] = _LEFT_OUT.sub("", files[name].decode()).encode()
    expander = TemplateExpander(Assets(files))
    return lambda data: expander.expand(manifest(case, data))


def style_sheet(case: Case) -> str:
    plain = (folder(case.language) / "plain.css").read_text()
    if not case.is_starter:
        return plain
    faces = "".join(line for line in plain.splitlines() if line.startswith("@font-face"))
    return faces + (folder() / "style.css").read_text().replace('"Noto Sans"', "Body")
