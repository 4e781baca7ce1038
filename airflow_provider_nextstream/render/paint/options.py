"""What is asked of a PDF beyond its pages. A request that no file could satisfy is refused here."""

import re
from dataclasses import dataclass, field

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode

PDFA_PARTS = {"PDF/A-2b": 2, "PDF/A-3b": 3}
# Readers cut a password here (ISO 32000-2, 7.6.4.3.3).
_MAX_PASSWORD_BYTES = 127
_MIME_TYPE = re.compile(r"[-\w+.]+/[-\w+.]+", re.ASCII)
_FILE_NAME = re.compile(r"(?!\.+$)[^\x00-\x1f/\\:]{1,255}")


@dataclass(frozen=True, kw_only=True)
class EmbeddedFile:
    name: str
    data: bytes = field(repr=False)
    mime_type: str | None = None
    description: str | None = None
    relationship: str | None = None
    factur_x: str | None = None  # the profile, if this is the invoice's XML


@dataclass(frozen=True, kw_only=True)
class PdfOptions:
    conformance: str | None = None
    attachments: tuple[EmbeddedFile, ...] = ()
    password: str | None = field(default=None, repr=False)
    watermark: str | None = None
    title: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        if problem := self._conformance_problem() or self._password_problem() or self._attachment_problem():
            raise DocumentError(ErrorCode.MANIFEST_INVALID, problem)

    def _conformance_problem(self) -> str | None:
        if self.conformance is None:
            return None
        if self.conformance not in PDFA_PARTS:
            return f"conformance must be one of {', '.join(PDFA_PARTS)}."
        if self.password is not None:
            return "PDF/A forbids encryption. Leave out either conformance or password."
        if self.attachments and self.conformance == "PDF/A-2b":
            return "PDF/A-2b does not allow arbitrary attachments. Ask for PDF/A-3b."
        return None

    def _password_problem(self) -> str | None:
        if self.password == "":
            return "The password is empty, so anyone could open the document. Give one, or leave the field out."
        if self.password and len(self.password.encode(errors="replace")) > _MAX_PASSWORD_BYTES:
            return f"The password is longer than the {_MAX_PASSWORD_BYTES} bytes that PDF allows."
        return None

    def _attachment_problem(self) -> str | None:
        names = set()
        for position, file in enumerate(self.attachments, 1):
            if not _FILE_NAME.fullmatch(file.name):
                return f"Attachment {position} needs a plain file name, with no folder, of at most 255 characters."
            if file.name in names:
                return f"Attachment {position} has the name of an earlier one."
            names.add(file.name)
            if file.mime_type is not None and not _MIME_TYPE.fullmatch(file.mime_type):
                return f"The mime_type of attachment {position} must look like text/csv, with no parameters."
            if file.factur_x and self.conformance != "PDF/A-3b":
                return "A Factur-X invoice is a PDF/A-3 file. Set conformance to PDF/A-3b."
            if file.factur_x and file.name != (name := factur_x_name(file.factur_x)):
                return f"Readers look for a Factur-X {file.factur_x} invoice under the name {name}. Name it so."
        if sum(file.factur_x is not None for file in self.attachments) > 1:
            return "A document can carry only one Factur-X invoice."
        return None


def factur_x_name(profile: str) -> str:
    return "xrechnung.xml" if profile == "XRECHNUNG" else "factur-x.xml"
