"""The one module that touches fpdf2's private parts.

fpdf2 keeps the pages, numbers the objects, and writes, encrypts and indexes the file. What it would redo for every
document (parsing and subsetting fonts, decoding images, formatting each string) reaches it here ready-made.
"""

import hashlib
import logging
import re
import secrets
import weakref
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from fpdf import FPDF
from fpdf.encryption import StandardSecurityHandler
from fpdf.enums import EncryptionMethod, OutputIntentSubType, ResourceAccessPolicy
from fpdf.errors import FPDFException
from fpdf.output import OutputProducer, PDFCatalog, PDFInfo, PDFPage, PDFPagesRoot, PDFResources
from fpdf.svg import SVGObject, apply_svg_transform_to_user_space_gradients
from fpdf.syntax import Name, PDFObject, PDFString, build_obj_dict
from fpdf.util import builtin_srgb2014_bytes

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.paint.objects import QUICK, Bundle, Prepared, compressed

PRODUCER = "NextStream"

_LITERAL_STRING = re.compile(r"\((\w*)\)")
_REFERENCE = re.compile(r"\b(\d+) 0 R\b")
_LENGTH = re.compile(r"/Length \d+")
_STAND_IN_FONT = re.compile(r"/F0 \S+ Tf")
# A form inherits the page's colours and dashes, where fpdf2 expects those of a fresh page.
_SVG_DEFAULTS = "0 0 0 rg 0 0 0 RG[]0 d "

# These two would write a document's strings to the log.
logging.getLogger("fpdf.encryption").setLevel(logging.INFO)
logging.getLogger("fpdf.svg").setLevel(logging.ERROR)


class Resources(NamedTuple):
    """What the pages call /F1, /I1 and /GS0 and onwards."""

    fonts: Sequence[Bundle]
    images: Sequence[Bundle]
    opacities: Sequence[str]


class Document(FPDF):
    def __init__(self, resources: Resources) -> None:
        super().__init__(unit="pt")
        self.resources = resources
        self.page_contents: list[Prepared] = []
        self.is_archival = False
        self.pdf_version = "1.7"
        self.single_resources_object = True
        self.allow_images_transparency = False  # only spares each page a /Group, which sRGB pages do not need
        for index, opacity in enumerate(resources.opacities):
            self._resource_catalog.graphics_styles[f"<</ca {opacity}/CA {opacity}>>"] = Name(f"GS{index}")

    def add_finished_page(self, width: float, height: float, content: bytes) -> None:
        self._beginpage("portrait", (width, height), same=False, duration=0, transition=None)
        self.page_contents.append(compressed("", content, QUICK))

    def destination(self, page_number: int, x: float, y: float) -> int:
        self.h_pt = self.pages[page_number].dimensions()[1]
        return self.add_link(y=round(y, 2), x=round(x, 2), page=page_number)

    def link_from(self, page_number: int, box: tuple[float, float, float, float], target: str | int) -> None:
        self.page = page_number
        self.h_pt = self.pages[page_number].dimensions()[1]
        self.link(*box, target)

    def declare_archival(self, xmp_metadata: str) -> None:
        self.is_archival = True
        self.set_xmp_metadata(xmp_metadata)

    def encrypt(self, password: str) -> None:
        try:
            usable = bool(StandardSecurityHandler.prepare_string(password))
        except FPDFException:  # its message holds the password
            usable = False
        if not usable:
            message = "The password has control characters, or mixes directions of writing, which PDF does not allow."
            raise DocumentError(ErrorCode.MANIFEST_INVALID, message)
        # The reader's password grants everything, so no one needs the owner's.
        self.set_encryption(secrets.token_hex(), password, EncryptionMethod.AES_256, encrypt_metadata=True)

    def to_bytes(self) -> bytes:
        return bytes(self.output(output_producer_class=_Producer))

    def _default_file_id(self, buffer: bytearray) -> str:
        """Stock fpdf2 mixes the clock in. An encrypted file asks before it has any content."""
        digest = secrets.token_hex(16) if self._security_handler else hashlib.sha256(buffer).hexdigest()[:32]
        return f"<{digest}><{digest}>"


# Every document has these, and all objects of one class have the same attributes, which are listed on first use.
_EVERYDAY_OBJECTS: dict[type, list[str]] = {
    kind: [] for kind in (PDFCatalog, PDFInfo, PDFPage, PDFPagesRoot, PDFResources)
}


class _Placed(PDFObject):
    """A prepared object in one document."""

    def __init__(self, object_id: int, entries: str, stream: bytes | None) -> None:
        self._id = object_id
        self._entries = entries
        self._stream = stream

    def serialize(self, obj_dict: Any = None, _security_handler: StandardSecurityHandler | None = None) -> str:
        entries, stream = self._entries, self._stream
        if handler := _security_handler:
            entries = _LITERAL_STRING.sub(lambda found: handler.encrypt_string(found[1], self.id), entries)
            stream = None if stream is None else handler.encrypt_stream(stream, self.id)
        if stream is None:
            return f"{self._id} 0 obj\n<<{entries}>>\nendobj"
        content = stream.decode("latin-1")
        return f"{self._id} 0 obj\n<<{entries}/Length {len(stream)}>>\nstream\n{content}\nendstream\nendobj"


