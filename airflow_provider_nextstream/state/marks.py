"""Marks: one small object for each committed idempotency key, shared by all runs."""

from collections.abc import Iterable

from airflow_provider_nextstream.model.codec import from_json
from airflow_provider_nextstream.model.errors import StateCorruptError
from airflow_provider_nextstream.model.identity import digest_of, is_derived_key
from airflow_provider_nextstream.model.records import CommitReceipt, JobStatus, JobTerminalEvent, LedgerPlace, Mark
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.writing import put


def marks_of(rows: Iterable[JobTerminalEvent], place: LedgerPlace) -> list[Mark]:
    """The last mark for each key that the rows commit."""
    latest = {
        row.idempotency_key: Mark(
            idempotency_key=row.idempotency_key, fingerprint=row.fingerprint, receipt=row.receipt, recorded_in=place
        )
        for row in rows
        if row.status is JobStatus.COMMITTED and row.receipt
    }
    return list(latest.values())


class Marks:
    def __init__(self, store: ObjectStore, dedupe_scope: str = "") -> None:
        self._store = store
        self._scope = dedupe_scope

    def get(self, idempotency_key: str) -> Mark | None:
        key = self._key(idempotency_key)
        held = self._store.read(key)
        return self._parse(key, held.data) if held else None

    def is_committed(self, idempotency_key: str) -> bool:
        return self.get(idempotency_key) is not None

    def receipt_for(self, idempotency_key: str) -> CommitReceipt | None:
        mark = self.get(idempotency_key)
        return mark.receipt if mark else None

    def write(self, mark: Mark) -> None:
        """A key keeps its first target, and there follows the latest commit."""
        key = self._key(mark.idempotency_key)

        def is_older(held: bytes) -> bool:
            receipt = self._parse(key, held).receipt
            return receipt.target == mark.receipt.target and receipt.committed_at <= mark.receipt.committed_at

        put(self._store, key, mark.to_json(), replaces=is_older)

    def _key(self, idempotency_key: str) -> str:
        # A derived key already names its full target, so it means the same in every scope.
        scope = None if is_derived_key(idempotency_key) else self._scope
        return layout.MARKS + digest_of(scope, idempotency_key)

    def _parse(self, key: str, data: bytes) -> Mark:
        where = f"{self._store.location}{key}"
        try:
            return from_json(data, Mark, where)
        except StateCorruptError:
            # The usual advice, a new run id, would meet the same mark.
            raise StateCorruptError(
                f"The mark {where} is damaged. Restore it, or delete it: its document is then known by its stamp."
            ) from None
