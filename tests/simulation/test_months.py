"""Shards, rows, redrive, relay, repair and prune together. MONTHS=5000 plays more seeds."""

import os

import pytest

from tests.simulation.month import Month


@pytest.mark.parametrize("seed", range(int(os.environ.get("MONTHS", "80"))))
def test_each_invoice_is_right_and_announced_under_one_id(seed):
    month = Month(seed)
    try:
        month.play()
    finally:
        print("\n".join(month.story))  # shown on failure