class _Producer(OutputProducer):
    fpdf: Document

    def _add_pdf_obj(self, pdf_obj: Any, trace_label: str | None = None) -> int:
        if type(pdf_obj) in _EVERYDAY_OBJECTS:
            pdf_obj._build_obj_dict = partial(_entries_in_use, weakref.proxy(pdf_obj))
        return super()._add_pdf_obj(pdf_obj)

    def _add_pages(self, _slice: slice = slice(0, None)) -> list[PDFPage]:
        pages = list(self._iter_pages_in_order())
        for page, content in zip(pages, self.fpdf.page_contents, strict=True):
            page.media_box = "[0 0 {:.2f} {:.2f}]".format(*page.dimensions())
            self._add_pdf_obj(page)
            page.contents = self._place((content,))
        return pages

    def _add_fonts(self, *_: Any) -> dict[int, Any]:
        return dict(enumerate(map(self._place, self.fpdf.resources.fonts), 1))

    def _add_images(self) -> dict[int, Any]:
        return dict(enumerate(map(self._place, self.fpdf.resources.images), 1))

    def _add_output_intents(self) -> Any:
        if not self.fpdf.is_archival:
            return None
        self.fpdf.add_output_intent(OutputIntentSubType.PDFA, "sRGB")
        (intent,) = self.fpdf.output_intents
        intent.dest_output_profile = self._place(_srgb_profile())
        return f"[{intent.serialize()}]"

    def _add_info(self) -> Any:
        """Without a creation date, which would make every rendering differ. PDF/A has its XMP instead."""
        if self.fpdf.is_archival:
            return None
        info: Any = super()._add_info()
        info.producer = PDFString(PRODUCER, encrypt=True)
        info.creation_date = None
        return info

    def _place(self, bundle: Bundle) -> Any:
        ids = range(self.obj_id + 1, self.obj_id + 1 + len(bundle))
        placed = [_Placed(id_, each.entries.format(*ids), each.stream) for id_, each in enumerate(bundle, ids.start)]
        self.obj_id += len(placed)
        self.pdf_objs += placed
        return placed[0]


def _entries_in_use(pdf_object: Any, security_handler: StandardSecurityHandler | None = None) -> dict[str, object]:
    """The stock method's result, without searching each object's attributes anew."""
    names = _EVERYDAY_OBJECTS[pdf_object.__class__]
    if not names:
        public = [name for name in dir(pdf_object) if name[0] != "_" and name not in ("id", "ref")]
        names += [name for name in public if not callable(getattr(pdf_object, name))]
    values = {name: value for name in names if (value := getattr(pdf_object, name)) is not None}
    return build_obj_dict(values, security_handler, pdf_object.id)


@cache
def _srgb_profile() -> Bundle:
    return (compressed("/N 3", builtin_srgb2014_bytes()),)


class Drawing(NamedTuple):
    """An SVG as PDF operators, with y upwards. References count `objects` from 1, leaving 0 for the form itself."""

    content: str
    resources: str
    objects: Bundle


# Both take the families, "B" and "I" for the emphasis, and the text. One gives em; the other, with a size, operators.
MeasureText = Callable[[str, str, str], float]
ShowText = Callable[[str, str, str, float], str]


class _SvgFont:
    """Poses as a core font for one piece of text, since fpdf2's own fonts neither shape nor fall back."""

    type = "core"
    fontkey = "helvetica"
    i = 0

    def __init__(self, measure: MeasureText, show: ShowText, families: str, emphasis: str) -> None:
        self.cw = self  # the characters that it has
        self._measure = partial(measure, families, emphasis)
        self._show = partial(show, families, emphasis)
        self._size = 0.0

    def __contains__(self, character: str) -> bool:
        return True

    def get_text_width(self, text: str, size: float, _shaping: None) -> tuple[int, float]:
        self._size = size
        return len(text), self._measure(text) * size

    def encode_text(self, text: str) -> str:
        return self._show(text, self._size)


def draw_svg(markup: bytes, width: float, height: float, measure: MeasureText, show: ShowText) -> Drawing:
    """Let fpdf2 draw on a scratch page, and lift the result out of it. It may read nothing but data: URIs."""
    scratch: Any = FPDF(unit="pt", format=(width, height))
    scratch.single_resources_object = True
    scratch.add_page()
    scratch.set_xy(0, 0)
    scratch._resource_catalog.get_font_from_family = partial(_SvgFont, measure, show)
    scratch.draw_path(_svg_graphics(markup, width, height, scratch.image_cache), copy=False)

    page = scratch.pages[1]
    producer: Any = OutputProducer(scratch)
    producer._ocg_objs_per_name = {}
    producer._insert_resources([page])
    objects = [each for each in producer.pdf_objs if isinstance(each, PDFObject) and each is not page.resources]
    places = {str(each.id): f"{{{place}}} 0 R" for place, each in enumerate(objects, 1)}

    def lift(pdf_object: PDFObject) -> Prepared:
        dictionary = pdf_object.serialize().partition("\nstream\n")[0]
        entries = _LENGTH.sub("", dictionary[dictionary.index("<<") + 2 : dictionary.rindex(">>")])
        return Prepared(_REFERENCE.sub(lambda found: places[found[1]], entries), pdf_object.content_stream())

    content = _STAND_IN_FONT.sub("", page.contents.decode("latin-1"))
    return Drawing(_SVG_DEFAULTS + content, lift(page.resources).entries, tuple(map(lift, objects)))


def _svg_graphics(markup: bytes, width: float, height: float, image_cache: Any) -> Any:
    svg = SVGObject(markup, image_cache, ResourceAccessPolicy.NONE)
    _, _, graphics = svg.transform_to_rect_viewport(1, width, height, ignore_svg_top_attrs=True)
    apply_svg_transform_to_user_space_gradients(graphics)
    return graphics
