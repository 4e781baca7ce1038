"""Waiting for an export to be complete."""

from typing import Any

from airflow_provider_nextstream.triggers.polling import PollingTrigger


class NextStreamSourceTrigger(PollingTrigger):
    """Fires once the file `marker` is in the folder `source_uri`."""

    def __init__(self, source_uri: str, marker: str, aws_conn_id: str | None, poke_interval: float = 60) -> None:
        super().__init__(poke_interval)
        self.source_uri = source_uri
        self.marker = marker
        self.aws_conn_id = aws_conn_id

    def arguments(self) -> dict[str, Any]:
        return {"source_uri": self.source_uri, "marker": self.marker, "aws_conn_id": self.aws_conn_id}

    def check(self) -> dict[str, Any] | None:
        folder = self.open(self.source_uri, self.aws_conn_id)
        # A listing tells a mistyped bucket from a missing marker. A HEAD request does not.
        if any(info.key == self.marker for info in folder.list(self.marker)):
            return {"marker": f"{folder.location}{self.marker}"}
        return None
