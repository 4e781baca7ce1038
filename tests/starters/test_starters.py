import io
import json
import re
from decimal import Decimal

import pypdf

from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import Renderer, check_templates
from airflow_provider_nextstream.starters import STARTERS, starter_files, write_starters
from airflow_provider_nextstream.starters.samples import invoice_manifests, sample_data
from tests.support.codes import scan
from tests.support.templates import manifest

SETTINGS = RenderSettings(templates=starter_files())


def render(starter, **changes):
    job = manifest(template=f"{starter}.html", data={**sample_data(starter), **changes})
    return Renderer(SETTINGS).render(job).data


def page_texts(data):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(data)).pages]


def test_the_starters_pass_the_check_without_a_warning():
    assert check_templates(SETTINGS) == []


def test_the_invoice_adds_up_and_its_code_pays_the_total(tmp_path):
    data = render("invoice")
    [text] = page_texts(data)
    for figure in ("Subtotal €2,106.75", "VAT 19% €400.28", "Total due €2,507.03", "Page 1 of 1"):
        assert figure in text
    (tmp_path / "invoice.pdf").write_bytes(data)
    assert scan(tmp_path / "invoice.pdf").split("\n")[7:] == ["EUR2507.03", "", "", "INV-2026-1001"]


def test_the_invoice_takes_csv_text_and_other_currencies():
    lines = [{"description": "Minutes", "quantity": "3", "unit_price": "0,5"}] * 2
    [text] = page_texts(render("invoice", currency="JPY", tax_rate="10%", lines=lines))
    assert "3 ¥0.5 ¥2" in text
    assert "Subtotal ¥4 VAT 10% ¥0 Total due ¥4" in text
    assert "Scan to pay" not in text


def test_the_statement_carries_its_balance_from_page_to_page():
    pages = page_texts(render("statement"))
    carried = [re.findall(r"Carried forward (\S+)", page) for page in pages]
    brought = [re.findall(r"Brought forward (\S+)", page) for page in pages]
    assert len(pages) > 1
    assert all(carried[:-1])
    assert [[], *carried] == [*brought, []]
    data = sample_data("statement")
    closing = Decimal(str(data["opening_balance"])) + sum(Decimal(str(entry["amount"])) for entry in data["entries"])
    assert f"Closing balance €{closing:,.2f}" in pages[-1]


def test_the_letter_fits_one_page():
    [text] = page_texts(render("letter"))
    assert all(paragraph[:20] in text for paragraph in sample_data("letter")["paragraphs"])


def test_bytes_do_not_depend_on_what_was_rendered_before():
    renderer = Renderer(SETTINGS)
    for starter in (*STARTERS, "invoice"):
        job = manifest(template=f"{starter}.html", data=sample_data(starter))
        assert renderer.render(job).data == render(starter)


def test_sample_manifests_are_varied_repeatable_and_all_render():
    samples = json.loads(json.dumps(list(invoice_manifests(40, seed=1))), parse_float=Decimal)
    assert list(invoice_manifests(40, seed=1)) == list(invoice_manifests(40, seed=1)) != list(invoice_manifests(40, 2))
    assert len({sample["output"] for sample in samples}) == 40
    renderer = Renderer(SETTINGS)
    pages = {renderer.render(Manifest(**sample)).pages for sample in samples}
    assert min(pages) == 1 < max(pages)


def test_writing_the_starters_overwrites_nothing(tmp_path):
    folder = tmp_path / "new" / "templates"
    assert {path.name for path in write_starters(folder)} == set(starter_files())
    (folder / "invoice.html").write_text("mine")
    (folder / "logo.svg").unlink()
    assert write_starters(folder) == [folder / "logo.svg"]
    assert (folder / "invoice.html").read_text() == "mine"
