"""Draws a document with a function that the DAG's author names, in place of the HTML layout."""

import io
import logging
import pkgutil
import traceback
from collections.abc import Callable
from pathlib import PurePath

from pypdf import PdfReader

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.limits import MAX_PAGES
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.rendering import RenderedPdf
from airflow_provider_nextstream.render.assets import Assets

# pypdf's warnings quote the bytes of the file that it reads.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def load_function(reference: str) -> Callable[[Manifest], object]:
    try:
        function = pkgutil.resolve_name(reference)
    except Exception as error:
        raise SetupError(
            f"The renderer '{reference}' cannot be imported ({type(error).__name__}: {error}). "
            "Name it as 'package.module:function', and install it wherever the task runs."
        ) from error
    if not callable(function):
        raise SetupError(f"The renderer '{reference}' is not a function. Name it as 'package.module:function'.")
    return function  # type: ignore[no-any-return]


class CustomRenderer:
    def __init__(self, reference: str, assets: Assets, watermark: str | None) -> None:
        self._reference = reference
        self._function = load_function(reference)
        self._assets = assets
        self._watermark = watermark

    def draw(self, manifest: Manifest) -> RenderedPdf:
        data = self._call(manifest)
        try:
            return self._deliver(data, manifest)
        except (DocumentError, MemoryError):
            raise
        except Exception as error:
            raise self._refusal(f"returned a PDF that cannot be read ({type(error).__name__}).") from None

    def _call(self, manifest: Manifest) -> bytes:
        try:
            result = self._function(manifest)
            # An FPDF is known by its method, so that a function with no use for fpdf2 never loads it.
            if hasattr(result, "output"):
                self._refuse_dropped_text(result)
                result = result.output()
        except (DocumentError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            # The error's own text often quotes the data, so only its class and place are kept.
            raise self._refusal(f"raised {type(error).__name__}{self._place(error)}.") from None
        if not isinstance(result, bytes | bytearray):
            raise self._refusal(f"returned {type(result).__name__}. It must return a PDF's bytes or an FPDF.")
        if not result.startswith(b"%PDF-") or b"%%EOF" not in result[-1024:]:
            raise self._refusal("returned bytes that are not a whole PDF.")
        return bytes(result)

    def _refuse_dropped_text(self, pdf: object) -> None:
        """fpdf2 leaves out a character that its font lacks, and only logs a warning."""
        fonts = getattr(pdf, "fonts", {}).values()
        if missing := sorted({point for font in fonts for point in getattr(font, "missing_glyphs", ())}):
            points = ", ".join(f"U+{point:04X}" for point in missing[:8])
            raise self._refusal(f"used a font that has no glyph for {points}. Give it a fallback font.")

    def _deliver(self, data: bytes, manifest: Manifest) -> RenderedPdf:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted:
            raise self._refusal("returned an encrypted PDF. Return a plain one, and set the manifest's password.")
        pages = len(reader.pages)
        if not pages:
            raise self._refusal("returned a PDF with no pages.")
        if pages > MAX_PAGES:
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, f"The document has more than {MAX_PAGES:,} pages.")
        if self._watermark or manifest.conformance or manifest.attachments or manifest.password is not None:
            from airflow_provider_nextstream.render.finishing.rewriting import apply_options
            from airflow_provider_nextstream.render.options import pdf_options

            data = apply_options(data, reader, pdf_options(manifest, self._assets, self._watermark), self._assets)
        return RenderedPdf(data, pages)

    def _place(self, error: BaseException) -> str:
        """The innermost line of the function's own package, which is where its author will look."""
        package = self._reference.partition(":")[0].partition(".")[0]
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__", "").partition(".")[0] == package:
                place = f" at {PurePath(frame.f_code.co_filename).name}:{line}"
        return place

    def _refusal(self, what_it_did: str) -> DocumentError:
        return DocumentError(ErrorCode.RENDER_EXCEPTION, f"The renderer '{self._reference}' {what_it_did}")
