"""Publishing missing documents again, and recording unrecorded ones.

Both start from the source line whose fingerprint is the one on record. Every write is a conditional create, so no
object is ever replaced or deleted.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from airflow_provider_nextstream.model.clock import SYSTEM_CLOCK
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.records import CommitReceipt, JobStatus, JobTerminalEvent
from airflow_provider_nextstream.model.rendering import SigningKey
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourceEntry, SourcePlan, SourcePosition
from airflow_provider_nextstream.outbox.audit.worksheet import Worksheet
from airflow_provider_nextstream.outbox.batches import batches
from airflow_provider_nextstream.outbox.owed_marks import settle_marks
from airflow_provider_nextstream.outbox.report import Finding, Kind
from airflow_provider_nextstream.run.wiring import WiredRun, wired
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.keyed import KeyedState
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.marks import Marks
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import read_ahead
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter
from airflow_provider_nextstream.stream.job import Job, fetch_inputs, prepare_job
from airflow_provider_nextstream.stream.open_letters import OpenLetters
from airflow_provider_nextstream.stream.recorder import Recorder
from airflow_provider_nextstream.stream.stamp import Origin, Stamp, writer_id

_BATCH_SIZE = 100
_LINE_CHANGED = "Its source line, or a file that the line names, has changed since."
_OBJECT_CHANGED = "The object has changed since it was published."


@dataclass
class _Mending:
    finding: Finding
    job: Job
    row: JobTerminalEvent | None  # that describes a missing document
    obstacle: str = ""
    epoch: int = 0  # that published an unrecorded document


class Repair:
    """Of one run or shard, which has been taken over. It revises the worksheet's findings as it goes."""

    def __init__(
        self,
        state: ObjectStore,
        journal: RunJournal,
        settings: RunSettings,
        opener: StoreOpener,
        signing_key: SigningKey | None,
        sheet: Worksheet,
    ) -> None:
        self._state, self._journal, self._settings, self._sheet = state, journal, settings, sheet
        self._opener, self._signing_key = opener, signing_key
        self._label = journal.checkpoint.run.label
        self._source = open_source(settings, opener)
        self._committer = ObjectStorageCommitter(opener.open(settings.target_uri, settings.upload))
        self._marks = Marks(state, settings.dedupe_scope)
        self._letters = OpenLetters(DeadLetters(state, journal.checkpoint).all())
        self._cleanup = ExitStack()

    def run(self) -> None:
        start = self._journal.checkpoint
        settle_marks(self._state, self._journal)
        self._sheet.keep_rows_of_findings(Ledger(self._state, start).rows())
        letters = DeadLetters(self._state, start)
        recorder = Recorder(start, self._letters, SYSTEM_CLOCK, KeyedState(), None)
        with self._cleanup:
            for batch in batches(self._candidates(letters), _BATCH_SIZE):
                self._mend(batch, recorder)
        settle_marks(self._state, self._journal)

    @cached_property
    def _wired(self) -> WiredRun:
        """Recording needs neither templates nor workers."""
        return self._cleanup.enter_context(wired(self._settings, self._opener, self._signing_key))

    def _entries(self, letters: DeadLetters) -> Iterator[SourceEntry]:
        """The source as it is now, then the stored lines of dead letters, whose files may have gone."""
        with suppress(SetupError):  # a source that has gone asks for nothing, and the report says so
            plan = self._source.pin(SourcePlan(), missing=frozenset(), reissue=False).plan
            yield from self._source.entries(plan, SourcePosition())
        for letter in letters.with_lines():
            if letter.line is not None:
                yield SourceEntry(letter.line, SourcePosition(), letter.record.source_file, letter.record.source_line)

    def _candidates(self, letters: DeadLetters) -> Iterator[_Mending]:
        for entry in self._entries(letters):
            job = prepare_job(entry, self._source, self._committer, overwrite=False)
            finding = job.target and not job.error and self._open_finding(job.target)
            if finding and ((row := self._sheet.row_of(finding)) or finding.kind is Kind.UNRECORDED):
                yield _Mending(finding, job, row)

    def _open_finding(self, target: str) -> Finding | None:
        finding = self._sheet.finding_about(target, Kind.MISSING, Kind.UNRECORDED)
        return finding if finding and finding.run_id == self._label else None

    def _mend(self, batch: list[_Mending], recorder: Recorder) -> None:
        chosen: dict[str | None, _Mending] = {}  # of several lines for one target, the first that fits
        for mending in read_ahead(self._examine, batch):
            if mending.job.target not in chosen or chosen[mending.job.target].obstacle:
                chosen[mending.job.target] = mending
        self._restore([it for it in chosen.values() if it.row and not it.obstacle])
        for mending in chosen.values():
            if not mending.obstacle:
                # As for a redrive: the row is a repeat, and the run's place in its source stays where it is.
                mending.job.status, mending.job.entry.redrive = JobStatus.COMMITTED, True
                recorder.letters = self._letters if self._may_close_letters(mending) else OpenLetters(())
                recorder.record(mending.job)
        unsaved = recorder.take()
        self._journal.save(unsaved.rows, unsaved.opened, unsaved.resolved)
        for mending in chosen.values():
            self._sheet.revise(mending.finding, _outcome(mending))

    def _may_close_letters(self, mending: _Mending) -> bool:
        """A document says nothing of a failure that came after it, such as its own reissue's."""
        if mending.row:
            return False
        letter = self._letters.about_line_of(mending.job)
        publisher = next((it for it in self._journal.checkpoint.attempts if it.epoch == mending.epoch), None)
        return letter is None or (publisher is not None and letter.source_offset <= publisher.resumed_from)

    def _examine(self, mending: _Mending) -> _Mending:
        job, row = mending.job, mending.row
        try:
            fetch_inputs(job, self._source, self._settings.watermark)
        except DocumentError as error:
            mending.obstacle = error.message
            return mending
        if row is None:
            mending.obstacle = self._adopt(mending)
        elif job.fingerprint != row.fingerprint:
            mending.obstacle = _LINE_CHANGED
        else:
            assert job.manifest is not None
            job.job_id, job.key = row.job_id, row.idempotency_key
            job.manifest = replace(job.manifest, metadata=row.metadata)
            job.entry.position = SourcePosition(*row.source_position)
        return mending

    def _adopt(self, mending: _Mending) -> str:
        """Give the job the receipt of the unrecorded object, or say why not."""
        job = mending.job
        assert job.output is not None
        held = self._committer.store.stat(job.output)
        stamp = held and Stamp.parse(held.metadata)
        if held is None or stamp is None or self._committer.hash_object(held) != stamp.sha256:
            return _OBJECT_CHANGED
        if stamp.origin.fingerprint != job.fingerprint:
            return _LINE_CHANGED
        if (mark := self._marks.get(job.key)) and mark.receipt.target != job.target:
            return f"Its idempotency key has since been published as {mark.receipt.target}."
        job.entry.position, mending.epoch = SourcePosition(*stamp.origin.position), stamp.origin.epoch
        job.receipt = self._committer.adopt(job.job_id, job.output, stamp.origin, overwrite=False)
        return "" if job.receipt else _OBJECT_CHANGED

    def _restore(self, mendings: list[_Mending]) -> None:
        if mendings:
            size = self._wired.config.window_size
            list(read_ahead(self._render, batches([it.job for it in mendings], size), 4))
            list(read_ahead(self._publish, mendings))

    def _render(self, jobs: list[Job]) -> None:
        results = self._wired.engine.render_batch([job.manifest for job in jobs if job.manifest])
        for job, result in zip(jobs, results, strict=True):
            job.rendered, job.attempts = result, 1

    def _publish(self, mending: _Mending) -> None:
        assert mending.row is not None and mending.row.receipt is not None
        try:
            mending.job.receipt = self._commit(mending.job, mending.row.receipt)
        except DocumentError as error:
            mending.obstacle = error.message

    def _commit(self, job: Job, before: CommitReceipt) -> CommitReceipt:
        assert job.rendered is not None and job.output is not None and job.fingerprint is not None
        if job.rendered.error:
            raise job.rendered.error
        data, sha256 = job.rendered.data, job.rendered.sha256
        # The very same bytes are right whatever made them.
        if sha256 != before.sha256 and self._wired.config.templates_digest != before.templates:
            message = "The templates have changed since. Repair with a copy of those that made it, or reissue it."
            raise DocumentError(ErrorCode.COMMIT_CONFLICT, message)
        writer = writer_id(self._journal.checkpoint)
        origin = Origin(job.fingerprint, before.templates or "", writer, self._journal.epoch, job.position)
        return self._committer.commit(
            job.job_id, job.output, data, sha256, origin=origin, publication=before.publication_id
        )


def _outcome(mending: _Mending) -> Finding:
    finding = replace(mending.finding, job_id=mending.finding.job_id or mending.job.job_id)
    if mending.obstacle:
        return replace(finding, not_repaired=mending.obstacle)
    if mending.row:
        return replace(finding, kind=Kind.RESTORED, detail="Published again under its old id.", not_repaired=None)
    return replace(finding, kind=Kind.RECORDED, detail="It now has a ledger row and an event.", not_repaired=None)
