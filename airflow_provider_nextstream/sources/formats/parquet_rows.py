"""Parquet, through pyarrow, which is an extra."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.model.patterns import column_name
from airflow_provider_nextstream.model.source import SourcePosition
from airflow_provider_nextstream.sources.formats.record import FileRecord, refuse_repeated_names, too_large, unreadable

_BATCH_ROWS = 256


def read_parquet(stream: IO[bytes], start: SourcePosition) -> Iterator[FileRecord]:
    try:
        file = pq.ParquetFile(stream, buffer_size=4 * limits.MIB, pre_buffer=False, page_checksum_verification=True)
        number, total = start.record, file.metadata.num_rows
        for row in _rows(file, start.record):
            number += 1
            data = to_json(row)
            if len(data) > limits.MAX_LINE_BYTES:
                yield FileRecord(b"", number, number, error=too_large("The row"), share=number / total)
            else:
                yield FileRecord(data, number, number, share=number / total)
    except (FileNotFoundError, MemoryError):
        raise
    # pyarrow's own messages may quote values.
    except (pa.ArrowException, OSError, ValueError, TypeError, KeyError, OverflowError) as error:
        raise unreadable(
            f"The Parquet file is damaged, or holds a value that JSON cannot, from here on ({type(error).__name__})."
        ) from None


def _rows(file: Any, passed: int) -> Iterator[dict[str, Any]]:
    names = [column_name(name) for name in file.schema_arrow.names]
    refuse_repeated_names(names)
    for group in range(file.num_row_groups):
        if passed >= (size := file.metadata.row_group(group).num_rows):
            passed -= size
            continue
        for batch in file.iter_batches(_BATCH_ROWS, row_groups=[group], use_threads=False):
            if passed < batch.num_rows:
                columns = [_values(column) for column in batch.slice(passed).columns]
                yield from (dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True))
            passed = max(0, passed - batch.num_rows)


def _values(column: Any) -> list[Any]:
    # By way of text, a 32-bit 19.99 stays 19.99 and does not become 19.989999771118164.
    steps = [_plain_type(column.type, short_float) for short_float in (pa.string(), pa.float64())]
    for kind in steps:
        if kind != column.type:
            column = column.cast(options=pc.CastOptions(kind, allow_time_truncate=True))
    values: list[Any] = column.to_pylist(maps_as_pydicts="strict")
    is_binary = pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)
    return list(map(_text_if_utf8, values)) if is_binary else values


def _text_if_utf8(value: bytes | None) -> str | bytes | None:
    """Hive and Impala store text as plain binary. Other bytes become base64."""
    try:
        return None if value is None else value.decode()
    except UnicodeDecodeError:
        return value


def _plain_type(kind: Any, short_float: Any) -> Any:
    """The nearest type whose values Python holds exactly."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain_type(field.type, short_float)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain_type(kind.key_type, short_float), _plain_type(kind.item_type, short_float))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(_plain_type(kind.value_type, short_float))
    if pa.types.is_float32(kind):
        return short_float
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    if pa.types.is_time64(kind):
        return pa.time64("us")
    return kind
