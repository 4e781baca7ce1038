import io
import sys
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_provider_nextstream.model.errors import SetupError, StoreError
from airflow_provider_nextstream.stores import reading
from tests.support.sources import Files


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


@pytest.mark.parametrize("name", ["part-0.snappy.parquet", "20260701_0001_abcde_1f", "A.PARQUET.GZIP"])
def test_values_arrive_exact(name):
    line = pa.struct([("Price", pa.float32()), ("at", pa.timestamp("ns"))])
    columns = {
        "INVOICE NO": ["007"],
        "id": [2**63 - 1],
        "total": pa.array([Decimal("12345678901234567890.10")], pa.decimal128(38, 2)),
        "rate": pa.array([19.99], pa.float32()),
        "absent": [float("nan")],
        "day": [date(2026, 7, 1)],
        "at": pa.array([1_000_000_001], pa.timestamp("ns", "UTC")),
        "lines": pa.array([[{"Price": 0.1, "at": 1}]], pa.list_(line)),
        "tags": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
        "kind": pa.array(["x"]).dictionary_encode(),
        "hive_text": ["Zoë".encode()],
        "blob": [b"\xff\x00"],
    }
    assert Files({name: parquet(columns)}, output_key="{invoice_no}").data() == [
        {
            "invoice_no": "007",
            "id": 2**63 - 1,
            "total": Decimal("12345678901234567890.10"),
            "rate": Decimal("19.99"),
            "absent": None,
            "day": "2026-07-01",
            "at": "1970-01-01T00:00:01Z",
            "lines": [{"Price": Decimal("0.1"), "at": "1970-01-01T00:00:00"}],
            "tags": {"a": 1},
            "kind": "x",
            "hive_text": "Zoë",
            "blob": "/wA=",
        }
    ]


def test_reading_resumes_inside_any_row_group(monkeypatch):
    monkeypatch.setattr("airflow_provider_nextstream.sources.formats.parquet_rows._BATCH_ROWS", 2)
    files = Files({"a.parquet": parquet({"no": range(12)}, row_group_size=5)}, output_key="{no}")
    assert [row["no"] for row in files.data()] == list(range(12))
    files.assert_resumes_anywhere()


def test_damage_is_a_dead_letter():
    content = parquet({"no": ["total 100"]}, compression="none", write_page_checksum=True)
    for damaged in (content[:-5], content.replace(b"total 100", b"total 900")):
        [error] = Files({"a.parquet": damaged}, output_key="{no}").outcomes()
        assert error.code == "SPEC-SOURCE-UNREADABLE"


@pytest.mark.parametrize("answer", [StoreError("busy"), None])
def test_a_fault_of_the_store_is_not_taken_for_damage(monkeypatch, answer):
    monkeypatch.setattr(reading, "_SMALL_FILE_BYTES", 0)
    monkeypatch.setattr("airflow_provider_nextstream.stores.reading._RANGE_BYTES", 1024)
    files = Files({"a.parquet": parquet({"no": range(50_000)})}, output_key="{no}")
    read_range = files.store.read_range

    def failing_in_the_footer(key, version, start, length):
        if start < 100_000:
            return read_range(key, version, start, length)
        if answer:
            raise answer
        return None

    monkeypatch.setattr(files.store, "read_range", failing_in_the_footer)
    if answer:
        with pytest.raises(StoreError, match="busy"):
            files.entries()
    else:
        assert [it.code for it in files.outcomes()] == ["SPEC-SOURCE-MISSING"]


def test_without_pyarrow_the_extra_is_named(monkeypatch):
    files = Files({"a.parquet": parquet({"no": [1]})}, output_key="{no}")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "airflow_provider_nextstream.sources.formats.parquet_rows", raising=False)
    with pytest.raises(SetupError, match=r"\[parquet\]"):
        files.entries()
