"""Gives a custom renderer's PDF its watermark, attachments and password, through pypdf."""

import io
from functools import cache, lru_cache

from pypdf import PageObject, PdfReader, PdfWriter, Transformation
from pypdf.generic import NameObject, TextStringObject

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import Canvas, EmbeddedFile, PdfOptions
from airflow_provider_nextstream.render.text import FontBook


def apply_options(data: bytes, reader: PdfReader, options: PdfOptions, assets: Assets) -> bytes:
    if options.conformance:
        _require_conformance(reader, options)
        return data
    if any(field.get("/FT") == "/Sig" and "/V" in field for field in (reader.get_fields() or {}).values()):
        raise _refusal("The renderer signed its PDF, and any change would void that. Use the manifest's signature.")
    writer = PdfWriter(clone_from=reader)
    writer.pdf_header = max(reader.pdf_header, "%PDF-1.7")
    if options.watermark:
        _stamp(writer, options.watermark, assets)
    for file in options.attachments:
        _attach(writer, file)
    if options.password is not None:
        writer.encrypt(options.password, algorithm="AES-256")
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def _require_conformance(reader: PdfReader, options: PdfOptions) -> None:
    """Nothing turns a finished PDF into PDF/A, so the function must have done it, and its file is left untouched."""
    xmp = reader.xmp_metadata
    declared = xmp and f"PDF/A-{xmp.pdfaid_part}{(xmp.pdfaid_conformance or '').lower()}"
    if declared != options.conformance:
        raise _refusal(f"The manifest asks for {options.conformance}, but the renderer's PDF does not declare it.")
    if options.watermark:
        raise _refusal("A watermark cannot be added to a custom renderer's PDF/A file. Drop one of the two.")
    embedded = reader.attachments
    if any(file.data not in embedded.get(file.name, ()) for file in options.attachments):
        raise _refusal("Attachments cannot be added to a custom renderer's PDF/A file. The renderer must embed them.")


def _stamp(writer: PdfWriter, watermark: str, assets: Assets) -> None:
    """Lay the watermark over the part of each page that a reader sees, upright however the page is turned."""

    @cache  # pages of one size share one overlay, and so one copy of its font
    def overlay(width: float, height: float) -> PageObject:
        return PdfReader(io.BytesIO(_overlay(watermark, width, height, assets))).pages[0]

    for page in writer.pages:
        box = page.cropbox
        width, height = abs(box.width), abs(box.height)
        centre = (box.left + box.right) / 2, (box.bottom + box.top) / 2
        if page.rotation % 180:
            width, height = height, width
        placement = Transformation().translate(-width / 2, -height / 2).rotate(page.rotation).translate(*centre)
        page.merge_transformed_page(overlay(width, height), placement)
        page.compress_content_streams()
    # Drops the replaced content streams. Merging duplicates would also merge two pages that look alike.
    writer.compress_identical_objects(remove_duplicates=False)


@lru_cache(maxsize=16)
def _overlay(watermark: str, width: float, height: float, assets: Assets) -> bytes:
    canvas = Canvas(PdfOptions(watermark=watermark), fonts=FontBook(assets))
    canvas.add_page(width, height)
    return canvas.finish()


def _attach(writer: PdfWriter, file: EmbeddedFile) -> None:
    attached = writer.add_attachment(file.name, file.data)
    attached.alternative_name = TextStringObject(file.name)
    if file.mime_type:
        attached.subtype = NameObject(f"/{file.mime_type}")
    if file.description:
        attached.description = TextStringObject(file.description)
    if file.relationship:
        attached.associated_file_relationship = NameObject(f"/{file.relationship}")


def _refusal(message: str) -> DocumentError:
    return DocumentError(ErrorCode.RENDER_EXCEPTION, message)
