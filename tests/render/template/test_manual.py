"""The examples of docs/templates.md and docs/pdf-options.md, run as they are written."""

import html
import json
import re
import time
from decimal import Decimal
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from airflow_provider_nextstream.starters.samples import sample_data
from tests.support.templates import expand

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "templates.md").read_text(encoding="utf-8")


def table(heading):
    rows = MANUAL.split(f"| {heading} |")[1].split("\n\n")[0].splitlines()[2:]
    return [[cell.replace("\\|", "|") for cell in re.findall("`(.*?)`", row)[:3]] for row in rows]


@pytest.mark.parametrize(("source", "data", "expected"), table("Template"))
def test_data_examples(source, data, expected):
    assert html.unescape(expand(source, json.loads(data, parse_float=Decimal))) == expected


@pytest.mark.parametrize(("expression", "locale", "expected"), table("Expression"))
def test_filter_examples(expression, locale, expected):
    assert expand("{{ " + expression + " }}", locale=locale).replace("\u00a0", " ") == expected


def test_code_examples():
    source = MANUAL.split("```jinja")[1].split("```")[0]
    data = {**sample_data("invoice"), "url": "https://example.com", "article": "2001234567893", "total": 5}
    assert expand(source, data).count("<svg") == source.count("{{")


def test_licence_example():
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    names = {"private_key": key, "public_key_pem": public, "expiry": int(time.time()) + 60}
    exec((DOCS / "pdf-options.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0], names)
    assert names["branding"].license_status == "paid"
