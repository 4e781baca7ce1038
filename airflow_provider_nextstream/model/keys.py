"""Which relative keys are safe to hand to a store."""

import re

from airflow_provider_nextstream.model.limits import MAX_KEY_BYTES

# File systems, and S3 servers built on them, take no longer name.
_MAX_SEGMENT_BYTES = 255
_FAULTS = {
    "is empty": r"\A\Z",
    "starts with a slash": r"\A/",
    "has an empty segment": r"//|/\Z",
    "has a '.' or '..' segment": r"(?:\A|/)\.\.?(?:/|\Z)",
    "has a backslash": r"\\",
    "has a colon or a scheme": ":",
    "has a control character": "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
}
_ANY_FAULT = re.compile("|".join(f"({pattern})" for pattern in _FAULTS.values()))


def fault_in_key(key: str, prefix: str = "") -> str | None:
    """Why `key` may not be used below `prefix`, as the end of a sentence; None if it may."""
    if (match := _ANY_FAULT.search(key)) and match.lastindex:
        return list(_FAULTS)[match.lastindex - 1]
    encoded = key.encode()
    if len(prefix.encode()) + len(encoded) > MAX_KEY_BYTES:
        return f"is longer than {MAX_KEY_BYTES} bytes with its prefix"
    if len(encoded) > _MAX_SEGMENT_BYTES and max(map(len, encoded.split(b"/"))) > _MAX_SEGMENT_BYTES:
        return f"has a segment longer than {_MAX_SEGMENT_BYTES} bytes"
    return None
