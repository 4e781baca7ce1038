"""What every store must do."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from airflow_provider_nextstream.model.errors import ObjectChangedError
from airflow_provider_nextstream.stores.local import LocalStore
from airflow_provider_nextstream.stores.memory import MemoryStore
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.reading import PinnedObject


@pytest.fixture(params=["memory", "local", "s3", "minio"])
def store(request, tmp_path):
    if request.param == "memory":
        return MemoryStore()
    if request.param == "local":
        return LocalStore(tmp_path / "not-yet-there")
    return StoreOpener().open(request.getfixturevalue(request.param).uri("some/prefix"))


def test_an_absent_object_is_none(store):
    assert (store.read("a"), store.stat("a"), store.read_range("a", "v", 0, 1), list(store.list())) == (
        None,
        None,
        None,
        [],
    )


def test_create_writes_once(store):
    version = store.create("a/b", b"first", metadata={"note": "x=1,y"})

    assert store.create("a/b", b"second", metadata={"note": "other"}) is None
    assert store.read("a/b") == (b"first", version)
    info = store.stat("a/b")
    assert (info.size, info.version, info.metadata["note"]) == (5, version, "x=1,y")


def test_replace_needs_the_current_version(store):
    first = store.create("a", b"one", metadata={"note": "1"})
    second = store.replace("a", b"two", first, metadata={"note": "2"})

    assert second not in (None, first)
    assert store.replace("a", b"three", first) is None
    assert (store.read("a").data, store.stat("a").metadata["note"]) == (b"two", "2")


def test_delete_makes_room_and_may_repeat(store):
    store.create("a", b"one")
    store.delete("a")
    store.delete("a")

    assert store.read("a") is None
    assert store.create("a", b"two")


def test_list_takes_a_prefix_that_ends_inside_a_name(store):
    versions = {key: store.create(key, key.encode()) for key in ("ab/1", "ab/x/2", "abc", "b")}

    assert sorted(info.key for info in store.list("ab")) == ["ab/1", "ab/x/2", "abc"]
    assert sorted(info.key for info in store.list("ab/")) == ["ab/1", "ab/x/2"]
    assert {info.key: info.version for info in store.list()} == versions


@pytest.mark.parametrize("key", ["a b+c.pdf", "100%25#?&=.pdf", "Müller/请求书.pdf", "{x}[y]~*\"'<>|^`.pdf", " a /.b"])
def test_a_key_is_stored_as_written(store, key):
    version = store.create(key, b"x")

    assert [info.key for info in store.list()] == [key]
    assert store.read(key).data == store.read_range(key, version, 0, 1) == b"x"


def test_a_pinned_object_is_a_file_of_one_version(store):
    version = store.create("a", b"0123456789")
    pinned = PinnedObject(store, "a", version, 10)
    pinned.seek(-7, 2)
    assert (pinned.read(4), pinned.read(), pinned.read()) == (b"3456", b"789", b"")

    store.replace("a", b"9876543210", version)
    with pytest.raises(ObjectChangedError):
        PinnedObject(store, "a", version, 10).read()
    store.delete("a")
    with pytest.raises(FileNotFoundError):
        PinnedObject(store, "a", version, 10).read()


def test_racing_writers_have_one_winner(store, request):
    if request.node.callspec.id == "s3":
        pytest.skip("moto takes no lock; MinIO stands for S3 here")
    with ThreadPoolExecutor(8) as pool:
        for key in map(str, range(5)):
            [created] = filter(None, pool.map(lambda n, key=key: store.create(key, b"new %d" % n), range(8)))
            swaps = pool.map(lambda n, key=key, old=created: store.replace(key, b"next %d" % n, old), range(8))
            assert list(filter(None, swaps)) == [store.read(key).version]
