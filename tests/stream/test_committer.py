from hashlib import sha256

import pytest

from airflow_provider_nextstream import DocumentError, FencedError, MemoryStore, ObjectStorageCommitter, StoreError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.manifest import OutputLocation
from airflow_provider_nextstream.stream.committer import OvertakenError
from airflow_provider_nextstream.stream.stamp import Origin

ORIGIN = Origin("fingerprint", "templates", "run", 2, (0, 5))


@pytest.fixture
def committer():
    return ObjectStorageCommitter(MemoryStore("out"), reserved=Location("memory", "out", "state/"))


def commit(committer, data, target="a.pdf", **options):
    return committer.commit("job", target, data, sha256(data).hexdigest(), **options)


def code_of(call):
    with pytest.raises(DocumentError) as raised:
        call()
    return raised.value.code


def test_the_same_bytes_again_are_the_same_publication(committer):
    first, second = commit(committer, b"pdf"), commit(committer, b"pdf")

    assert (first.target, first.bytes_written, first.idempotent_reuse) == ("memory://out/a.pdf", 3, False)
    assert second.idempotent_reuse
    assert (second.publication_id, second.etag) == (first.publication_id, first.etag)


def test_other_bytes_conflict_unless_they_overwrite(committer):
    first = commit(committer, b"one")

    assert code_of(lambda: commit(committer, b"two")) == "SPEC-COMMIT-409"
    assert committer.store.read("a.pdf").data == b"one"
    assert commit(committer, b"two", overwrite=True).publication_id != first.publication_id
    assert committer.store.read("a.pdf").data == b"two"


def test_a_wrong_digest_writes_nothing(committer):
    assert code_of(lambda: committer.commit("job", "a.pdf", b"pdf", "0" * 64)) == "SPEC-COMMIT-422"
    assert list(committer.store.list()) == []


@pytest.mark.parametrize(
    "target",
    ["../a", "state/marks/a", "state", OutputLocation("s3", "out", "a"), OutputLocation("memory", "other", "a")],
)
def test_unsafe_targets_are_refused(committer, target):
    assert code_of(lambda: commit(committer, b"pdf", target)) == "SPEC-OUTPUT-KEY-UNSAFE"


def test_a_full_address_inside_the_target_is_served(committer):
    assert commit(committer, b"pdf", OutputLocation("memory", "out", "statement.pdf")).target.endswith("/statement.pdf")


def test_an_object_with_no_stamp_is_hashed(committer):
    committer.store.create("a.pdf", b"pdf")

    assert commit(committer, b"pdf").idempotent_reuse
    assert code_of(lambda: commit(committer, b"other")) == "SPEC-COMMIT-409"


def test_a_replay_adopts_the_stored_bytes(committer):
    first = commit(committer, b"one", origin=ORIGIN)

    replay = commit(committer, b"differs", origin=ORIGIN._replace(epoch=3, templates="new"))

    assert (replay.sha256, replay.publication_id) == (first.sha256, first.publication_id)


def test_overwrites_never_go_backwards_within_a_run(committer):
    commit(committer, b"later", origin=ORIGIN)
    other = ORIGIN._replace(fingerprint="other")

    with pytest.raises(OvertakenError):
        commit(committer, b"earlier", overwrite=True, origin=other._replace(position=(0, 4)))
    with pytest.raises(FencedError):
        commit(committer, b"zombie", overwrite=True, origin=other._replace(epoch=1, position=(0, 9)))
    assert committer.store.read("a.pdf").data == b"later"


def test_a_write_whose_answer_was_lost_counts_as_made(committer, monkeypatch):
    create = committer.store.create
    monkeypatch.setattr(committer.store, "create", lambda *args, **options: create(*args, **options) and None)

    assert not commit(committer, b"pdf", origin=ORIGIN).idempotent_reuse


def test_a_race_is_tried_five_times(committer, monkeypatch):
    tries = []
    monkeypatch.setattr(committer.store, "create", lambda *args, **options: tries.append(1))

    with pytest.raises(StoreError):
        commit(committer, b"pdf")
    assert len(tries) == 5
