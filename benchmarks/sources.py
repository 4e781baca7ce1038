"""What reading a source costs, apart from rendering and uploading: python -m benchmarks.sources"""

import csv
import gzip
import json
import random
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.starters.samples import invoice_manifests
from airflow_provider_nextstream.stores.opener import StoreOpener
from benchmarks.engines.measuring import OURS, engine_seconds
from benchmarks.table import Row, print_table

INVOICES = 10_000
TABLE_ROWS = 100_000
LINES = 1_000_000
FILES = 50_000
ONE_OF_MANY = Shard(1, 1000)
RESUME_SECONDS = 10


def rows(seed: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [*_manifest_rows(folder, seed), *_table_rows(folder, seed), *_resume_rows(folder)]


def _manifest_rows(folder: Path, seed: int) -> Iterator[Row]:
    path = folder / "invoices.jsonl.gz"
    text = "".join(json.dumps(manifest) + "\n" for manifest in invoice_manifests(INVOICES, seed))
    path.write_bytes(gzip.compress(text.encode(), compresslevel=4))

    def with_json() -> None:
        with gzip.open(path) as lines:
            _drain(map(json.loads, lines))

    peers = {"gzip + json": _microseconds(with_json, INVOICES)}
    what = f"a gzipped {len(text) / INVOICES / 1000:.1f} KB manifest"
    yield Row(f"Read and check {what}", _microseconds(lambda: _parse_all(path), INVOICES), peers, "µs", "", None)
    yield _passing_over(what, _microseconds(lambda: _drain(_entries(path, shard=ONE_OF_MANY)), INVOICES), peers)


def _table_rows(folder: Path, seed: int) -> Iterator[Row]:
    path, draw = folder / "lines.csv", random.Random(seed)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Invoice No", "Customer ID", "Name", "Date", "Item", "Quantity", "Price"])
        for _ in range(TABLE_ROWS):
            number = draw.randrange(TABLE_ROWS // 10)
            line = [f"Item {draw.randrange(999)}", draw.randrange(1, 20), f"{draw.uniform(1, 900):.2f}"]
            writer.writerow([f"INV-{number}", f"{number % 997:05}", f"Sample {number}, Ltd", "2026-07-31", *line])

    def with_csv() -> None:
        groups = defaultdict(list)
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                groups[row["Invoice No"]].append(row)

    key = "{customer_id}/{invoice_no}.pdf"
    single, grouped = RowSettings(output_key=key), RowSettings(output_key=key, group_by="invoice_no")
    cost = _microseconds(lambda: _parse_all(path, rows=grouped), TABLE_ROWS)
    peers = {"csv, all in memory": _microseconds(with_csv, TABLE_ROWS)}
    yield Row("Group a scattered CSV row, on disk", cost, peers, "µs", "", None)
    for what, settings in (("a CSV row", single), ("a grouped CSV row", grouped)):
        entries = _entries(path, rows=settings, shard=ONE_OF_MANY)
        yield _passing_over(what, _microseconds(partial(_drain, entries), TABLE_ROWS), {})


def _resume_rows(folder: Path) -> Iterator[Row]:
    lines = [b'{"job_id": "%d", "output": "%d.pdf", "data": {}}\n' % (number, number) for number in range(LINES)]
    whole = b"".join(lines)
    (folder / "million.jsonl").write_bytes(whole)
    (folder / "million.jsonl.gz").write_bytes(gzip.compress(whole, compresslevel=1))
    (folder / "files").mkdir()
    for number in range(FILES):
        (folder / "files" / f"{number:05}.json").write_bytes(lines[number])
    last_line = SourcePosition(0, LINES - 1, len(whole) - len(lines[-1]))
    for what, name, position in (
        ("a million lines", "million.jsonl", last_line),
        ("a million gzipped lines", "million.jsonl.gz", last_line),
        ("50,000 local files", "files", SourcePosition(FILES - 1)),
    ):
        started = time.process_time()
        [_] = _entries(folder / name, position)
        seconds = time.process_time() - started
        yield Row(f"Resume at the end of {what}", seconds, {}, "s", f"under {RESUME_SECONDS}", seconds < RESUME_SECONDS)


def _passing_over(what: str, cost: float, peers: dict[str, float]) -> Row:
    limit = _rendering_microseconds() / 100
    return Row(f"Pass over {what} of another shard", cost, peers, "µs", f"{limit:.0f}: 1% of an invoice", cost <= limit)


@cache
def _rendering_microseconds() -> float:
    return 1e6 * engine_seconds(OURS, seed=0, count=200) / 200


def _settings(path: Path, **changes: Any) -> RunSettings:
    return RunSettings(source_uri=str(path), target_uri="out", state_uri="state", run_id="bench", **changes)


def _entries(path: Path, after: SourcePosition | None = None, **changes: Any) -> Iterator[SourceEntry]:
    source = open_source(_settings(path, **changes), StoreOpener())
    plan = source.pin(SourcePlan(), missing=frozenset(), reissue=False).plan
    return source.entries(plan, after or SourcePosition())


def _parse_all(path: Path, **changes: Any) -> None:
    parse = open_source(_settings(path, **changes), StoreOpener()).parse
    _drain(parse(entry.data) for entry in _entries(path, **changes))


def _drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def _microseconds(work: Callable[[], None], count: int) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) / count * 1e6


if __name__ == "__main__":
    print_table(rows(seed=1))
