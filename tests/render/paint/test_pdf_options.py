import io
import logging

import pypdf
import pytest
from PIL import Image

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import Canvas, EmbeddedFile, PdfOptions, load_image, load_svg
from airflow_provider_nextstream.render.text import FontBook
from tests.support.fonts import block_font, cjk_collection
from tests.support.painting import BLACK, copied_text, judge, largest_difference, line_pdf, new_canvas, picture

INVOICE_XML = b"""<?xml version="1.0" encoding="UTF-8"?>
<rsm:CrossIndustryInvoice xmlns:rsm="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"
 xmlns:ram="urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100"
 xmlns:udt="urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100"><rsm:ExchangedDocument><ram:IssueDateTime>
<udt:DateTimeString format="102">20260731</udt:DateTimeString></ram:IssueDateTime></rsm:ExchangedDocument>
</rsm:CrossIndustryInvoice>"""
LINES = EmbeddedFile(name="zeilen (März).csv", data=b"a,b\r\n1,2\r\n", description="Zeilen")


def factur_x(data=INVOICE_XML, name="factur-x.xml", profile="EN 16931"):
    return EmbeddedFile(name=name, data=data, factur_x=profile)


def everything(**options):
    """A page with each kind of font, picture and mark."""
    files = {"cjk.ttc": cjk_collection(), "a.otf": block_font("Cff", kind="otf")}
    files["b.ttf"] = block_font("Variable", kind="variable")
    for mode, image_format in [("RGBA", "PNG"), ("CMYK", "JPEG"), ("L", "JPEG")]:
        file = io.BytesIO()
        Image.new(mode, (8, 8), 100).save(file, image_format)
        files[mode] = file.getvalue()
    assets = Assets(files)
    canvas = new_canvas(title='Łódź <&> "x"\x01', language="pl", watermark="DRAFT", **options)
    for family in ("serif", "Cff", "Variable"):
        font = FontBook(assets).select((family,), 700)
        canvas.text(10, 50, "AB 1\u00a0€ 王 مُحَمَّد किताब น้ำ", font, 12, BLACK)
    for mode in ("RGBA", "CMYK", "L"):
        canvas.image(load_image(assets, mode), 0, 0, 20, 20)
    svg = """<svg><radialGradient id="g"><stop stop-color="red"/><stop offset="1" stop-opacity=".2"/></radialGradient>
        <circle r="90" fill="url(#g)"/><text y="20" opacity=".5">Logo</text><image href="RGBA"/></svg>"""
    canvas.image(load_svg(assets, svg, ""), 300, 0, 100, 50)
    canvas.link(0, 0, 20, 20, "https://example.com/")
    return canvas.finish()


@pytest.mark.slow
@pytest.mark.parametrize(("flavour", "attachments"), [("2b", ()), ("3b", (LINES, factur_x()))])
def test_verapdf_accepts(flavour, attachments):
    pdf = everything(conformance=f"PDF/A-{flavour}", attachments=attachments)
    verdict = judge("verapdf", "--format", "text", "-v", "--flavour", flavour, ..., pdf=pdf).stdout.decode()
    assert verdict.startswith("PASS"), verdict


@pytest.mark.parametrize(("profile", "relationship"), [("EN 16931", "/Alternative"), ("MINIMUM", "/Data")])
def test_factur_x_is_declared_attached_and_dated_by_the_invoice(profile, relationship):
    pdf = line_pdf("a", conformance="PDF/A-3b", attachments=(factur_x(profile=profile),))
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    (specification,) = (each.get_object() for each in reader.root_object["/AF"])
    file = specification["/EF"]["/F"]
    assert (specification["/AFRelationship"], file["/Subtype"]) == (relationship, "/text/xml")
    assert (file.get_data(), file["/Params"]["/ModDate"]) == (INVOICE_XML, "D:20260731000000Z")
    assert f"<fx:ConformanceLevel>{profile}<".encode() in reader.root_object["/Metadata"].get_data()


