"""What a reconciliation found, and its stored form."""

import uuid
from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple, replace

from airflow_provider_nextstream.model.codec import Record, from_json
from airflow_provider_nextstream.outbox import layout
from airflow_provider_nextstream.outbox.batches import batches
from airflow_provider_nextstream.outbox.spreadsheet import to_csv
from airflow_provider_nextstream.stores.protocol import JSON, ObjectStore
from airflow_provider_nextstream.stores.writing import put

FINDINGS_IN_REPORT = 1000
_FINDINGS_IN_CSV = 100_000


class Kind(StrEnum):
    """The gravest first."""

    MISSING = "missing"
    ALTERED = "altered"
    UNRECORDED = "unrecorded"
    NOT_REACHED = "not_reached"
    PARKED = "parked"
    DEAD_LETTER = "dead_letter"
    RESTORED = "restored"
    RECORDED = "recorded"


class Finding(Record, frozen=True):
    kind: Kind
    run_id: str  # with its shard
    source_offset: int | None = None
    job_id: str | None = None
    target: str | None = None
    detail: str = ""
    not_repaired: str | None = None  # why repair did not, or would not, mend it


class ControlTotals(Record, frozen=True, kw_only=True):
    ledger_rows: int = 0  # the sum of the next three
    committed: int = 0
    skipped: int = 0
    dead_lettered: int = 0
    bytes_expected: int = 0
    objects_expected: int = 0  # the sum of the next four
    intact: int = 0
    overwritten: int = 0  # rightly, by a later job
    missing: int = 0
    altered: int = 0
    unrecorded: int = 0
    open_dead_letters: int = 0
    lines_not_reached: int = 0
    undelivered_events: int = 0
    parked_events: int = 0
    restored: int = 0  # by this repair
    recorded: int = 0


class Report(Record, frozen=True, kw_only=True):
    run_id: str
    checked_at: datetime
    deep: bool
    ok: bool
    faults: list[str]
    notes: list[str]  # what could not be checked
    totals: ControlTotals
    undelivered: dict[str, int]  # by consumer
    missing_shards: list[int]
    stale_shards: list[int]
    files: list[str] = []  # the report itself, then its tables
    findings: list[Finding]  # the gravest; the tables hold all

    def brief(self) -> dict[str, Any]:
        """Small enough for an XCom, however much is wrong."""
        stored = self.files[0] if self.files else None
        return {"run_id": self.run_id, "ok": self.ok, "faults": self.faults, "report": stored} | asdict(self.totals)


def save_report(state: ObjectStore, report: Report, findings: Iterable[Finding]) -> Report:
    """Each reconciliation keeps a folder of its own. Gives the report with its `files`."""
    folder = f"{layout.report_prefix(report.run_id)}{report.checked_at:%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:6]}/"
    names = ["report.json"]

    def write_table(name: str, header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> None:
        put(state, folder + name, to_csv(header, rows), content_type="text/csv; charset=utf-8")
        names.append(name)

    heading = {
        "run_id": report.run_id,
        "checked_at": report.checked_at.isoformat(timespec="seconds"),
        "compared": "bytes" if report.deep else "listing",
        "result": "ok" if report.ok else "failed",
    }
    remarks = [*(("fault", it) for it in report.faults), *(("note", it) for it in report.notes)]
    write_table("totals.csv", ("item", "value"), [*heading.items(), *asdict(report.totals).items(), *remarks])
    for number, part in enumerate(batches(map(astuple, findings), _FINDINGS_IN_CSV), 1):
        write_table(f"findings-{number:03}.csv", Finding.__struct_fields__, part)

    report = replace(report, files=[f"{state.location}{folder}{name}" for name in names])
    data = msgspec.json.format(report.to_json()) + b"\n"
    put(state, folder + names[0], data, content_type=JSON)
    put(state, layout.last_report_key(report.run_id), data, replaces=lambda held: True)
    return report


def last_report(state: ObjectStore, run_id: str) -> Report | None:
    key = layout.last_report_key(run_id)
    held = state.read(key)
    return from_json(held.data, Report, f"{state.location}{key}") if held else None
