import pytest

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.stores.local import LocalStore


@pytest.mark.parametrize("key", ["linked-folder/a.pdf", "linked-file", "file/a.pdf", "folder", ".nextstream/lock"])
def test_a_write_follows_no_link_and_clobbers_nothing(tmp_path, key):
    outside, root = tmp_path / "outside", tmp_path / "root"
    outside.mkdir()
    (root / "folder").mkdir(parents=True)
    (root / "file").touch()
    (root / "linked-folder").symlink_to(outside)
    (root / "linked-file").symlink_to(outside / "a.pdf")

    with pytest.raises(DocumentError) as refusal:
        LocalStore(root).create(key, b"x")

    assert refusal.value.code == "SPEC-OUTPUT-KEY-UNSAFE"
    assert list(outside.iterdir()) == []


def test_a_file_changed_by_hand_loses_its_metadata(tmp_path):
    store = LocalStore(tmp_path)
    store.create("a", b"ours", metadata={"note": "1"})
    (tmp_path / "a").write_bytes(b"hers")

    assert store.stat("a").metadata == {}


def test_listing_survives_a_link_back_up_the_tree(tmp_path):
    (tmp_path / "a").write_bytes(b"x")
    (tmp_path / "loop").symlink_to(tmp_path)

    assert [info.key for info in LocalStore(tmp_path).list()] == ["a"]