def test_a_password_locks_everything_with_aes_256(caplog):
    caplog.set_level(logging.DEBUG)
    pdf = line_pdf("Balance 12", password="pässwort", title="Private title", attachments=(LINES,))
    assert "Private" not in caplog.text
    assert b"Private" not in pdf
    assert b"zeilen" not in pdf
    assert judge("pdftotext", ..., "-", pdf=pdf).returncode != 0
    check = judge("qpdf", "--password=pässwort", "--check", ..., pdf=pdf)
    assert (check.returncode, b"stream encryption method: AESv3" in check.stdout) == (0, True)
    assert copied_text(pdf, "-upw", "pässwort") == "Balance 12"
    reader = pypdf.PdfReader(io.BytesIO(pdf), password="pässwort")
    assert (reader.metadata.title, reader.attachments[LINES.name]) == ("Private title", [LINES.data])


def test_an_encrypted_page_looks_like_the_open_one():
    assert largest_difference(picture(everything(password="p"), "-upw", "p"), picture(everything())) == 0


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"conformance": "PDF/A-2b", "password": "secret"}, "forbids encryption"),
        ({"conformance": "PDF/A-2b", "attachments": (LINES,)}, "Ask for PDF/A-3b"),
        ({"conformance": "PDF/X"}, "must be one of"),
        ({"password": ""}, "empty"),
        ({"password": "secret" * 22}, "127 bytes"),
        ({"password": "secret\n"}, "control characters"),
        ({"password": "\u00ad"}, "control characters"),
        ({"attachments": (LINES, LINES)}, "name of an earlier one"),
        ({"attachments": (EmbeddedFile(name="../a", data=b""),)}, "plain file name"),
        ({"attachments": (EmbeddedFile(name="a", data=b"", mime_type="csv"),)}, "text/csv"),
        ({"attachments": (factur_x(),)}, "Set conformance"),
        *(
            ({"conformance": "PDF/A-3b", "attachments": files}, reason)
            for files, reason in [
                ((factur_x(name="invoice.xml"),), "under the name factur-x.xml"),
                ((factur_x(), factur_x(name="xrechnung.xml", profile="XRECHNUNG")), "only one"),
                ((factur_x(INVOICE_XML[:-5]),), "not well-formed"),
                ((factur_x(b"<Invoice/>"),), "not a CrossIndustryInvoice"),
                ((factur_x(INVOICE_XML.replace(b"20260731", b"2026-07-31")),), "YYYYMMDD"),
            ]
        ),
    ],
)
def test_what_cannot_be_delivered_is_refused(options, reason):
    with pytest.raises(DocumentError, match=reason) as refusal:
        line_pdf("a", **options)
    assert refusal.value.code == ErrorCode.MANIFEST_INVALID
    assert "secret" not in refusal.value.message


def test_the_watermark_lies_over_every_page_whatever_was_left_in_force():
    canvas = new_canvas((200, 300), watermark="DRAFT")
    canvas.rect(0, 0, 200, 300, (1, 1, 1, 1))
    canvas.add_page(300, 200)
    canvas.clip(0, 0, 1, 1)
    canvas.fade(0)
    pdf = canvas.finish()
    for page in (1, 2):
        assert picture(pdf, page=page).convert("L").getextrema()[0] == pytest.approx(223, abs=3)
    assert [page.extract_text().strip() for page in pypdf.PdfReader(io.BytesIO(pdf)).pages] == ["DRAFT"] * 2


@pytest.mark.parametrize("watermark", ["草稿", " ", "\u200b"])
def test_a_watermark_that_cannot_be_seen_is_refused(watermark):
    with pytest.raises(DocumentError):
        line_pdf("a", watermark=watermark)


def test_a_watermark_may_use_the_folders_fonts():
    canvas = Canvas(PdfOptions(watermark="草稿"), FontBook(Assets({"cjk.ttc": cjk_collection()})))
    canvas.add_page(200, 200)
    assert pypdf.PdfReader(io.BytesIO(canvas.finish())).pages[0].extract_text().strip() == "草稿"
