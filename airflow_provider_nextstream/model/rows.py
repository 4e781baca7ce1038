"""How rows of an export become documents."""

from airflow_provider_nextstream.model.codec import Record


class RowSettings(Record, frozen=True, kw_only=True, omit_defaults=True):
    output_key: str
    template: str | None = None
    group_by: str | None = None
