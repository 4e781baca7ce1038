"""JSON Lines, and JSON that is laid out otherwise: an array, or pretty-printed objects."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.source import SourcePosition
from airflow_provider_nextstream.sources.formats.record import FileRecord, too_large, unreadable

_CHUNK_BYTES = 64 * 1024
# An open first line with an indented or quoted one below it; or an array of one object a line.
_PRETTY_PRINTED = re.compile(rb'[\[{](?:[^\n]*[,\[{])?[ \t\r]*\n\s*?(?:[ \t]+[{"]|")|\[\s*\{[^\n]*,\s*\n')
_RUN_TOGETHER = re.compile(rb'\}\r?\{"')
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
# Only to find where a value ends. What it holds is judged later, as a line of JSON Lines would be.
_SCANNER = json.JSONDecoder(parse_float=len, parse_int=len, strict=False)


def read_json(stream: IO[bytes], head: bytes, start: SourcePosition, *, named_lines: bool) -> Iterator[FileRecord]:
    """The file's first bytes tell its layout, since Spark and BigQuery give JSON Lines the extension .json."""
    if b"\0" in head[:8]:
        raise unreadable("The file is not UTF-8 text. Save it as UTF-8.")
    text = head.removeprefix(BOM_UTF8).strip()
    is_array = text.startswith(b"[") and not (named_lines and b"\n" in text)
    if is_array or _PRETTY_PRINTED.match(text) or (b"\n" not in text and _RUN_TOGETHER.search(text)):
        first_byte = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
        return _values(stream, start, first_byte, in_array=text.startswith(b"["))
    return _lines(stream, start)


def _lines(stream: IO[bytes], start: SourcePosition) -> Iterator[FileRecord]:
    number, byte = start.record, stream.seek(start.byte)
    while line := stream.readline(limits.MAX_LINE_BYTES + 1):
        number += 1
        byte += len(line)
        if len(line) > limits.MAX_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(_CHUNK_BYTES)
                byte += len(line)
            yield FileRecord(b"", number, number, byte, too_large("The line"))
        elif data := line.removeprefix(BOM_UTF8).strip():
            yield FileRecord(data, number, number, byte)


def _values(stream: IO[bytes], start: SourcePosition, first_byte: int, *, in_array: bool) -> Iterator[FileRecord]:
    number = start.record
    window = _Window(stream, start.byte or first_byte)
    if in_array and not number:
        window.take("[")
    while not (window.take("]") if in_array else window.at_end()):
        if in_array and number and not window.take(","):
            raise _broken()
        number += 1
        yield FileRecord(window.value(), number, number, window.byte)
    if not window.at_end():
        raise unreadable("The file goes on after its array has ended. Give each array a file of its own.")


class _Window:
    """The unread part of a file, as far as needed. Latin-1 gives each byte one character, so offsets stay exact."""

    def __init__(self, stream: IO[bytes], byte: int) -> None:
        self._stream, self._first_byte = stream, stream.seek(byte)
        self._text, self._index = "", 0

    @property
    def byte(self) -> int:
        return self._first_byte + self._index

    def at_end(self) -> bool:
        """Passes over white space."""
        while not (found := _NOT_SPACE.search(self._text, self._index)):
            self._index = len(self._text)
            if not self._extend():
                return True
        self._index = found.start()
        return False

    def take(self, mark: str) -> bool:
        found = not self.at_end() and self._text[self._index] == mark
        self._index += found
        return found

    def value(self) -> bytes:
        self.at_end()
        end = self._end_of_value()
        # A number that touches the window's edge may have more digits.
        while end in (None, len(self._text)) and self._extend():
            end = self._end_of_value()
        if end is None:
            raise _broken()
        begin, self._index = self._index, end
        return self._text[begin:end].encode("latin-1")

    def _end_of_value(self) -> int | None:
        try:
            return _SCANNER.raw_decode(self._text, self._index)[1]
        except json.JSONDecodeError as error:
            # Where the window merely cuts a value off, the fault lies at its edge or in a string that reaches it.
            if error.pos < len(self._text) - 16 and not error.msg.startswith("Unterminated string"):
                raise _broken() from None
            return None
        except RecursionError:
            message = f"The JSON is nested more than {limits.MAX_JSON_DEPTH} levels deep, and is not read from here on."
            raise DocumentError(ErrorCode.LIMIT_EXCEEDED, message) from None

    def _extend(self) -> bool:
        unread = len(self._text) - self._index
        if unread > limits.MAX_LINE_BYTES:
            raise too_large("The file is not read from this record on, which")
        more = self._stream.read(max(_CHUNK_BYTES, min(unread, limits.MAX_LINE_BYTES - unread)))
        if more:
            self._first_byte, self._text, self._index = self.byte, self._text[self._index :] + more.decode("latin-1"), 0
        return bool(more)


def _broken() -> DocumentError:
    return unreadable("The JSON is broken or cut short at this record, and is not read from here on.")
