"""Progress: a bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from airflow_provider_nextstream.cli.output import say
from airflow_provider_nextstream.run.reporting import ProgressLog, progress_words
from airflow_provider_nextstream.stream.observers import Probe


@contextmanager
def showing_progress() -> Iterator[Probe]:
    if not sys.stderr.isatty():
        yield ProgressLog(say)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (BarColumn(bar_width=20), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=1.0)
        yield lambda progress: bar.update(task, completed=progress.fraction, description=progress_words(progress))
