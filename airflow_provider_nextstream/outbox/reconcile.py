"""Reconciling a run and its shards: the ledger against the objects, the source and the consumers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from msgspec.structs import replace

from airflow_provider_nextstream.model.errors import SetupError, StateCorruptError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.rendering import SigningKey
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.outbox.audit.faults import faults_of
from airflow_provider_nextstream.outbox.audit.objects import ObjectAudit
from airflow_provider_nextstream.outbox.audit.targets import Targets
from airflow_provider_nextstream.outbox.audit.unreached import lines_not_reached
from airflow_provider_nextstream.outbox.audit.worksheet import Worksheet
from airflow_provider_nextstream.outbox.consumers import Consumer, known_consumers
from airflow_provider_nextstream.outbox.dead_letters import dead_letters_of
from airflow_provider_nextstream.outbox.parking import ParkedEvents
from airflow_provider_nextstream.outbox.report import (
    FINDINGS_IN_REPORT,
    ControlTotals,
    Finding,
    Kind,
    Report,
    save_report,
)
from airflow_provider_nextstream.outbox.takeover import as_the_run_writes, refuse_if_live, taken_over
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.status import load_statuses
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore

_REPAIRABLE = (Kind.MISSING, Kind.UNRECORDED)
_NO_LINE = "No line of the source asks for it any more."


def reconcile(
    state: ObjectStore,
    run_id: str,
    opener: StoreOpener | None = None,
    *,
    deep: bool = False,
    repair: bool = False,
    consumers: Collection[str] = (),
    max_dead_letters: int = 0,
    take_over: bool = False,
    signing_key: SigningKey | None = None,
    template_uri: str | None = None,
    store_report: bool = True,
) -> Report:
    """Every known consumer's lag is reported; that of those named in `consumers` is a fault.

    `take_over`, `signing_key` and `template_uri` are for `repair`, after which the report is of a second look.
    """
    opener = opener or StoreOpener()
    required = [consumers] if isinstance(consumers, str) else consumers
    with Worksheet() as before, Worksheet() as after:
        look = _Look(state, run_id, opener, before, deep)
        if repair and not take_over:
            refuse_if_live(look.status.checkpoints)
        look.at_objects()
        if repair and (look.counts[Kind.MISSING] or look.counts[Kind.UNRECORDED]):
            look.repair(signing_key, template_uri)
            look = _Look(state, run_id, opener, after, deep)
            look.at_objects()
            look.note_repairs(before)
        look.at_source()
        look.at_dead_letters()
        look.at_consumers(required)
        report = look.report(required, max_dead_letters, repaired=repair)
        if not store_report:
            return report
        return save_report(as_the_run_writes(state, look.status.current[0], opener), report, look.sheet.findings())


@dataclass
class _Look:
    """One look at the run. Its checkpoints are read first, so whatever they speak of is older than the listings."""

    state: ObjectStore
    run_id: str
    opener: StoreOpener
    sheet: Worksheet
    deep: bool

    def __post_init__(self) -> None:
        self.began = datetime.now(UTC)
        [self.status] = load_statuses(self.state, self.run_id)
        self.counts: Counter[str] = Counter()
        self.undelivered: dict[str, int] = {}
        self.notes: list[str] = []
        stored = map(Checkpoints(self.state).settings, self.status.current)
        self.settings: RunSettings | None = next(filter(None, stored), None)
        if pruned := [it for it in self.status.checkpoints if it.pruned_through]:
            if all(it.pruned_through == it.last_segment for it in self.status.checkpoints):
                raise SetupError(f"The ledger of {self.run_id!r} has been pruned. Its earlier reports are still kept.")
            self.notes += [f"The pruned rows of {it.run.label!r} were not checked." for it in pruned]
        if any(it.is_live(self.began) for it in self.status.checkpoints):
            self.notes.append("The run seems to be at work. What it has in hand shows as unrecorded.")

    def at_objects(self) -> None:
        home = str(Location.parse(self.settings.target_uri).as_folder()) if self.settings else None
        audit = ObjectAudit(self.state, self.status, Targets(self.opener, home), self.sheet, deep=self.deep)
        self.counts.update(audit.run())

    def at_source(self) -> None:
        if self.settings is None:
            self.notes.append("The run has no stored settings, so unread lines and unrecorded objects were not sought.")
            return
        try:
            for finding, lines in lines_not_reached(self.state, self.status, self.settings, self.opener):
                self.sheet.add_finding(finding)
                self.counts["lines_not_reached"] += lines
        except StateCorruptError:
            raise
        except SetupError as error:  # whether the run is finished is known without it
            self.notes.append(f"The source was not checked for unread lines: {error}")

    def at_dead_letters(self) -> None:
        for it in dead_letters_of(self.state, self.status):
            detail = f"{it.last_error_code}: {it.last_error_message}"
            self.sheet.add_finding(Finding(Kind.DEAD_LETTER, it.run_id, it.source_offset, it.job_id, it.target, detail))
            self.counts["open_dead_letters"] += 1

    def at_consumers(self, required: Collection[str]) -> None:
        known = {consumer.name: consumer for consumer in known_consumers(self.state)}
        for name, consumer in ({name: Consumer(self.state, name) for name in required} | known).items():
            self.undelivered[name] = consumer.lag_of(self.status.checkpoints).events
            self.counts["undelivered_events"] += self.undelivered[name]
            for parked in ParkedEvents(self.state, name).all(self.run_id):
                it, detail = parked.event, f"For {name!r}: {parked.reason}"
                self.sheet.add_finding(Finding(Kind.PARKED, it.run_id, it.source_offset, it.job_id, it.target, detail))
                self.counts["parked_events"] += 1

    def repair(self, signing_key: SigningKey | None, template_uri: str | None) -> None:
        from airflow_provider_nextstream.outbox.audit.repair import Repair  # it loads the engine

        damaged = {finding.run_id for finding in self.sheet.findings() if finding.kind in _REPAIRABLE}
        for checkpoint in self.status.checkpoints:
            if checkpoint.run.label not in damaged:
                continue
            stored = Checkpoints(self.state).settings(checkpoint)
            if stored is None:
                raise SetupError(f"Run {checkpoint.run.label!r} has no stored settings, so it cannot be repaired.")
            templates = template_uri or stored.template_uri
            settings = replace(stored, state_uri=str(self.state.location), template_uri=templates)
            state = as_the_run_writes(self.state, checkpoint, self.opener)
            with taken_over(state, checkpoint, "repair") as journal:
                Repair(state, journal, settings, self.opener, signing_key, self.sheet).run()

    def note_repairs(self, before: Worksheet) -> None:
        for finding in before.findings():
            if finding.kind in (Kind.RESTORED, Kind.RECORDED):
                self.sheet.add_finding(finding)
                self.counts[finding.kind] += 1
            elif finding.kind in _REPAIRABLE and (
                still := self.sheet.finding_about(finding.target or "", finding.kind)
            ):
                self.sheet.revise(still, replace(still, not_repaired=finding.not_repaired or _NO_LINE))

    def report(self, required: Collection[str], max_dead_letters: int, *, repaired: bool) -> Report:
        totals = ControlTotals(**{str(name): count for name, count in self.counts.items()})
        owed = {name: self.undelivered[name] for name in required}
        faults = faults_of(self.status, totals, owed, max_dead_letters, repaired=repaired)
        return Report(
            run_id=self.run_id,
            checked_at=self.began,
            deep=self.deep,
            ok=not faults,
            faults=faults,
            notes=self.notes,
            totals=totals,
            undelivered=self.undelivered,
            missing_shards=self.status.missing_shards,
            stale_shards=self.status.stale_shards,
            findings=list(islice(self.sheet.findings(), FINDINGS_IN_REPORT)),
        )
