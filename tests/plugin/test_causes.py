from airflow_provider_nextstream.plugin import causes
from airflow_provider_nextstream.state.status import load_statuses
from tests.support.runs import Site


def test_dead_letters_are_read_again_only_when_they_change(tmp_path, monkeypatch):
    reads, read = [], causes.dead_letters_of
    monkeypatch.setattr(causes, "dead_letters_of", lambda state, run: reads.append(run.run_id) or read(state, run))
    monkeypatch.setattr(causes, "_MANY", 2)

    def fail(run_id, name, count):
        site = Site(tmp_path / run_id)
        site.write(name, [b"{broken"] * count)
        site.run(run_id=run_id)

    def shown(run_id):
        state = Site(tmp_path / run_id).state  # a new client each time
        return sum(cause.count for cause in causes.causes_of(state, *load_statuses(state)))

    counts = {"large": 3, "a": 1, "b": 1, "c": 2}
    for run_id, count in counts.items():
        fail(run_id, "a.jsonl", count)
    for _ in range(2):
        assert {run_id: shown(run_id) for run_id in counts} == counts
    assert reads == list(counts)

    fail("large", "b.jsonl", 1)
    assert shown("large") == 4
