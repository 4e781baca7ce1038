"""The seeds that every change must pass. `make soak` plays many more."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from tests.simulation.invariants import play_and_judge
from tests.simulation.network import WRITE_FAULTS

HAPPENINGS = {
    *WRITE_FAULTS,
    *("crash", "pause", "stop", "redrive", "FencedError", "woken after the successor finished"),
    *("file added", "file replaced", "file removed", "templates changed"),
}


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_every_invariant_holds_through_every_kind_of_fault(first):
    happened = Counter()
    for seed in range(first, first + 100):
        world, broken = play_and_judge(seed)
        assert not broken, f"See it with: python -m tests.simulation.soak --show {seed}"
        happened += world.happened

    assert not HAPPENINGS - set(happened)


def test_a_seed_replays_request_by_request_in_another_process(pytestconfig):
    def shown(hash_seed):
        code = "from tests.simulation.soak import show\nfor seed in range(25): show(seed)"
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=pytestconfig.rootpath)

    first = shown("1")

    assert first.count(b"<crash>") > 10
    assert shown("2") == first
