"""Which of the files under a source are read."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.source import PinnedFile
from airflow_provider_nextstream.stores.protocol import ObjectInfo

log = logging.getLogger(__name__)

JSON_LINES = ("jsonl", "ndjson")
JSON = (*JSON_LINES, "json")
DELIMITED = ("csv", "tsv", "tab", "psv")
PARQUET = ("parquet", "parq", "pq")
TABLES = DELIMITED + PARQUET
_PLAIN_TEXT = ("txt", "dat")
_OTHER_EXPORTS = ("avro", "orc", "bz2", "deflate", "lz4", "snappy", "xz", "zip", "zst", "zstd", "7z")
_EMPTY = "it is empty."

# Spark ends the part files of a Hive table in .c000, which says nothing of their format.
_EXTENSION = re.compile(r"\.(?!c\d{3}$)([a-z][a-z0-9]{0,9}|7z)$")
_PACKED = re.compile(r"\.gz(ip)?$")
_MARKER = re.compile(r"(^|/)(\.|_(SUCCESS|started_\d+|committed_\w+)$|~\$)|/$")
_SET_APART = re.compile(r"(.*?/)??_[^/]*/?")
_NOT_DATA = re.compile(r"(^|/)(readme|license|notice)$", re.IGNORECASE)


class Listing(NamedTuple):
    files: list[PinnedFile]  # in key order, which is the same on every store
    unread: dict[str, str]  # visible files that are empty or of another kind, each with the reason

    def keys(self) -> set[str]:
        return {file.key for file in self.files}.union(self.unread)

    def unread_exports(self) -> list[str]:
        """Those that hold data by the look of their names, unlike a note or a checksum."""
        return sorted(key for key, why in self.unread.items() if why != _EMPTY and extension_of(key) in _OTHER_EXPORTS)


def extension_of(key: str) -> str:
    """In lower case, and without .gz. Empty if the name has none."""
    found = _EXTENSION.search(_PACKED.sub("", key.lower()))
    return found[1] if found else ""


def list_folder(objects: Iterable[ObjectInfo], rows: RowSettings | None) -> Listing:
    extensions = {"", *JSON, *(TABLES if rows else ()), *(_PLAIN_TEXT if rows and rows.delimiter else ())}
    files, unread = [], {}
    set_apart: Counter[str] = Counter()
    for info in objects:
        if not info.key or _MARKER.search(info.key):
            continue
        if found := _SET_APART.match(info.key):
            set_apart[found[0]] += bool(info.size)
        elif info.size and extension_of(info.key) in extensions and not _NOT_DATA.search(info.key):
            files.append(PinnedFile(info.key, info.version, info.size))
        else:
            unread[info.key] = _why_unread(info, rows)
            if info.size:
                log.warning("Not reading %r: %s", info.key, unread[info.key])
    for name, count in sorted((+set_apart).items()):
        level = logging.INFO if name.endswith("/") else logging.WARNING
        log.log(level, "Not reading %r (%d in all): its name starts with an underscore.", name, count)
    return Listing(sorted(files, key=lambda file: file.key), unread)


def list_one(info: ObjectInfo | None, rows: RowSettings | None) -> Listing:
    """A file that is named outright is read whatever it is called, unless it is a table and manifests are wanted."""
    if info is None:
        return Listing([], {})
    if not info.size or (rows is None and extension_of(info.key) in TABLES):
        return Listing([], {info.key: _why_unread(info, rows)})
    return Listing([PinnedFile(info.key, info.version, info.size)], {})


def _why_unread(info: ObjectInfo, rows: RowSettings | None) -> str:
    extension = extension_of(info.key)
    if not info.size:
        return _EMPTY
    if rows is None and extension in TABLES:
        return "it holds rows, which need template and output_key (--template, --output-key)."
    if rows is None:
        return "manifests are read from JSON Lines or JSON files, plain or gzipped."
    if extension in _PLAIN_TEXT and not rows.delimiter:
        return "set delimiter (--delimiter) to read such files as CSV."
    return "rows are read from JSON Lines, JSON, CSV, TSV or Parquet files, plain or gzipped."
