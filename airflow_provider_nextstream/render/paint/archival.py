"""Attachments, and the metadata by which a file declares itself PDF/A or Factur-X."""

import mimetypes
from datetime import UTC, datetime
from functools import cache
from html import escape

from lxml import etree

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.paint.fpdf_bridge import PRODUCER, Document
from airflow_provider_nextstream.render.paint.options import PDFA_PARTS, EmbeddedFile, PdfOptions

_INVOICE_ROOT = "{urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100}CrossIndustryInvoice"
_ISSUE_DATE = "{*}ExchangedDocument/{*}IssueDateTime/{*}DateTimeString"
# In these profiles the XML is not a whole invoice, so it is no alternative to the pages.
_PARTIAL_PROFILES = ("MINIMUM", "BASIC WL")
_FACTUR_X = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#"
_FACTUR_X_PROPERTIES = {
    "DocumentType": "The kind of document",
    "DocumentFileName": "The name of the embedded XML file",
    "Version": "The version of the Factur-X schema",
    "ConformanceLevel": "The profile of the embedded XML file",
}


def attach(document: Document, file: EmbeddedFile) -> None:
    mime_type, relationship, date = _guess_type(file.name), "Unspecified", None
    if file.factur_x:
        mime_type, date = "text/xml", _issue_date(file.data)
        relationship = "Data" if file.factur_x in _PARTIAL_PROFILES else "Alternative"
    document.embed_file(
        bytes=file.data,
        basename=file.name,
        modification_date=date,
        mime_type=file.mime_type or mime_type,
        associated_file_relationship=(file.relationship or relationship).upper(),
        desc=file.description or "",
        compress=True,
    )


def xmp_metadata(options: PdfOptions, title: str) -> str:
    part = PDFA_PARTS[options.conformance or ""]
    descriptions = [
        _description("pdfaid", "http://www.aiim.org/pdfa/ns/id/", {"part": str(part), "conformance": "B"}),
        _description("pdf", "http://ns.adobe.com/pdf/1.3/", {"Producer": PRODUCER}),
    ]
    if title:
        alternatives = f'<rdf:Alt><rdf:li xml:lang="x-default">{escape(title)}</rdf:li></rdf:Alt>'
        descriptions.append(_description("dc", "http://purl.org/dc/elements/1.1/", {"title": alternatives}))
    for file in options.attachments:
        if file.factur_x:
            values = dict(zip(_FACTUR_X_PROPERTIES, ("INVOICE", file.name, "1.0", file.factur_x), strict=True))
            descriptions += [_description("fx", _FACTUR_X, values), _factur_x_schema()]
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"{''.join(descriptions)}</rdf:RDF></x:xmpmeta>"
    )


def _factur_x_schema() -> str:
    """PDF/A wants a description of every schema that it does not know."""
    properties = "".join(
        _item("pdfaProperty", {"name": name, "valueType": "Text", "category": "external", "description": description})
        for name, description in _FACTUR_X_PROPERTIES.items()
    )
    schema = {
        "schema": "Factur-X PDFA Extension Schema",
        "namespaceURI": _FACTUR_X,
        "prefix": "fx",
        "property": f"<rdf:Seq>{properties}</rdf:Seq>",
    }
    return (
        '<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/" '
        'xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">'
        f"<pdfaExtension:schemas><rdf:Bag>{_item('pdfaSchema', schema)}</rdf:Bag></pdfaExtension:schemas>"
        "</rdf:Description>"
    )


def _description(prefix: str, namespace: str, values: dict[str, str]) -> str:
    return f'<rdf:Description rdf:about="" xmlns:{prefix}="{namespace}">{_elements(prefix, values)}</rdf:Description>'


def _item(prefix: str, values: dict[str, str]) -> str:
    return f'<rdf:li rdf:parseType="Resource">{_elements(prefix, values)}</rdf:li>'


def _elements(prefix: str, values: dict[str, str]) -> str:
    return "".join(f"<{prefix}:{name}>{value}</{prefix}:{name}>" for name, value in values.items())


def _issue_date(xml: bytes) -> datetime:
    """Factur-X wants the attachment dated. The invoice's own date keeps the clock out of the file."""
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise _not_an_invoice(f"is not well-formed XML (line {error.lineno})") from None
    if root.tag != _INVOICE_ROOT:
        raise _not_an_invoice("is not a CrossIndustryInvoice")
    try:
        return datetime.strptime(root.findtext(_ISSUE_DATE, "").strip(), "%Y%m%d").replace(tzinfo=UTC)
    except ValueError:
        raise _not_an_invoice("has no IssueDateTime in the form YYYYMMDD") from None


def _not_an_invoice(reason: str) -> DocumentError:
    return DocumentError(ErrorCode.MANIFEST_INVALID, f"The Factur-X attachment {reason}.")


def _guess_type(name: str) -> str:
    extension = "." + name.rpartition(".")[2].lower()
    return _built_in_types().get(extension, "application/octet-stream")


@cache
def _built_in_types() -> dict[str, str]:
    """Python's own table, without what the host's /etc/mime.types adds to it."""
    return mimetypes.MimeTypes().types_map[True]
