import pytest

from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.plugin import lookup
from airflow_provider_nextstream.state.status import load_statuses
from tests.support.runs import Site, manifest


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def search(site, text):
    """Every step, as the page takes them."""
    [status] = load_statuses(site.state)
    steps = [lookup.search(site.state, status, text, lookup.Place())]
    while steps[-1].resume_at:
        steps.append(lookup.search(site.state, status, text, steps[-1].resume_at))
    return steps


def offsets(steps):
    return [match.row.source_offset for step in steps for match in step.matches]


def test_a_row_is_found_by_its_whole_job_id_key_or_output(site):
    site.write("a.jsonl", [manifest(1), manifest(11, idempotency_key="k-11", output="2026/11.pdf"), manifest(111)])
    site.run()
    for text in ("inv-11", "k-11", "11.pdf", "2026/11.pdf", f"{site.root}/target/2026/11.pdf"):
        assert offsets(search(site, text)) == [2], text
    for text in ("11", "v-11", "committed", "a.jsonl", ""):
        assert offsets(search(site, text)) == [], text


@pytest.mark.parametrize("job_id", ['a"b\\c', "فاتورة-١", "tab\there", "🧾", "</b>&"])
def test_an_id_is_found_however_json_spells_it(site, job_id):
    site.write("a.jsonl", [manifest(1), manifest(2, job_id=job_id)])
    site.run()
    assert offsets(search(site, job_id)) == [2]


@pytest.mark.parametrize(("segments", "matches"), [(1, 20), (500, 3), (2, 4)])
def test_steps_miss_no_row_and_repeat_none(site, monkeypatch, segments, matches):
    monkeypatch.setattr(lookup, "SEGMENTS_A_STEP", segments)
    monkeypatch.setattr(lookup, "MATCHES_A_STEP", matches)
    site.write("a.jsonl", [manifest(number, job_id="same" if number % 2 else "other") for number in range(1, 31)])
    for index in range(2):
        site.run(shard=Shard(index, 2), checkpoint_interval_jobs=4, window_size=4)
    steps = search(site, "same")
    assert len(steps) > 1
    assert sorted(match.row.source_line for step in steps for match in step.matches) == list(range(1, 31, 2))
    fractions = [step.fraction for step in steps]
    assert fractions == sorted(fractions) and fractions[-1] == 1


def test_a_place_names_the_same_row_after_another_shard_starts(site):
    site.write("a.jsonl", [manifest(number, job_id="same") for number in range(12)])
    site.run(shard=Shard(1, 2))
    place, row = search(site, "same")[0].matches[0]
    site.run(shard=Shard(0, 2))
    [status] = load_statuses(site.state)
    assert lookup.row_at(site.state, status, place)[1] == row
    for nowhere in ({"shard": 2}, {"segment": 0}, {"segment": 99}, {"offset": 99}):
        assert lookup.row_at(site.state, status, place._replace(**nowhere)) is None
