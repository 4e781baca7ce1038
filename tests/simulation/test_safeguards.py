"""The simulation can fail: with any one safeguard patched out, some history breaks the invariant that it serves."""

import pytest

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, FencedError
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.stream import committer, processor
from tests.simulation.invariants import play_and_judge


def the_fence(monkeypatch):
    def swap_whoever_owns_it(journal, new):
        version = None
        while not version:
            version = journal._store.replace(journal._key, new.to_json(), journal._store.read(journal._key).version)
        journal.checkpoint, journal._version = new, version

    monkeypatch.setattr(RunJournal, "_swap", swap_whoever_owns_it)


def the_fence_before_a_replacement(monkeypatch):
    monkeypatch.setattr(RunJournal, "check_not_fenced", lambda journal: None)


def the_checkpoints_read_back(monkeypatch):
    def believe_the_refusal(journal, body):
        raise FencedError("Somebody else must have written it.")

    monkeypatch.setattr(RunJournal, "_read_back", believe_the_refusal)


def the_documents_read_back(monkeypatch):
    receipt = committer.ObjectStorageCommitter._receipt

    def believe_the_refusal(self, *arguments, reused):
        if reused:
            raise DocumentError(ErrorCode.COMMIT_CONFLICT, "The key is taken.")
        return receipt(self, *arguments, reused=reused)

    monkeypatch.setattr(committer.ObjectStorageCommitter, "adopt", lambda *arguments, **options: None)
    monkeypatch.setattr(committer.ObjectStorageCommitter, "_receipt", believe_the_refusal)


def the_adoption(monkeypatch):
    monkeypatch.setattr(committer, "_answers", lambda stamp, origin, overwrite: False)


def the_owed_marks(monkeypatch):
    monkeypatch.setattr(processor, "write_owed_marks", lambda store, checkpoint, tasks: None)


@pytest.mark.parametrize(
    ("take_out", "invariant"),
    [
        (the_fence, "the_checkpoint_never_goes_back"),
        (the_fence_before_a_replacement, "every_published_job_has_its_event"),
        (the_checkpoints_read_back, "an_attempt_fails_only_for_a_cause"),
        (the_documents_read_back, "every_published_job_has_its_event"),
        (the_adoption, "only_bad_lines_and_true_conflicts_stay_dead_letters"),
        (the_owed_marks, "every_commit_is_marked"),
        (the_owed_marks, "nothing_is_published_twice"),
    ],
)
def test_a_history_fails_without(take_out, invariant, monkeypatch):
    take_out(monkeypatch)
    seed = next((seed for seed in range(1000) if invariant in play_and_judge(seed)[1]), None)
    monkeypatch.undo()

    assert seed is not None
    assert play_and_judge(seed)[1] == {}
