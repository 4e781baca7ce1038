"""Holding a run's ledger against the objects.

A listing vouches for every object whose ETag and size are those of its receipt. Only the rest are in doubt, and only
for them are other runs' ledgers read, stamps fetched and bytes hashed.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.outbox.audit.judge import Judge, last_word
from airflow_provider_nextstream.outbox.audit.targets import Targets
from airflow_provider_nextstream.outbox.audit.worksheet import Case, Worksheet, receipts_in
from airflow_provider_nextstream.outbox.report import Finding
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.status import RunStatus
from airflow_provider_nextstream.stores.protocol import ObjectInfo, ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead

_CLOCK_SKEW_SECONDS = 15 * 60  # S3 refuses a request signed further from its own time
# Past this many objects listed for each ledger row, a request for each of the run's own costs less than listing on.
_LISTED_PER_ROW = 100
_ALWAYS_LISTED = 10_000
_REQUESTS_AT_ONCE = 32


class ObjectAudit:
    def __init__(
        self, state: ObjectStore, status: RunStatus, targets: Targets, sheet: Worksheet, *, deep: bool
    ) -> None:
        self._state, self._status, self._targets, self._sheet, self._deep = state, status, targets, sheet, deep
        self._counts: Counter[str] = Counter()
        attempts = [attempt for checkpoint in status.checkpoints for attempt in checkpoint.attempts]
        self._began = min(attempt.started_at for attempt in attempts).timestamp() - _CLOCK_SKEW_SECONDS
        # An attempt that finished has recorded all that it published.
        self._seeks_strays = deep or any(attempt.state is not RunState.FINISHED for attempt in attempts)

    def run(self) -> Counter[str]:
        """Adds its findings to the worksheet, and gives the control totals by name."""
        self._sheet.add_receipts(receipts_in(self._rows()))
        self._sheet.index_receipts()
        self._list()
        self._sheet.doubt_strays()
        for target, is_intact in read_ahead(self._second_look, self._unvouched(), _REQUESTS_AT_ONCE):
            if is_intact:
                self._counts["intact"] += 1
            else:
                self._sheet.doubt(target)
        if self._sheet.has_doubts():
            self._settle_doubts()
        return self._counts

    def _rows(self) -> Iterator[JobTerminalEvent]:
        for checkpoint in self._status.checkpoints:
            for segment in Ledger(self._state, checkpoint).segments(depth=8):
                self._counts["ledger_rows"] += len(segment.rows)
                self._counts.update(row.status for row in segment.rows)
                for row in segment.rows:
                    self._targets.expect(row)
                    yield row

    def _list(self) -> None:
        state = str(self._state.location)
        for folder, listing in self._targets.listings(whole_home=self._seeks_strays):
            seeks_strays = self._seeks_strays and folder == self._targets.home
            limit = None if seeks_strays else _ALWAYS_LISTED + _LISTED_PER_ROW * self._counts["ledger_rows"]
            documents = (
                info
                for info in islice(listing, limit)
                if not (folder + info.key).startswith(state) and (info.key.isascii() or not fault_in_key(info.key))
            )
            self._sheet.add_objects(folder, ((info, seeks_strays and self._may_be_ours(info)) for info in documents))

    def _may_be_ours(self, info: ObjectInfo) -> bool:
        return (info.modified is None or info.modified >= self._began) and not fault_in_key(info.key)

    def _unvouched(self) -> Iterator[Case]:
        for case in self._sheet.expected():
            receipt = last_word(case.receipts)
            self._counts["objects_expected"] += 1
            self._counts["bytes_expected"] += receipt.size
            if case.listed and not self._deep:
                if case.listed == (receipt.etag, receipt.size):
                    self._counts["intact"] += 1
                else:
                    self._sheet.doubt(case.target)
            else:
                yield case

    def _second_look(self, case: Case) -> tuple[str, bool]:
        receipt, held = last_word(case.receipts), self._targets.look_at(case.target)
        if held is None or held.info.size != receipt.size:
            return case.target, False
        return case.target, held.digest() == receipt.sha256 if self._deep else held.info.version == receipt.etag

    def _settle_doubts(self) -> None:
        everyone = Checkpoints(self._state).all()
        since = min(self._began, (self._sheet.earliest_doubted_receipt() or math.inf) - _CLOCK_SKEW_SECONDS)
        for checkpoint in everyone:
            if checkpoint.run_id != self._status.run_id and checkpoint.updated_at.timestamp() >= since:
                self._sheet.add_receipts_about_doubts(receipts_in(Ledger(self._state, checkpoint).rows()))
        judge = Judge(self._targets, self._status.checkpoints, everyone, deep=self._deep)

        def with_verdict(case: Case) -> tuple[Case, Finding | str]:
            return case, judge(case)

        own = {checkpoint.run.label for checkpoint in self._status.checkpoints}
        for case, verdict in read_ahead(with_verdict, self._sheet.doubts(), _REQUESTS_AT_ONCE):
            if isinstance(verdict, Finding):
                self._sheet.add_finding(verdict)
                self._counts[verdict.kind] += 1
                if verdict.kind == "unrecorded" and any(receipt.run in own for receipt in case.receipts):
                    self._counts["overwritten"] += 1  # by the object that is not yet recorded
            elif verdict != "foreign":
                self._counts[verdict] += 1
