"""Finding the few runs that may have news for a consumer, among thousands, from two listings."""

from collections.abc import Set
from contextlib import suppress

from airflow_provider_nextstream.model.codec import Record, from_gzipped_json, to_gzipped_json
from airflow_provider_nextstream.model.errors import StateCorruptError, StoreError
from airflow_provider_nextstream.model.records import JobStatus
from airflow_provider_nextstream.outbox import layout
from airflow_provider_nextstream.outbox.cursors import Cursor
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.layout import CHECKPOINTS, checkpoint_key
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.writing import put


class _StoredIdleRuns(Record, frozen=True):
    statuses: frozenset[JobStatus]
    versions: dict[str, tuple[str, str]]  # by the checkpoint's key: its version, and the cursor's


class IdleRuns:
    """Pairs of checkpoint and cursor versions between which no event lies.

    That stays true of a pair for ever. So the list may be stale, lost or overwritten, and only requests are wasted.
    """

    def __init__(self, store: ObjectStore, consumer: str, statuses: Set[JobStatus]) -> None:
        self._store, self._key, self._statuses = store, layout.idle_key(consumer), frozenset(statuses)
        self._listed = Checkpoints(store).versions()
        prefix = layout.cursor_prefix(consumer)
        cursors = {CHECKPOINTS + info.key.removeprefix(prefix): info.version for info in store.list(prefix)}
        self._idle = {
            key: pair for key, pair in self._read().items() if pair == (self._listed.get(key), cursors.get(key, ""))
        }
        self._changed = False

    def others(self) -> list[str]:
        """The keys of the checkpoints that must be looked at."""
        return [key for key in self._listed if key not in self._idle]

    def note(self, cursor: Cursor) -> None:
        if not cursor.lag(self._statuses):
            key = checkpoint_key(cursor.checkpoint.run)
            self._idle[key], self._changed = (self._listed[key], cursor.version), True

    def save(self) -> None:
        if self._changed:
            data = to_gzipped_json(_StoredIdleRuns(self._statuses, self._idle))
            with suppress(StoreError):
                put(self._store, self._key, data, replaces=lambda held: True, content_type="application/gzip")

    def _read(self) -> dict[str, tuple[str, str]]:
        if held := self._store.read(self._key):
            with suppress(StateCorruptError):
                stored = from_gzipped_json(held.data, _StoredIdleRuns, self._key)
                if self._statuses <= stored.statuses:
                    return stored.versions
        return {}
