"""The one writer of a run's state.

Why two attempts cannot both write history: an attempt owns an epoch only by winning a compare-and-swap on the
checkpoint, and names its segments after that epoch. They count only once a later swap covers them, and that swap fails
as soon as another attempt has taken over. So outcomes, events and position become durable together, or not at all.
"""

import uuid
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from airflow_provider_nextstream.model.checkpoint import Attempt, RunCheckpoint, RunState, RunTotals
from airflow_provider_nextstream.model.clock import SYSTEM_CLOCK, Clock
from airflow_provider_nextstream.model.codec import corrupt, to_gzipped_json
from airflow_provider_nextstream.model.errors import FencedError, StoreError
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent, Resolution
from airflow_provider_nextstream.model.run_ref import RunRef
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan
from airflow_provider_nextstream.state import layout
from airflow_provider_nextstream.state.checkpoints import parse_checkpoint
from airflow_provider_nextstream.state.dead_letters import DeadLetter, DeadLetterSegment
from airflow_provider_nextstream.state.ledger import events_among
from airflow_provider_nextstream.stores.protocol import JSON, ObjectStore, StoredObject
from airflow_provider_nextstream.stores.writing import MAX_RACES, put, swap, too_many_races

_TAKEOVER_TRIES = 200
_PACE_POINTS = 120
_GZIP = "application/gzip"


