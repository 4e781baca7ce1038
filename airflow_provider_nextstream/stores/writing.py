"""Conditional writes that find out what became of them."""

from collections.abc import Callable

from airflow_provider_nextstream.model.errors import StoreError
from airflow_provider_nextstream.stores.protocol import JSON, ObjectStore

MAX_RACES = 5


def too_many_races(store: ObjectStore, key: str) -> StoreError:
    return StoreError(f"{store.location}{key} could not be written in {MAX_RACES} tries: others keep changing it.")


def put(
    store: ObjectStore,
    key: str,
    data: bytes,
    *,
    replaces: Callable[[bytes], bool] = lambda held: False,
    content_type: str = JSON,
) -> bool:
    """Create the object, or replace one whose content `replaces` accepts. Says whether it now holds `data`."""
    for _ in range(MAX_RACES):
        if store.create(key, data, content_type=content_type):
            return True
        held = store.read(key)
        if held is None:
            continue
        if held.data == data:
            return True
        if not replaces(held.data):
            return False
        if store.replace(key, data, held.version, content_type=content_type):
            return True
    raise too_many_races(store, key)


def swap(store: ObjectStore, key: str, data: bytes, version: str | None) -> str | None:
    """Replace that version, or create the object if there was none. Gives the new version, or None for a lost race."""
    return store.replace(key, data, version) if version else store.create(key, data)
