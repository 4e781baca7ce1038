from decimal import Decimal

import pypdf
import pytest

from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import Renderer
from tests.support.codes import scan
from tests.support.templates import expand, manifest, refusal

IBAN = "de79 0000 0000 1234 5678 90"


def scanned(tmp_path, filters, value):
    path = tmp_path / "code.pdf"
    html = "<style>@page { size: 110mm 60mm; margin: 5mm }</style>{{ value|" + filters + " }}"
    path.write_bytes(Renderer(RenderSettings()).render(manifest(html=html, data={"value": value})).data)
    assert not pypdf.PdfReader(path).pages[0].images
    return scan(path)


@pytest.mark.parametrize(
    ("filters", "value"),
    [
        ("qr", "https://example.com/pay?a=1&b=<2>"),
        ("qr('40mm', level='H')", "Müller Ελλάδα 王"),
        ("barcode", "INV-2026/1001 a\\b"),
        ("barcode('code39')", "INV-1001"),
        ("barcode('ean13')", "2001234567893"),
        ("barcode('ean8')", "20123451"),
        ("barcode('itf', width='60mm', height='15mm')", "0012345678"),
    ],
)
def test_a_scanner_reads_the_vectors(tmp_path, filters, value):
    assert scanned(tmp_path, filters, value) == value


def test_a_scanner_reads_the_payment_code(tmp_path):
    filters = f"epc(name='Müller\\n& Co', iban='{IBAN}', text='Invoice 7')|qr"
    assert scanned(tmp_path, filters, Decimal("1234.5")).split("\n") == [
        *("BCD", "002", "1", "SCT", "", "Müller & Co", "DE79000000001234567890", "EUR1234.50", "", "", "Invoice 7"),
    ]


def test_a_creditor_reference_takes_the_structured_line():
    payload = expand(f"{{{{ 1|epc(name='A', iban='{IBAN}', reference='RF18 5390 0754 7034') }}}}")
    assert payload.split("\n")[7:] == ["EUR1.00", "", "RF18539007547034"]


@pytest.mark.parametrize(
    ("amount", "changes", "cause"),
    [
        (0, {}, "amount"),
        (-5, {}, "amount"),
        (None, {}, "amount"),
        (Decimal("1.005"), {}, "whole cents"),
        (1, {"iban": IBAN.replace("90", "91")}, "check digits"),
        (1, {"name": ""}, "name"),
        (1, {"bic": "ABC"}, "BIC"),
        (1, {"text": "x" * 141}, "140"),
        (1, {"reference": "INV-1"}, "ISO 11649"),
        (1, {"text": "x", "reference": "RF18539007547034"}, "not both"),
    ],
)
def test_a_payment_that_a_bank_would_refuse_is_refused(amount, changes, cause):
    data = {"amount": amount, "payee": {"name": "A", "iban": IBAN, **changes}}
    assert cause in refusal(expand, "{{ amount|epc(**payee) }}", data)


@pytest.mark.parametrize(
    ("filters", "value"),
    [
        ("barcode('ean13')", "2001234567890"),
        ("barcode('ean13')", "123"),
        ("barcode('code39')", "lower"),
        ("barcode('itf')", "123"),
        ("barcode", "x" * 500),
        ("barcode('postal')", "1"),
        ("qr", "x" * 5000),
        ("qr('30mm\" onload=\"')", "x"),
    ],
    ids=range(8),
)
def test_a_code_that_would_say_something_else_is_refused(filters, value):
    assert "code" in refusal(expand, "{{ value|" + filters + " }}", {"value": value})
