"""Every stored record round-trips, and is parsed strictly."""

import json
from datetime import UTC

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import inspect

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.errors import REMEDIES, ErrorCode, StateCorruptError
from airflow_provider_nextstream.model.records import CommitReceipt, DeadLetterRecord, JobTerminalEvent, Mark
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan
from airflow_provider_nextstream.state.dead_letters import DeadLetterSegment
from tests.support.strategies import json_values

RECORDS = [
    CommitReceipt,
    DeadLetterRecord,
    DeadLetterSegment,
    JobTerminalEvent,
    Mark,
    RunCheckpoint,
    RunSettings,
    SourcePlan,
]
SCALARS = {
    inspect.AnyType: json_values,
    inspect.BoolType: st.booleans(),
    inspect.BytesType: st.binary(),
    inspect.DateTimeType: st.datetimes(timezones=st.just(UTC)),
    inspect.FloatType: st.floats(allow_nan=False, allow_infinity=False),
    inspect.IntType: st.integers(0, 2**53),
    inspect.NoneType: st.none(),
    inspect.StrType: st.text(max_size=8),
}
# These check their fields against each other.
CONSTRAINED = {Shard: Shard(1, 3), RowSettings: RowSettings(output_key="{id}.pdf", template="t.html", group_by="id")}


def values_of(kind):
    match kind:
        case inspect.StructType(cls=cls) if cls in CONSTRAINED:
            return st.just(CONSTRAINED[cls])
        case inspect.StructType(cls=cls, fields=fields):
            return st.builds(cls, **{field.name: values_of(field.type) for field in fields})
        case inspect.UnionType(types=types):
            return st.one_of(*map(values_of, types))
        case inspect.EnumType(cls=cls):
            return st.sampled_from(cls)
        case inspect.TupleType(item_types=types):
            return st.tuples(*map(values_of, types))
        case inspect.VarTupleType(item_type=item):
            return st.lists(values_of(item), max_size=2).map(tuple)
        case inspect.ListType(item_type=item):
            return st.lists(values_of(item), max_size=2)
        case inspect.DictType(value_type=value):
            return st.dictionaries(st.text(), values_of(value), max_size=2)
    return SCALARS[type(kind)]


@pytest.mark.parametrize("kind", RECORDS)
@settings(max_examples=20)
@given(data=st.data())
def test_round_trip(kind, data):
    record = data.draw(values_of(msgspec.inspect.type_info(kind)))

    assert kind.from_json(record.to_json()) == record
    with pytest.raises(StateCorruptError, match="unknown field"):
        kind.from_json(json.dumps(json.loads(record.to_json()) | {"surprise": 1}))


def test_every_error_code_has_a_remedy():
    assert set(REMEDIES) == set(ErrorCode)
