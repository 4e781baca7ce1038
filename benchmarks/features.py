"""Every other feature through the command, on MinIO, for a small job and a large one."""

import io
import json
from collections.abc import Iterator
from random import Random
from typing import Any

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from benchmarks.engines import invoice, template_files
from benchmarks.pipeline.site import BenchSite, Cost, bench_site, invoices, nextstream
from benchmarks.table import Row
from tests.support.runs import json_lines
from tests.support.signing import PASSPHRASE, signing_key

SMALL, LARGE = 10, 2_000
# The benchmark's invoice, from a group's rows.
_GROUPED = b"""{% set lines = rows %}{% set address = [] %}{% set language, direction = "en", "ltr" %}
{% include "table.html" %}"""

Timings = Iterator[tuple[str, Cost]]


def rows(seed: int) -> list[Row]:
    with bench_site(seed) as site:
        small, large = (dict(_timings(site, count, seed)) for count in (SMALL, LARGE))
        table = [
            Row(f"{work}, {count:,} documents", costs[work].wall, {}, "wall s", "", None)
            for work in large
            for count, costs in ((SMALL, small), (LARGE, large))
        ]
        return [*table, Row("Preview of one invoice", _preview(site, seed).wall, {}, "wall s", "", None)]


def _timings(site: BenchSite, count: int, seed: int) -> Timings:
    yield from _run_and_after(site, count)
    yield from _from_rows(site, count, seed)
    yield from _with_options(site, count, seed)
    yield "Redrive", _redrive(site, count, seed)
    places = site.places(count)
    shards = [site.command(None, places, "--shard", f"{index}/2") for index in range(2)]
    yield "Two shards in turn", site.checked(shards[0]._replace(wall=shards[0].wall + shards[1].wall), places, count)


def _run_and_after(site: BenchSite, count: int) -> Timings:
    places = site.places(count)
    run = ("--state", places["state_uri"], "--run-id", "first")
    yield "Check", nextstream("check", "--templates", places["template_uri"], "--source", places["source_uri"])
    yield "Run", site.command(count, places)
    relay = nextstream("relay", *run, "--consumer", "printer")
    assert len(relay.output.splitlines()) == count
    yield "Relay to standard output", relay
    yield "Relay to a prefix", nextstream("relay", *run, "--consumer", "filer", "--sink", site.bucket.uri("events/"))
    yield "Reconcile", nextstream("reconcile", *run)
    yield "Reconcile, deep", nextstream("reconcile", *run, "--deep")


def _from_rows(site: BenchSite, count: int, seed: int) -> Timings:
    records = [
        {"number": manifest["job_id"], **{name: data[name] for name in ("title", "customer", "total")}, **line}
        for manifest in invoices(count, seed)
        for data in [manifest["data"]]
        for line in data["lines"]
    ]
    Random(seed).shuffle(records)
    site.bucket.put("templates/grouped.html", _GROUPED)
    patterns = ("--template", "grouped.html", "--output-key", "{number}.pdf", "--group-by", "number")
    for kind, write in (("CSV", pyarrow.csv.write_csv), ("Parquet", pyarrow.parquet.write_table)):
        write(pyarrow.Table.from_pylist(records), file := io.BytesIO())
        places = _with_source(site, count, f"rows.{kind.lower()}", file.getvalue())
        yield f"Run from scattered {kind} rows", site.command(count, places, *patterns)


def _with_options(site: BenchSite, count: int, seed: int) -> Timings:
    key = site.folder / "key.p12"
    key.write_bytes(signing_key().pkcs12)
    options: dict[str, dict[str, Any]] = {
        "signed": {"signature": True},
        "encrypted": {"password": "sample"},
        "linearized": {"linearize": True},
    }
    for name, option in options.items():
        places = _with_source(site, count, "options.jsonl", json_lines(it | option for it in invoices(count, seed)))
        flags = ("--signing-key", key) if name == "signed" else ()
        environment = {"NEXTSTREAM_SIGNING_PASSPHRASE": PASSPHRASE}
        yield f"Run, {name}", site.command(count, places, *flags, environment=environment)


def _redrive(site: BenchSite, count: int, seed: int) -> Cost:
    lines = json_lines(it | {"template": "mended.html"} for it in invoices(count, seed))
    places = _with_source(site, count, "redrive.jsonl", lines)
    site.bucket.put("templates/mended.html", b"{{ misspelt }}")
    site.command(0, places, expected_status=1)
    site.bucket.put("templates/mended.html", template_files()["table.html"])
    return site.checked(nextstream("redrive", "--state", places["state_uri"], "--run-id", "first"), places, count)


def _preview(site: BenchSite, seed: int) -> Cost:
    folder = site.folder / "preview"
    folder.mkdir()
    for name, content in template_files().items():
        (folder / name).write_bytes(content)
    (folder / "data.json").write_text(json.dumps(invoice(Random(seed))))
    return nextstream("preview", folder / "table.html", "--data", folder / "data.json", "-o", site.folder / "out.pdf")


def _with_source(site: BenchSite, count: int, name: str, content: bytes) -> dict[str, str]:
    site.bucket.put(f"source/{name}", content)
    return {**site.places(count), "source_uri": site.bucket.uri(f"source/{name}")}
