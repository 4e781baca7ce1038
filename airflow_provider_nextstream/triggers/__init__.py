"""What the sensors wait for. A sensor that is not deferred asks the same trigger, so all modes agree."""

from airflow_provider_nextstream.triggers.outbox import NextStreamOutboxTrigger
from airflow_provider_nextstream.triggers.source import NextStreamSourceTrigger

__all__ = ["NextStreamOutboxTrigger", "NextStreamSourceTrigger"]
