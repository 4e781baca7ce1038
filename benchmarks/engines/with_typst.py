"""Typst, with one compiler reused, no system fonts to search, and no tags, which the others do not write either."""

import json

import typst

from benchmarks.engines.cases import Case, MakePdf
from benchmarks.engines.documents import Data
from benchmarks.engines.starter_text import payment_code, starter_text
from benchmarks.engines.workspace import FAMILIES, folder


def prepare(case: Case) -> MakePdf:
    path = folder(case.language)
    source = path / ("starter.typ" if case.is_starter else "plain.typ")
    compiler = typst.Compiler(str(source), root=str(path), font_paths=[str(path)], ignore_system_fonts=True)

    def make_pdf(data: Data) -> bytes:
        if case.is_starter:
            data = starter_text(case.design, data)
        inputs = {"data": json.dumps(data), "family": FAMILIES[case.language]}
        if "epc" in data:
            inputs["qr"] = payment_code(data).to_svg()
        pdf = compiler.compile(sys_inputs=inputs, pdf_standards=["a-2b"] if case.archival else [], pdf_tags=False)
        assert isinstance(pdf, bytes)
        return pdf

    return make_pdf
