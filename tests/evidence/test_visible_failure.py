"""A run that leaves documents unpublished says so."""

import pytest

from airflow_provider_nextstream.model.errors import RunAbortedError
from airflow_provider_nextstream.model.run_ref import Shard
from tests.support.runs import Site, manifest


@pytest.mark.parametrize(("allowed", "failing_shards"), [(0, [0, 1]), (1, [2]), (2, [])])
def test_dead_letters_spread_over_shards_count_together(tmp_path, allowed, failing_shards):
    site, shards = Site(tmp_path), [Shard(index, 3) for index in range(3)]
    keys = [next(key for key in map(str, range(99)) if shard.keeps(key)) for shard in shards]
    site.write("a.jsonl", [manifest(key, idempotency_key=key, data={"fail": key != keys[2]}) for key in keys])

    results = [site.run(shard=shard, max_dead_letters=allowed) for shard in shards]

    assert [result.summary.dead_lettered for result in results] == [1, 1, 0]
    assert [index for index, result in enumerate(results) if result.faults] == failing_shards


def test_failures_in_a_row_abort_the_run_and_the_rest_is_not_lost(tmp_path):
    site, fault = Site(tmp_path), tmp_path / "fault"
    fault.touch()
    failing = {1, 3, 4, 5}
    site.write("a.jsonl", [manifest(n, data={"fail_while": str(fault)} if n in failing else {}) for n in range(9)])

    with pytest.raises(RunAbortedError, match="3 documents in a row"):
        site.run(abort_after_failures=3)
    assert len(site.rows()) == 6

    fault.unlink()
    assert site.run(abort_after_failures=3).faults == []
    assert sorted(row.job_id for row in site.rows() if row.publication_id) == [f"inv-{n}" for n in range(9)]