class RunJournal:
    """Making one takes the run over. Use it from one thread at a time, and not again after it has raised."""

    checkpoint: RunCheckpoint
    _version: str

    def __init__(
        self,
        store: ObjectStore,
        run: RunRef,
        *,
        purpose: str = "run",
        clock: Clock = SYSTEM_CLOCK,
        emits_skipped: bool = False,
        dedupe_scope: str = "",
    ) -> None:
        self._store, self._run, self._clock = store, run, clock
        self._key = layout.checkpoint_key(run)
        self._where = f"{store.location}{self._key}"
        self._refuse_if_behind()
        now = clock.now()
        self._take_over(
            Attempt(
                epoch=0,
                token=uuid.uuid4().hex,
                purpose=purpose,
                started_at=now,
                updated_at=now,
                resumed_from=0,
                last_segment=0,
                emits_skipped=emits_skipped,
                dedupe_scope=dedupe_scope,
            )
        )

    @property
    def epoch(self) -> int:
        return self.checkpoint.epoch

    @property
    def state_found(self) -> RunState:
        """What to leave behind when this attempt does not read the source: as its last reader left the run."""
        readers = [attempt for attempt in self.checkpoint.attempts[:-1] if attempt.purpose == "run"]
        return RunState.FINISHED if readers and readers[-1].state is RunState.FINISHED else RunState.STOPPED

    def check_not_fenced(self) -> None:
        """Raise FencedError if the run has been taken over. Any thread may call this."""
        held = self._store.stat(self._key)
        if held is None or held.version != self._version:
            self._read_own()

    def write_settings(self, settings: RunSettings) -> None:
        """They count once `settings_epoch` is saved."""
        self._write(layout.settings_key(self._run, self.epoch), settings.to_json(), JSON)

    def write_plan(self, plan: SourcePlan) -> None:
        """It counts once `plan_epoch` is saved."""
        self._write(layout.plan_key(self._run, self.epoch), to_gzipped_json(plan), _GZIP)

    def save(
        self,
        rows: Sequence[JobTerminalEvent] = (),
        opened: Sequence[DeadLetter] = (),
        resolved: Sequence[Resolution] = (),
        **changes: Any,
    ) -> RunCheckpoint:
        """Append the rows, which carry the next offsets, and change the named fields of the checkpoint, in one step."""
        old, attempt, now = self.checkpoint, self.checkpoint.attempts[-1], self._clock.now()
        has_letters = bool(opened or resolved)
        if rows or has_letters:
            attempt = replace(attempt, last_segment=attempt.last_segment + 1)
            name = layout.segment_name(attempt.epoch, attempt.last_segment)
            self._write(layout.ledger_prefix(self._run) + name, to_gzipped_json(rows), _GZIP)
            if has_letters:
                letters = DeadLetterSegment(list(opened), list(resolved))
                self._write(layout.dead_letter_prefix(self._run) + name, to_gzipped_json(letters), _GZIP)
        offset = old.committed_offset + len(rows)
        attempt = replace(
            attempt,
            updated_at=now,
            state=changes.get("state", attempt.state),
            has_settings=changes.get("settings_epoch", old.settings_epoch) == attempt.epoch,
            has_documents=attempt.has_documents or any(row.status is not JobStatus.DEAD_LETTERED for row in rows),
        )
        advanced = replace(
            old,
            revision=old.revision + 1,
            updated_at=now,
            committed_offset=offset,
            totals=_added(old.totals, list(rows), len(opened) - len(resolved), attempt.emits_skipped),
            attempts=(*old.attempts[:-1], attempt),
            dead_letter_segments=old.dead_letter_segments + has_letters,
            pace=_paced(old.pace, now, offset),
        )
        self._swap(replace(advanced, **changes))
        return self.checkpoint

    def _refuse_if_behind(self) -> None:
        """A checkpoint that was deleted, or put back from a backup, would give its successors' offsets out again."""
        found, version = self._read_for_takeover()
        store, run = self._store, self._run
        if version is None:
            later = next(iter(store.list(layout.run_prefix(run))), None)
        else:
            # An attempt that dies can leave one segment beyond its checkpoint, and no more.
            beyond = layout.ledger_prefix(run) + layout.segment_name(found.epoch, found.last_segment + 2)
            attempts, own = store.list(layout.attempts_prefix(run)), layout.settings_key(run, found.epoch)
            later = store.stat(beyond) or next((info for info in attempts if info.key > own), None)
        if later and self._read_for_takeover()[1] == version:  # otherwise another attempt is at work
            raise corrupt(self._where, f"it is {'older than' if version else 'missing, though there is'} {later.key}")

    def _take_over(self, attempt: Attempt) -> None:
        for _ in range(_TAKEOVER_TRIES):
            old, version = self._read_for_takeover()
            if version and old.attempts[-1].token == attempt.token:  # the last try landed, though its answer was lost
                self.checkpoint, self._version = old, version
                return
            mine = replace(
                attempt, epoch=old.epoch + 1, resumed_from=old.committed_offset, last_segment=old.last_segment
            )
            new = replace(
                old,
                revision=old.revision + 1,
                updated_at=self._clock.now(),
                state=RunState.RUNNING,
                attempts=(*old.attempts, mine),
            )
            if won := swap(self._store, self._key, new.to_json(), version):
                self.checkpoint, self._version = new, won
                return
        raise StoreError(f"{self._where} kept changing, so the run could not be taken over. Run again.")

    def _read_for_takeover(self) -> tuple[RunCheckpoint, str | None]:
        held = self._store.read(self._key)
        if held is None:
            return RunCheckpoint(run_id=self._run.run_id, shard=self._run.shard, updated_at=self._clock.now()), None
        return parse_checkpoint(held.data, self._where), held.version

    def _swap(self, new: RunCheckpoint) -> None:
        body = new.to_json()
        failure = too_many_races(self._store, self._key)
        for _ in range(MAX_RACES):
            try:
                version = self._store.replace(self._key, body, self._version)
            except StoreError as error:
                version, failure = None, error
            if version := version or self._read_back(body):
                self.checkpoint, self._version = new, version
                return
        raise failure

    def _read_back(self, body: bytes) -> str | None:
        """After a swap that seemed to fail: its version if it landed, or None if it should be sent again."""
        held = self._read_own()
        return held.version if held.data == body else None

    def _read_own(self) -> StoredObject:
        held = self._store.read(self._key)
        if held is None:
            raise corrupt(self._where, "it was deleted during the run")
        found = parse_checkpoint(held.data, self._where)
        if found.attempts[-1].token != self.checkpoint.attempts[-1].token:
            raise FencedError(
                f"Attempt {found.epoch} has taken run {self._run.label!r} over from attempt {self.epoch}."
            )
        return held

    def _write(self, key: str, data: bytes, content_type: str) -> None:
        if not put(self._store, key, data, content_type=content_type):
            raise corrupt(self._where, f"it is older than {key}")


def _added(totals: RunTotals, rows: list[JobTerminalEvent], newly_open: int, emits_skipped: bool) -> RunTotals:
    counts = Counter(row.status for row in rows)
    return RunTotals(
        committed=totals.committed + counts[JobStatus.COMMITTED],
        skipped=totals.skipped + counts[JobStatus.SKIPPED],
        dead_lettered=totals.dead_lettered + counts[JobStatus.DEAD_LETTERED],
        open_dead_letters=totals.open_dead_letters + newly_open,
        documents=totals.documents + sum(not row.repeat for row in rows),
        events=totals.events + len(events_among(rows, emits_skipped)),
    )


def _paced(pace: tuple[tuple[float, int], ...], now: datetime, offset: int) -> tuple[tuple[float, int], ...]:
    """Add a point, at most one a second and fewer as the run grows long, so that the checkpoint stays small."""
    moment = round(now.timestamp(), 1)
    if pace and moment - pace[-1][0] < max(1.0, min(60.0, (moment - pace[0][0]) / _PACE_POINTS)):
        return pace
    return (*(pace[::2] if len(pace) >= _PACE_POINTS else pace), (moment, offset))
