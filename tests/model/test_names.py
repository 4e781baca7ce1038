"""Keys, run ids and locations."""

import posixpath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.run_ref import RunRef, Shard
from airflow_provider_nextstream.state import layout

UNSAFE = ["", "/a", "a//b", "a/", "..", "a/../b", "./a", "a\\b", "c:a", "s3://b/a", "a\nb", "a\x00", "a\u202efdp.exe"]


@pytest.mark.parametrize("key", [*UNSAFE, "é" * 128, "/".join(["a" * 200] * 6)])
def test_unsafe_keys(key):
    assert fault_in_key(key)


def test_the_prefix_counts_towards_the_length():
    key = "/".join(["a" * 199] * 5)

    assert fault_in_key(key) is None
    assert "longer than 1024" in fault_in_key(key, "p" * 100)


@given(st.text("ab./\\: \n%", max_size=8) | st.text())
def test_an_accepted_key_stays_below_its_folder(key):
    if fault_in_key(key) is None:
        assert posixpath.normpath(posixpath.join("/root", key)) == f"/root/{key}"


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_run_id_has_state_of_its_own(one, other):
    runs = {RunRef(one), RunRef(other), RunRef(one, Shard(0, 2)), RunRef(one + ".shard-0-of-2"), RunRef(one * 2000)}
    keys = {layout.checkpoint_key(run).lower() for run in runs}

    assert len(keys) == len(runs)
    assert not any(map(fault_in_key, keys))


def test_locations(tmp_path):
    assert Location.parse("S3A://bucket/a b#c?d") == ("s3", "bucket", "a b#c?d")
    assert Location.parse((tmp_path / "a b").as_uri()) == Location.parse(str(tmp_path / "x/../a b"))
    assert Location.parse("s3://b/in").contains(Location.parse("s3://b/in/x"))
    assert not Location.parse("s3://b/in").contains(Location.parse("s3://b/invoices"))


@pytest.mark.parametrize(
    "uri",
    [
        "",
        "gs://b/a",
        "s3:///a",
        "https://example.com/a",
        "s3://a b/c",
        "s3://b//a",
        "s3://b/a//",
        "s3://b/../a",
        "s3://b/a\n",
    ],
)
def test_other_locations_are_refused(uri):
    with pytest.raises(SetupError, match="s3://bucket/prefix/"):
        Location.parse(uri)
