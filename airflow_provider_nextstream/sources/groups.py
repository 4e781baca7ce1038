"""A source whose rows are gathered into documents by `group_by`.

Every row is read before the first group is given out, since the last row of the last file may belong to it.
"""

import logging
from collections.abc import Iterator, Sequence, Set
from decimal import Decimal

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.patterns import Column
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import PinnedFile, SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.files import FileSource, unread_parts
from airflow_provider_nextstream.sources.formats.record import FileRecord, too_large
from airflow_provider_nextstream.sources.mapping import Row, column_picker
from airflow_provider_nextstream.sources.pinning import ALONE, OtherShards, lost_rows, pin_whole
from airflow_provider_nextstream.sources.protocol import Pinning
from airflow_provider_nextstream.sources.routing import RowRouter
from airflow_provider_nextstream.sources.spill import Fault, Group, Spill, temporary_spill
from airflow_provider_nextstream.stores.protocol import ObjectStore

log = logging.getLogger(__name__)


class GroupedSource(FileSource):
    """An entry's data is a JSON array of the group's rows. Its file and line are those of the first."""

    def __init__(
        self, store: ObjectStore, settings: RunSettings, name: str | None = None, others: OtherShards = ALONE
    ) -> None:
        super().__init__(store, settings, name, others)
        assert settings.rows is not None
        self._columns = settings.rows.group_columns()
        self._pick = column_picker(self._columns)

    def pin(self, previous: SourcePlan, *, missing: Set[str], reissue: bool) -> Pinning:
        self._refuse_nothing(previous)
        if unread := self.listing.unread_exports():
            raise SetupError(
                f"{unread[0]} cannot be read, and any group may have rows in it. Export it in a format that can be, "
                "or move it out of the source."
            )
        return pin_whole(previous, self._others, self.listing, self._reading(), reissue=reissue)

    def entries(self, plan: SourcePlan, after: SourcePosition) -> Iterator[SourceEntry]:
        for index in unread_parts(plan, after):
            files, reissue = plan.parts[index].files, plan.parts[index].reissue
            with temporary_spill() as spill:
                self._gather(files, spill)
                for group in spill.groups(after.record if index == after.part else 0):
                    if isinstance(self._router, RowRouter) and not self._router.keeps_group(group.rows):
                        continue
                    error = _fault_of(group, spill, files)
                    data = b"" if error else b"[" + b",".join(group.rows) + b"]"
                    position = SourcePosition(index, group.number, fraction=group.number / spill.row_count)
                    yield SourceEntry(data, position, files[group.file].key, group.line, error, reissue)

    def _gather(self, files: Sequence[PinnedFile], spill: Spill) -> None:
        log.info("Reading the whole source, to group its rows.")
        spill.fill(self._labelled_rows(files, spill))
        if fault := spill.lone_misaligned_row():
            raise _group_unknown(files[fault.file].key, fault.line, fault.message)

    def _labelled_rows(self, files: Sequence[PinnedFile], spill: Spill) -> Iterator[tuple[str, int, int, bytes]]:
        for index, (file, stream) in enumerate(zip(files, self._reader.opened(files), strict=True)):
            with stream:
                for record in self._reader.records(file, stream, SourcePosition()):
                    label = self._label(file, record)
                    if error := record.error:
                        spill.add_fault(Fault(label, index, record.line, error.code, error.message, record.misaligned))
                    yield label, index, record.line, record.data

    def _label(self, file: PinnedFile, record: FileRecord) -> str:
        try:
            row = self._pick(record.data)
            return "\x1f".join([_identity(column, row) for column in self._columns])
        except DocumentError as error:
            cause = record.error or error
            if cause.code is ErrorCode.SOURCE_MISSING:
                raise lost_rows(file.key) from None
            raise _group_unknown(file.key, record.line, cause.message) from None


def _identity(column: Column, row: Row) -> str:
    """1001, "1001" and 1001.0 are one invoice: a data frame turns whole numbers into floats in some part files."""
    text = column.text(row).strip()
    if "." in text and isinstance(column.value(row), Decimal):
        return text.rstrip("0").removesuffix(".")
    return text


def _fault_of(group: Group, spill: Spill, files: Sequence[PinnedFile]) -> DocumentError | None:
    if fault := spill.fault_in(group.label):
        where = f"{files[fault.file].key}, line {fault.line}"
        return DocumentError(ErrorCode(fault.code), f"A row of this group cannot be read ({where}). {fault.message}")
    return too_large("The group") if group.too_large else None


def _group_unknown(key: str, line: int, cause: str) -> SetupError:
    return SetupError(
        f"{key}, line {line}: cannot tell which group this belongs to. {cause} "
        "Any document could lack a row, so none is made until this is corrected."
    )
