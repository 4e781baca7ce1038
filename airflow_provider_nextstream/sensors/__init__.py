"""The sensors. Each can poke, reschedule or defer."""

from airflow_provider_nextstream.sensors.outbox import NextStreamOutboxSensor
from airflow_provider_nextstream.sensors.source import NextStreamSourceSensor

__all__ = ["NextStreamOutboxSensor", "NextStreamSourceSensor"]
