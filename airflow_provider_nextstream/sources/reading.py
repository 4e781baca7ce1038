"""From pinned files to their records, whatever the format."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.source import PinnedFile, SourcePosition
from airflow_provider_nextstream.sources import listing
from airflow_provider_nextstream.sources.formats import gzipped
from airflow_provider_nextstream.sources.formats.csv_rows import read_csv
from airflow_provider_nextstream.sources.formats.json_text import read_json
from airflow_provider_nextstream.sources.formats.record import FileRecord, unreadable
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import open_pinned, read_ahead

_FILES_AHEAD = 32
_HEAD_BYTES = 64 * 1024
_FOREIGN = {b"PK\x03\x04": "a zip or Excel", b"\x28\xb5\x2f\xfd": "a Zstandard", b"Obj\x01": "an Avro"}


class RecordReader:
    def __init__(self, store: ObjectStore, rows: RowSettings | None) -> None:
        self._store, self._rows = store, rows

    def opened(self, files: Iterable[PinnedFile]) -> Iterator[IO[bytes]]:
        """A stream for each file. Small remote ones are fetched ahead, since each costs a round trip."""
        depth = _FILES_AHEAD if self._store.location.scheme == "s3" else 1
        return read_ahead(partial(open_pinned, self._store), files, depth)

    def records(
        self, file: PinnedFile, stream: IO[bytes], start: SourcePosition, keeps: Callable[[bytes], bool] | None = None
    ) -> Iterator[FileRecord]:
        """Those after `start` that `keeps` wants. A fault that ends the file is its last record."""
        last_line = start.record
        try:
            for record in self._by_format(file, stream, start):
                last_line = record.last_line
                if keeps is None or keeps(record.data):
                    record.share = record.share or stream.tell() / file.size
                    yield record
        except FileNotFoundError:
            # Every shard records this, since each must know to read the file when it is back.
            missing = DocumentError(ErrorCode.SOURCE_MISSING, "The file vanished before it was read to its end.")
            yield FileRecord(b"", last_line + 1, last_line + 1, error=missing)
        except DocumentError as error:
            if keeps is None or keeps(b""):
                yield FileRecord(b"", last_line + 1, last_line + 1, error=error.with_traceback(None))

    def _by_format(self, file: PinnedFile, stream: IO[bytes], start: SourcePosition) -> Iterator[FileRecord]:
        head = stream.read(_HEAD_BYTES)
        # By content, since some clients unpack a download and keep its name.
        if head.startswith(gzipped.MAGIC):
            if not start.record:  # or else an earlier attempt has verified this version
                gzipped.verify(stream)
            stream = gzipped.unpacked(stream)
            head = stream.read(_HEAD_BYTES)
        if kind := _FOREIGN.get(head[:4]):
            raise unreadable(f"This is {kind} file. Export JSON Lines, JSON, CSV or Parquet, plain or gzipped.")
        extension = listing.extension_of(file.key)
        if extension in listing.PARQUET or (head.startswith(b"PAR1") and not extension):
            return self._read_parquet(stream, start)
        is_json = extension in listing.JSON or (extension not in listing.DELIMITED and _starts_like_json(head))
        if self._rows and not is_json:
            return read_csv(stream, file.key, start, self._rows)
        return read_json(stream, head, start, named_lines=extension in listing.JSON_LINES)

    def _read_parquet(self, stream: IO[bytes], start: SourcePosition) -> Iterator[FileRecord]:
        if self._rows is None:
            raise unreadable("Parquet holds rows, which need template and output_key (--template, --output-key).")
        try:
            from airflow_provider_nextstream.sources.formats.parquet_rows import read_parquet
        except ImportError:
            raise SetupError("Parquet needs pyarrow. Install airflow-provider-nextstream[parquet].") from None
        return read_parquet(stream, start)


def _starts_like_json(head: bytes) -> bool:
    return head.removeprefix(BOM_UTF8).lstrip().startswith((b"{", b"["))
