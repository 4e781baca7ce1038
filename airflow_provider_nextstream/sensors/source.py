"""The sensor for a finished export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.hooks.defaults import CONFIGURED
from airflow_provider_nextstream.sensors.base import DeferrableSensor

if TYPE_CHECKING:
    from airflow_provider_nextstream.triggers.polling import PollingTrigger


class NextStreamSourceSensor(DeferrableSensor):
    """Wait for the file that an export writes last, so that a run never starts on half of it.

    :param source_uri: the export's S3 prefix or local folder.
    :param marker: the file's name in that folder.
    :param deferrable: wait in the triggerer. By default, `default_deferrable` in the `[operators]` section.
    """

    template_fields: Sequence[str] = ("source_uri", "marker", "aws_conn_id")

    def __init__(
        self, *, source_uri: str, marker: str = "_SUCCESS", aws_conn_id: str | None = CONFIGURED, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.source_uri = source_uri
        self.marker = marker
        self.aws_conn_id = aws_conn_id

    def make_trigger(self, context: Context) -> "PollingTrigger":
        from airflow_provider_nextstream.triggers import NextStreamSourceTrigger

        conn_id = NextStreamHook(self.aws_conn_id).aws_conn_id
        return NextStreamSourceTrigger(self.source_uri, str(self.marker), conn_id, self.poke_interval)
