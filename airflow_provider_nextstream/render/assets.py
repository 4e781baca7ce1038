"""The template folder, as templates and style sheets may see it: its own files and data: URIs, nothing else."""

import binascii
import posixpath
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote, unquote_to_bytes

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_QUERY_OR_FRAGMENT = re.compile(r"[?#]")
# A URL may come from a document's data, so only one that looks like an asset's name is repeated in a message.
_ASSET_NAME = re.compile(r"[\w ./-]{1,120}\.(css|html?|j2|jinja2?|png|jpe?g|gif|webp|svg|[ot]t[fc]|woff2?|xml)", re.I)
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")


class Assets:
    """Resolves URLs against the folder and reads what they name. `files` may be lazy: only what is named is read."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def resolve(self, url: str, base: str) -> str:
        """The folder-relative path for `url` as seen in the file `base`, or the data: URI itself.

        A leading slash means the top of the folder.
        """
        url = url.strip()
        if _is_data_uri(url):
            return url
        if _ELSEWHERE.match(url):
            raise _refusal(
                "A URL points at the network or at another file system. "
                "Put the file in the template folder and give its relative path, or use a data: URI."
            )
        path = unquote(_QUERY_OR_FRAGMENT.split(url, maxsplit=1)[0]).replace("\\", "/")
        if not path:
            raise _refusal("A URL is empty. Give the path of a file in the template folder.")
        resolved = posixpath.normpath(posixpath.join(posixpath.dirname(base), path).lstrip("/"))
        if resolved.partition("/")[0] == "..":
            raise _refusal(f"{_describe(path)} lies outside the template folder. Move it inside.")
        return resolved

    def locate(self, path: str) -> str:
        """Like `resolve`, for a plain path from the top of the folder: `%`, `#` and `data:` mean nothing in it."""
        resolved = self.resolve(quote(path), "")
        if _is_data_uri(resolved):
            raise _refusal("A data: URI stands where the path of a file in the template folder is needed.")
        return resolved

    def exists(self, resolved: str) -> bool:
        return resolved in self._files

    def font_files(self) -> list[str]:
        return sorted(path for path in self._files if path.lower().endswith(_FONT_SUFFIXES))

    def read(self, resolved: str) -> bytes:
        if _is_data_uri(resolved):
            return _decode_data_uri(resolved)
        try:
            return self._files[resolved]
        except KeyError:
            raise _refusal(f"{_describe(resolved)} is not in the template folder.") from None

    def text(self, resolved: str) -> str:
        try:
            return self.read(resolved).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise _refusal(f"{_describe(resolved)} is not UTF-8 (line {line}). Save it as UTF-8.") from None


def _is_data_uri(url: str) -> bool:
    return url[:5].lower() == "data:"


def _decode_data_uri(uri: str) -> bytes:
    header, comma, payload = uri.partition(",")
    if not comma:
        raise _refusal("A data: URI has no comma before its content.")
    content = unquote_to_bytes(payload)
    if not header.rstrip().lower().endswith(";base64"):
        return content
    try:
        return binascii.a2b_base64(b"".join(content.split()), strict_mode=True)
    except binascii.Error:
        raise _refusal("A data: URI is not valid base64.") from None


def _describe(path: str) -> str:
    return f"The file '{path}'" if _ASSET_NAME.fullmatch(path) else "A file that the template names"


def _refusal(message: str) -> DocumentError:
    return DocumentError(ErrorCode.RENDER_EXCEPTION, message)
