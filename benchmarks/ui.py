"""How long the Airflow UI's tab takes on a run of 100,000 rows: real API server, MinIO and Chromium.

Run `python -m benchmarks.ui`. Starting Airflow takes over a minute, so `make bench` leaves this out.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.table import Row, print_table
from tests.support import servers
from tests.support.ui import find, route, staged

ROWS = 100_000
_REPEATS = 5


def rows(seed: int = 0) -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.minio(Path(folder, "minio")) as s3,
        staged(Path(folder, "airflow"), s3) as stage,
    ):
        address = route(stage.large_run(ROWS), task_id="point")
        with stage.page("viewer") as page:

            def load() -> None:
                page.goto(address)
                page.wait_for_function("() => !document.querySelector('[data-live]:empty')")

            def look_up() -> None:
                find(page, f"inv-{ROWS - seed % 100}")
                page.wait_for_function("() => document.querySelector('.match')")

            first, later, lookup = _seconds(load), _median(load), _median(look_up)
    return [
        Row(f"UI tab of {ROWS:,} rows, the API server's first", first, {}, "s", "", None),
        Row(f"UI tab of {ROWS:,} rows", later, {}, "s", "under 1 s", later < 1),
        Row("UI lookup of its last row", lookup, {}, "s", "", None),
    ]


def _seconds(action: Callable[[], None]) -> float:
    """Wall time, since it is what a person waits, and it is spread over three programs."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _median(action: Callable[[], None]) -> float:
    return statistics.median(_seconds(action) for _ in range(_REPEATS))


if __name__ == "__main__":
    print_table(rows())
