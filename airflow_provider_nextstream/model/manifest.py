"""The manifest: one document's request, as one JSON line."""

from typing import Any, Literal

import msgspec


class OutputLocation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A full address, which must lie inside the run's target."""

    scheme: str
    container: str
    key: str


class Attachment(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """A file embedded in the PDF. It has one of content, content_base64, uri and file."""

    name: str
    content: str | None = None
    content_base64: bytes | None = None
    uri: str | None = None  # under the source's folder; fetched into content_base64 before rendering
    file: str | None = None  # in the template folder
    mime_type: str | None = None
    description: str | None = None
    relationship: Literal["Data", "Source", "Alternative", "Supplement", "Unspecified"] | None = None
    factur_x: Literal["MINIMUM", "BASIC WL", "BASIC", "EN 16931", "EXTENDED", "XRECHNUNG"] | None = None


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """What a PAdES signature says. The key belongs to the run, never to a manifest."""

    reason: str | None = None
    location: str | None = None
    contact: str | None = None


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """One document: its template, its data and where it goes."""

    job_id: str
    output: str | OutputLocation
    template: str | None = None
    html: str | None = None
    data: Any = None  # JSON; numbers with a fraction or exponent are Decimal
    data_uri: str | None = None
    content_sha256: str | None = None
    overwrite: bool = False
    idempotency_key: str | None = None
    locale: str | None = None
    metadata: dict[str, Any] = {}
    conformance: Literal["PDF/A-2b", "PDF/A-3b"] | None = None
    attachments: tuple[Attachment, ...] = ()
    password: str | None = None
    signature: Signature | bool = False
    linearize: bool = False

    def __repr__(self) -> str:
        return f"Manifest(job_id={self.job_id!r}, output={self.output!r})"


def manifest_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Manifest)}
