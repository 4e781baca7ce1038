"""What every format's reader yields."""

import msgspec

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode


class FileRecord(msgspec.Struct, gc=False):
    """One manifest or row. A reader yields a bad record with its `error`, and raises if it cannot go on."""

    data: bytes  # JSON; with an error, as much of the row as can be trusted
    line: int  # or the record's number, in formats where lines mean nothing
    last_line: int
    byte: int = 0  # just after the record, where the format allows seeking
    error: DocumentError | None = None
    misaligned: bool = False  # its cells do not fit the header, so even the first may be another column's
    share: float = 0.0  # how much of the file lies before its end


def unreadable(message: str) -> DocumentError:
    return DocumentError(ErrorCode.SOURCE_UNREADABLE, message)


def too_large(what: str) -> DocumentError:
    return DocumentError(ErrorCode.LIMIT_EXCEEDED, f"{what} is larger than {limits.MAX_LINE_BYTES // limits.MIB} MiB.")


def refuse_repeated_names(names: list[str]) -> None:
    first_numbers: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        if name and (first := first_numbers.setdefault(name, number)) != number:
            raise unreadable(
                f"Columns {first} and {number} are both named '{name}', case and punctuation aside. Rename one."
            )
