"""The nextstream command. Its modules import what a command needs only when it runs, so that --help is quick."""

from airflow_provider_nextstream.cli.entry import main

__all__ = ["main"]
