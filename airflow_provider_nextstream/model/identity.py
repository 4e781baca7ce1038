"""The digests by which a job is recognised again. Stored marks and stamps depend on every byte of this."""

import re
from collections.abc import Iterable
from hashlib import sha256

from msgspec.structs import replace

from airflow_provider_nextstream.model.codec import to_canonical_json
from airflow_provider_nextstream.model.manifest import Manifest

_DERIVED_KEY = re.compile(r"auto-[0-9a-f]{64}")


def digest_of(*parts: object) -> str:
    """The SHA-256 of JSON values. Encoding them as an array keeps their boundaries."""
    return sha256(to_canonical_json(parts)).hexdigest()


def request_digest(manifest: Manifest, target: str) -> str:
    """What a manifest asks for, without its labels and without how it is to be committed."""
    return digest_of(replace(manifest, output=target, job_id="", metadata={}, overwrite=False, idempotency_key=None))


def derived_key(digest: str) -> str:
    return f"auto-{digest}"


def is_derived_key(key: str) -> bool:
    return _DERIVED_KEY.fullmatch(key) is not None


def fingerprint(request: str, fetched: Iterable[bytes], watermark: str | None) -> str:
    """A request with everything else that it depends on, but for the templates."""
    digests = [sha256(content).hexdigest() for content in fetched]
    return digest_of(request, digests, watermark) if digests or watermark else request
