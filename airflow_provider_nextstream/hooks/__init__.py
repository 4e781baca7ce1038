"""From Airflow's connections and configuration to what a run needs."""

from airflow_provider_nextstream.hooks.nextstream import NextStreamHook

__all__ = ["NextStreamHook"]
