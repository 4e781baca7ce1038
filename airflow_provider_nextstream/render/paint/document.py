"""Finished pages, links and options, handed to fpdf2 to be written."""

import re
from collections.abc import Mapping, Sequence

from airflow_provider_nextstream.render.paint import archival
from airflow_provider_nextstream.render.paint.fpdf_bridge import Document, Resources
from airflow_provider_nextstream.render.paint.options import PdfOptions
from airflow_provider_nextstream.render.paint.page import Page

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")
_NOT_FOR_A_TITLE = re.compile(r"[\x00-\x20\ud800-\udfff\ufffe\uffff]+")
_LONGEST_TITLE = 1000


def write_document(
    pages: Sequence[Page],
    resources: Resources,
    anchors: Mapping[str, tuple[Page, float, float]],
    options: PdfOptions,
    title: str | None,
    language: str | None,
) -> bytes:
    document = Document(resources)
    for page in pages:
        document.add_finished_page(page.width, page.height, page.content())
    _add_links(document, pages, anchors)

    title = _NOT_FOR_A_TITLE.sub(" ", title or "").strip()[:_LONGEST_TITLE]
    if title:
        document.set_title(title)
    language = (language or "").strip().replace("_", "-")
    if _LANGUAGE_TAG.fullmatch(language):
        document.set_lang(language)

    for file in options.attachments:
        archival.attach(document, file)
    if options.conformance:
        document.declare_archival(archival.xmp_metadata(options, title))
    if options.password is not None:
        document.encrypt(options.password)
    return document.to_bytes()


def _add_links(document: Document, pages: Sequence[Page], anchors: Mapping[str, tuple[Page, float, float]]) -> None:
    page_numbers = {page: number for number, page in enumerate(pages, 1)}
    for page, page_number in page_numbers.items():
        for link in page.links:
            if not link.url.startswith("#"):
                document.link_from(page_number, link[:4], link.url)
            elif link.url in anchors:
                target, x, y = anchors[link.url]
                document.link_from(page_number, link[:4], document.destination(page_numbers[target], x, y))
