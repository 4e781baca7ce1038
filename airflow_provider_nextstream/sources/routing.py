"""Which shard a line belongs to. Most lines are another shard's, so only what decides that is decoded."""

from contextlib import suppress

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.parsing import parse_labels
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.sources.mapping import column_picker, shared_values


class ManifestRouter:
    """By explicit key, so that duplicates meet; with no key or with overwrite by target, so that writes keep order."""

    def __init__(self, shard: Shard, settings: RunSettings) -> None:
        self._shard, self._overwrite = shard, settings.overwrite
        self._target_path = Location.parse(settings.target_uri).as_folder().path
        self.rule: object = settings.overwrite

    def keeps(self, data: bytes) -> bool:
        labels = parse_labels(data)
        if isinstance(labels.idempotency_key, str) and not (self._overwrite or labels.overwrite):
            return self._shard.keeps(labels.idempotency_key)
        output = labels.output
        if isinstance(output, dict) and isinstance(output.get("key"), str):
            output = output["key"].removeprefix(self._target_path)
        return self._shard.keeps(output if isinstance(output, str) else None)


class RowRouter:
    """The same rule, for the manifest that a row or a group will become."""

    def __init__(self, shard: Shard, rows: RowSettings, overwrite: bool) -> None:
        setting = "output_key" if overwrite or rows.idempotency_key is None else "idempotency_key"
        self._shard, self._pattern = shard, rows.patterns()[setting]
        self._pick = column_picker(self._pattern.columns)
        self.rule: object = getattr(rows, setting)

    def keeps(self, data: bytes) -> bool:
        return self._shard.keeps(self._route(data))

    def keeps_group(self, rows: list[bytes]) -> bool:
        # If a later row disagrees with the first, the group is a dead letter in whichever shard.
        route = self._route(rows[0])
        if route is None:
            with suppress(DocumentError):
                route = self._pattern.fill(shared_values(map(self._pick, rows))[0])
        return self._shard.keeps(route)

    def _route(self, data: bytes) -> str | None:
        try:
            return self._pattern.fill(self._pick(data))
        except DocumentError:
            return None


def router_for(settings: RunSettings) -> ManifestRouter | RowRouter | None:
    if settings.shard is None:
        return None
    if settings.rows is None:
        return ManifestRouter(settings.shard, settings)
    return RowRouter(settings.shard, settings.rows, settings.overwrite)
