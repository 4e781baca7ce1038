"""fullbleed, with one engine reused and its fonts and images registered once."""

import re

import fullbleed
from PIL import ImageCms

from benchmarks.engines.cases import Case, MakePdf
from benchmarks.engines.markup import html_maker, style_sheet
from benchmarks.engines.workspace import FAMILIES, folder


def prepare(case: Case) -> MakePdf:
    path = folder(case.language)
    options = {}
    if case.archival:
        profile = path / "srgb.icc"
        profile.write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
        options = {"pdf_profile": "pdfa2b", "output_intent_icc": str(profile), "output_intent_identifier": "sRGB"}
    engine = fullbleed.PdfEngine(font_files=[str(path / "regular.ttf"), str(path / "bold.ttf")], **options)
    bundle = fullbleed.AssetBundle()
    bundle.add_file(str(path / "logo.png"), "image", name="logo.png")
    bundle.add_file(str(path / "logo.svg"), "svg", name="logo.svg")
    engine.register_bundle(bundle)
    css = re.sub(r"@font-face \{.*?\}", "", style_sheet(case)).replace("Body", f'"{FAMILIES[case.language]}"')
    html = html_maker(case)
    return lambda data: bytes(engine.render_pdf(html(data), css))
