from random import Random

import pytest

from benchmarks.engines.cases import CASES
from benchmarks.engines.measuring import OURS, engine
from benchmarks.engines.text_check import difference


@pytest.mark.parametrize("key", [key for key in CASES if key not in ("chinese", "statement")])
def test_our_documents_hold_their_own_text_and_no_others(key):
    case, random = CASES[key], Random(0)
    data, other = case.make_data(random), case.make_data(random)
    pdf = engine(OURS, case)(data)
    assert difference(case, data, pdf) is None
    assert difference(case, other, pdf)


def test_one_dropped_row_is_noticed():
    case = CASES["invoice"]
    data = case.make_data(Random(0))
    assert "missing" in difference(case, data, engine(OURS, case)({**data, "lines": data["lines"][1:]}))
