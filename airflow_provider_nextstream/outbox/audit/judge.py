"""Deciding what has become of one object that a listing could not vouch for."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Literal

from msgspec.structs import replace

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.outbox.audit.targets import Held, Targets
from airflow_provider_nextstream.outbox.audit.worksheet import Case, Receipt
from airflow_provider_nextstream.outbox.report import Finding, Kind
from airflow_provider_nextstream.stream.stamp import Stamp, writer_id

Verdict = Finding | Literal["intact", "overwritten", "foreign"]


def last_word(receipts: Sequence[Receipt]) -> Receipt:
    """Within a run the ledger's order decides, whatever the clocks of its attempts said. Between runs, time does."""

    def later(old: Receipt, new: Receipt) -> Receipt:
        return new if new.moment > old.moment or (new.committed and new.run == old.run) else old

    return reduce(later, receipts)


class Judge:
    def __init__(
        self, targets: Targets, own: Sequence[RunCheckpoint], everyone: Iterable[RunCheckpoint], *, deep: bool
    ) -> None:
        self._targets, self._deep = targets, deep
        self._own = {checkpoint.run.label for checkpoint in own}
        self._writers = {writer_id(checkpoint): checkpoint for checkpoint in (*everyone, *own)}
        # This run's own too: a line that it skips after a prune has the receipt of the version before the correction.
        self._pruned_overwriters = [it for it in self._writers.values() if it.pruned_through and it.has_overwrites]

    def __call__(self, case: Case) -> Verdict:
        if own := [receipt for receipt in case.receipts if receipt.run in self._own]:
            return self._expected(case, last_word(own))
        if any((receipt.etag, receipt.size) == case.listed for receipt in case.receipts):
            return "foreign"
        held = self._targets.look_at(case.target)
        stamp = held and held.stamp
        if held and stamp and _is_new(case, stamp) and held.was_written_here(stamp):
            return self._unrecorded(case, stamp) or "foreign"
        return "foreign"

    def _expected(self, case: Case, mine: Receipt) -> Verdict:
        last = last_word([mine, *(it for it in case.receipts if it.run not in self._own and it.moment > mine.moment)])
        if not self._deep and (last.etag, last.size) == case.listed:
            return "intact" if last.sha256 == mine.sha256 else "overwritten"
        held = self._targets.look_at(case.target)
        digest = held and held.digest()
        if held is None or digest is None:
            return replace(_about(mine, Kind.MISSING, "The object is gone."), not_repaired=self._staleness(mine, last))
        if digest == mine.sha256:
            return "intact"
        if digest == last.sha256:
            return "overwritten"
        return self._unknown_bytes(case, mine, held, digest) or _about(
            mine,
            Kind.ALTERED,
            f"The ledger has {mine.size} bytes with SHA-256 {mine.sha256}; the object, {held.info.size} with {digest}.",
        )

    def _staleness(self, mine: Receipt, last: Receipt) -> str | None:
        """Restoring this version must not undo a correction."""
        if last.publication_id != mine.publication_id:
            return f"Its last version belongs to run {last.run!r}. Repair that run."
        for checkpoint in self._pruned_overwriters:
            if _pruned_until(checkpoint) > mine.moment:
                return f"Run {checkpoint.run.label!r} may have corrected it, and has been pruned. Reissue it."
        return None

    def _unknown_bytes(self, case: Case, mine: Receipt, held: Held, digest: str) -> Verdict | None:
        """They are rightful if a run wrote them later, and only its ledger is behind, pruned or kept elsewhere."""
        stamp = held.stamp
        if stamp is None or stamp.sha256 != digest or any(it.sha256 == digest for it in case.receipts):
            return None
        restored = stamp.publication_id == mine.publication_id
        if not restored and not held.was_written_here(stamp):
            return None
        if finding := self._unrecorded(case, stamp):
            return finding
        writer = self._writers.get(stamp.origin.run)
        if writer is None:
            return "overwritten"
        attempts = [attempt for attempt in writer.attempts if attempt.epoch == stamp.origin.epoch]
        return "overwritten" if any(it.updated_at.timestamp() >= mine.moment for it in attempts) else None

    def _unrecorded(self, case: Case, stamp: Stamp) -> Finding | None:
        writer, epoch = self._writers.get(stamp.origin.run), stamp.origin.epoch
        if writer is None or writer.run.label not in self._own:
            return None
        if writer.pruned_through and epoch <= _last_prune(writer):
            return None
        detail = f"Attempt {epoch} published it, and no ledger row says so."
        return Finding(kind=Kind.UNRECORDED, run_id=writer.run.label, target=case.target, detail=detail)


def _is_new(case: Case, stamp: Stamp) -> bool:
    return all(receipt.publication_id != stamp.publication_id for receipt in case.receipts)


def _last_prune(checkpoint: RunCheckpoint) -> int:
    return max((attempt.epoch for attempt in checkpoint.attempts if attempt.purpose == "prune"), default=0)


def _pruned_until(checkpoint: RunCheckpoint) -> float:
    """When the last of its pruned rows can have been written. Later ones speak for themselves."""
    last = _last_prune(checkpoint)
    return max(it.updated_at for it in checkpoint.attempts if it.epoch < last and it.purpose != "prune").timestamp()


def _about(receipt: Receipt, kind: Kind, detail: str) -> Finding:
    return Finding(kind, receipt.run, receipt.source_offset, receipt.job_id, receipt.target, detail)
