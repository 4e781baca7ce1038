"""From one line of JSON to a checked manifest, or to an error that repeats none of its content."""

import difflib
import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.codec import decoder_for, to_json
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.manifest import Attachment, Manifest, OutputLocation, Signature

T = TypeVar("T")

_UNKNOWN_FIELD = re.compile(r"Object contains unknown field `(.*?)`(?: - at `\$\.(\w+).*`)?", re.DOTALL)
_FIELD_NAME = re.compile(r"[A-Za-z_][\w -]{0,40}")
_VARIABLE = re.compile(r"[a-z_][A-Za-z_]{0,40}")
_REJECTED_VALUE = re.compile(r"Invalid enum value .* - at ", re.DOTALL)
_NESTED: dict[str | None, type[msgspec.Struct]] = {
    "output": OutputLocation,
    "attachments": Attachment,
    "signature": Signature,
}
_BYTE = re.compile(r"\(byte (\d+)\)")
_SHA256 = re.compile(r"[0-9a-fA-F]{64}")
_skim = msgspec.json.Decoder(float_hook=len).decode  # any JSON, without the cost of exact numbers


class Labels(msgspec.Struct):
    """What identifies a line, read leniently so that even a refused one can be found again."""

    job_id: Any = None
    output: Any = None
    idempotency_key: Any = None
    overwrite: Any = False


def parse_manifest(line: bytes) -> Manifest:
    manifest = parse_json(line, Manifest)
    check_manifest(manifest)
    return manifest


def parse_labels(line: bytes) -> Labels:
    try:
        labels: Labels = decoder_for(Labels).decode(line)
    except (ValueError, ArithmeticError, RecursionError):
        return Labels()
    return labels


def parse_json(text: bytes, kind: type[T]) -> T:
    """Decode user JSON within the nesting limit. Numbers with a fraction or an exponent become Decimal."""
    try:
        value: T = decoder_for(kind).decode(text)
    except msgspec.ValidationError as error:
        raise _invalid(_explain(str(error))) from None
    except UnicodeDecodeError:
        raise _invalid("The text is not UTF-8. Save the file as UTF-8.") from None
    except ValueError as error:
        raise _invalid(f"{error}.{_advice_on_syntax(text, str(error))}") from None
    except ArithmeticError:
        raise _invalid("A number's exponent is out of range.") from None
    except RecursionError:
        raise _too_deep() from None
    if text.count(b"[") + text.count(b"{") > limits.MAX_JSON_DEPTH:
        _check_depth([value.data, value.metadata] if isinstance(value, Manifest) else [value])
    _refuse_repeated_keys(text, value)
    return value


def check_manifest(manifest: Manifest) -> None:
    """The rules that field types alone cannot state."""
    for name, label in (("job_id", manifest.job_id), ("idempotency_key", manifest.idempotency_key)):
        if label is not None and not 0 < len(label) <= limits.MAX_LABEL_LENGTH:
            raise _invalid(f"{name} must have 1 to {limits.MAX_LABEL_LENGTH} characters.")
    if manifest.template is not None and manifest.html is not None:
        raise _invalid("Give template or html, not both.")
    if manifest.data is not None and manifest.data_uri is not None:
        raise _invalid("Give data or data_uri, not both.")
    if manifest.content_sha256 is not None and not (manifest.data_uri and _SHA256.fullmatch(manifest.content_sha256)):
        raise _invalid("content_sha256 must be 64 hexadecimal digits, and goes with data_uri.")
    if manifest.password == "":
        raise _invalid("password is empty, which would protect nothing.")
    for attachment in manifest.attachments:
        if (attachment.content, attachment.content_base64, attachment.uri, attachment.file).count(None) != 3:
            raise _invalid("An attachment needs exactly one of content, content_base64, uri and file.")
    if manifest.html and len(manifest.html.encode()) > limits.MAX_INLINE_TEMPLATE_BYTES:
        raise _past_limit(f"html is larger than {limits.MAX_INLINE_TEMPLATE_BYTES // limits.MIB} MiB.")
    if manifest.metadata and len(to_json(manifest.metadata)) > limits.MAX_METADATA_BYTES:
        raise _past_limit(f"metadata is larger than {limits.MAX_METADATA_BYTES // 1024} KiB.")


def _refuse_repeated_keys(text: bytes, value: object) -> None:
    """A decoder keeps the last value alone, and which was meant cannot be told."""
    # What fails to decode here lies in a field that the caller passed over.
    with suppress(ValueError, RecursionError):
        # The quick test: written back, JSON that lost no key has as many colons, unless one was escaped.
        # A manifest also leaves out the defaults that were spelled out, so the text gets a second look.
        colons = text.count(b":")
        if b"\\u003" in text or (to_json(value).count(b":") != colons and to_json(_skim(text)).count(b":") != colons):
            json.loads(text, object_pairs_hook=_check_keys, parse_int=len)


def _check_keys(pairs: list[tuple[str, object]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            # A key that does not look like a variable may be content, such as a customer's name.
            named = f"the key '{key}'" if _VARIABLE.fullmatch(key) else "a key"
            raise _invalid(f"An object has {named} more than once. Keep the one that is meant.")


def _check_depth(values: list[Any]) -> None:
    for _ in range(limits.MAX_JSON_DEPTH + 1):
        nested = [value for value in values if type(value) is dict or type(value) is list]
        if not nested:
            return
        values = [child for value in nested for child in (value.values() if type(value) is dict else value)]
    raise _too_deep()


def _explain(message: str) -> str:
    unknown = _UNKNOWN_FIELD.fullmatch(message)
    if unknown is None:
        return _REJECTED_VALUE.sub("The value is not one of those allowed - at ", message) + "."
    name, known = unknown[1], _NESTED.get(unknown[2], Manifest).__struct_fields__
    if not _FIELD_NAME.fullmatch(name):
        return f"Unknown field. The fields are {', '.join(known)}."
    if nearest := difflib.get_close_matches(name.lower(), known, n=1):
        return f"Unknown field '{name}'. Did you mean '{nearest[0]}'?"
    return f"Unknown field '{name}'. Template variables go under 'data', and labels under 'metadata'."


def _advice_on_syntax(text: bytes, message: str) -> str:
    place = _BYTE.search(message)
    if place and text.startswith((b"NaN", b"Infinity"), int(place[1])):
        return " JSON has no NaN or Infinity. Write null for a missing number."
    return ""


def _invalid(message: str) -> DocumentError:
    return DocumentError(ErrorCode.MANIFEST_INVALID, message)


def _past_limit(message: str) -> DocumentError:
    return DocumentError(ErrorCode.LIMIT_EXCEEDED, message)


def _too_deep() -> DocumentError:
    return _past_limit(f"The JSON is nested more than {limits.MAX_JSON_DEPTH} levels deep.")
