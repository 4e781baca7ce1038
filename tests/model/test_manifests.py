import json
from decimal import Decimal

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.identity import request_digest
from airflow_provider_nextstream.model.manifest import Manifest, manifest_schema
from airflow_provider_nextstream.model.parsing import parse_manifest
from tests.support.strategies import json_values

PLAIN = {"job_id": "a", "template": "t.html", "output": "a.pdf"}


def parse(**fields):
    return parse_manifest(json.dumps(PLAIN | fields).encode())


def refusal(line):
    with pytest.raises(DocumentError) as raised:
        parse_manifest(line)
    return raised.value


def test_numbers_keep_their_exact_value():
    line = b'{"job_id":"a","output":"a","data":[0.10,12345678901234567890.12,123456789012345678901234567890]}'

    assert list(map(str, parse_manifest(line).data)) == [
        "0.10",
        "12345678901234567890.12",
        "123456789012345678901234567890",
    ]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tempalte": "x"}, "Did you mean 'template'?"),
        ({"Locale": "de"}, "Did you mean 'locale'?"),
        ({"signature": {"reasn": "x"}}, "Did you mean 'reason'?"),
        ({"zzz": 1}, "go under 'data'"),
        ({"html": "<p>"}, "template or html"),
        ({"data": {}, "data_uri": "x"}, "data or data_uri"),
        ({"content_sha256": "0" * 64}, "goes with data_uri"),
        ({"overwrite": "yes"}, "$.overwrite"),
        ({"job_id": ""}, "job_id must have"),
        ({"password": ""}, "protect nothing"),
        ({"attachments": [{"name": "a"}]}, "exactly one of"),
    ],
)
def test_a_refusal_names_its_cause(fields, words):
    assert words in refusal(json.dumps(PLAIN | fields).encode()).message


@pytest.mark.parametrize("fields", [{"conformance": "jane@example.com"}, {"jane@example.com": 1}])
def test_a_refusal_repeats_no_content(fields):
    assert "jane" not in refusal(json.dumps(PLAIN | fields).encode()).message


@pytest.mark.parametrize("depth", [limits.MAX_JSON_DEPTH + 1, 1_000_000])
def test_deep_nesting_is_past_a_limit(depth):
    line = b'{"job_id":"a","output":"a","data":%s%s}' % (b"[" * depth, b"]" * depth)

    assert refusal(line).code == "SPEC-LIMIT-EXCEEDED"


def test_nesting_up_to_the_limit_and_brackets_in_text_are_fine():
    data = "[" * 500
    for _ in range(limits.MAX_JSON_DEPTH):
        data = [data]

    assert parse(data=data).data == data


@pytest.mark.parametrize("value", [b"NaN", b'"\\ud800"', b'"\xff"', b"1e99999999999999999999", b"9" * 5000])
def test_values_that_are_not_data_are_refused(value):
    assert refusal(b'{"job_id":"a","output":"a","data":%s}' % value).code == "SPEC-MANIFEST-INVALID"


@given(st.binary() | json_values.map(to_json))
def test_any_other_line_is_a_document_error(line):
    assert refusal(line).message


@given(json_values, st.text(min_size=1))
def test_a_manifest_round_trips(data, job_id):
    manifest = Manifest(job_id=job_id, output="a.pdf", template="t.html", data=data)

    assert parse_manifest(to_json(manifest)) == manifest


def test_the_digest_ignores_labels_and_key_order_alone():
    digest = request_digest(parse(data={"a": 1, "b": 2}), "s3://b/a.pdf")

    assert digest == request_digest(parse(data={"b": 2, "a": 1}, job_id="z", metadata={"t": 1}), "s3://b/a.pdf")
    assert digest != request_digest(parse(data={"a": 1, "b": 2}), "s3://other/a.pdf")
    assert digest != request_digest(parse(data={"a": 1, "b": 2}, locale="de"), "s3://b/a.pdf")
    one, other = (Manifest(job_id="a", output="a", data=it) for it in (Decimal("1.5"), "1.5"))
    assert request_digest(one, "t") != request_digest(other, "t")


def test_the_schema_agrees_with_the_parser():
    validator = jsonschema.Draft202012Validator(manifest_schema())

    assert validator.is_valid(PLAIN | {"data": [1], "signature": {"reason": "x"}, "conformance": "PDF/A-3b"})
    assert not validator.is_valid(PLAIN | {"tempalte": "x"})
    assert not validator.is_valid({"job_id": "a"})
