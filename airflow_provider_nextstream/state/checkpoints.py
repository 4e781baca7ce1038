"""Reading checkpoints, and the settings and pinned files that they point to."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from airflow_provider_nextstream.model.checkpoint import SCHEMA_VERSION, RunCheckpoint
from airflow_provider_nextstream.model.codec import corrupt, from_gzipped_json, from_json
from airflow_provider_nextstream.model.errors import SetupError, StateCorruptError
from airflow_provider_nextstream.model.run_ref import RunRef, storage_name
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead

K = TypeVar("K")
T = TypeVar("T")


class _Versioned(msgspec.Struct):
    schema_version: str


def parse_checkpoint(data: bytes, where: str) -> RunCheckpoint:
    version = from_json(data, _Versioned, where).schema_version
    if version.partition(".")[0] != SCHEMA_VERSION.partition(".")[0]:
        raise SetupError(f"{where} has format {version}, and this NextStream reads {SCHEMA_VERSION}. Upgrade it.")
    checkpoint = from_json(data, RunCheckpoint, where)
    totals = checkpoint.totals
    if totals.committed + totals.skipped + totals.dead_lettered != checkpoint.committed_offset:
        raise corrupt(where, "its totals do not add up to its offset")
    if not checkpoint.attempts or not where.endswith(layout.checkpoint_key(checkpoint.run)):
        raise corrupt(where, "it does not describe this run")
    return checkpoint


def read_required(store: ObjectStore, key: str) -> bytes:
    """An object that a checkpoint says exists."""
    held = store.read(key)
    if held is None:
        raise corrupt(f"{store.location}{key}", "it is missing")
    return held.data


def read_each(read: Callable[[K], T | None], keys: Iterable[K], damage: list[str] | None) -> Iterator[T]:
    """The records that exist. Given `damage`, a damaged one is named there, and does not hold back the others."""

    def read_or_name(key: K) -> T | None:
        try:
            return read(key)
        except StateCorruptError as error:
            if damage is None:
                raise
            damage.append(str(error))
            return None

    return filter(None, read_ahead(read_or_name, keys))


class Checkpoints:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store

    def load(self, run: RunRef | str) -> RunCheckpoint | None:
        return self.at(layout.checkpoint_key(RunRef(run) if isinstance(run, str) else run))

    def at(self, key: str) -> RunCheckpoint | None:
        held = self._store.read(key)
        return parse_checkpoint(held.data, f"{self._store.location}{key}") if held else None

    def versions(self, run_id: str | None = None) -> dict[str, str]:
        """Each checkpoint's key and version, from a listing alone: of one run and its shards, or of all runs."""
        prefix = layout.CHECKPOINTS + ("" if run_id is None else storage_name(run_id) + ".")
        return {info.key: info.version for info in self._store.list(prefix) if info.key.endswith(".json")}

    def all(self, run_id: str | None = None, damage: list[str] | None = None) -> list[RunCheckpoint]:
        """The checkpoints of one run and its shards, or of all runs."""
        found = read_each(self.at, self.versions(run_id), damage)
        return sorted(found, key=lambda it: (it.run_id, (it.shard.count, it.shard.index) if it.shard else (0, 0)))

    def settings(self, checkpoint: RunCheckpoint) -> RunSettings | None:
        """None for a run that was made through the processor alone."""
        return self.settings_of(checkpoint.run, checkpoint.settings_epoch) if checkpoint.settings_epoch else None

    def settings_of(self, run: RunRef, epoch: int) -> RunSettings:
        key = layout.settings_key(run, epoch)
        return from_json(read_required(self._store, key), RunSettings, f"{self._store.location}{key}")

    def plan(self, checkpoint: RunCheckpoint) -> SourcePlan:
        if not checkpoint.plan_epoch:
            return SourcePlan()
        key = layout.plan_key(checkpoint.run, checkpoint.plan_epoch)
        return from_gzipped_json(read_required(self._store, key), SourcePlan, f"{self._store.location}{key}")

    def plan_to_go_on(self, checkpoint: RunCheckpoint, settings: RunSettings | None) -> SourcePlan:
        """A run with no outcome yet may move to another source, where the files that it had pinned are not missed."""
        plan = self.plan(checkpoint)
        earlier = self.settings(checkpoint) if plan.parts and not checkpoint.committed_offset else None
        if settings and earlier and settings.moves(earlier, "source_uri"):
            return replace(plan, parts=tuple(replace(part, replaced=True) for part in plan.parts))
        return plan
