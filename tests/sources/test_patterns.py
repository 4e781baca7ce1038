import argparse
import json
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.cli.row_options import add_row_arguments, row_settings
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.patterns import Pattern, column_name
from airflow_provider_nextstream.model.rows import RowSettings, rows_from
from tests.support.runs import Site
from tests.support.sources import Files


def mapped(row, **options):
    return Files({"a.jsonl": json.dumps(row)}, **options).outcomes()[0]


def test_patterns_give_every_field():
    row = {"no": 7, "customer": {"id": "007", "zip": "A/1 "}, "lang": "de", "po": None}
    patterns = {"template": "invoice-{lang}.html", "output_key": "{customer.id}/{ No }.pdf", "job_id": "{{{no}}}"}
    patterns |= {"locale": "{lang}-DE", "idempotency_key": "inv/{no}", "password": "{customer.zip}"}
    assert mapped(row, **patterns, metadata={"po": "{po}", "year": 2026}, linearize=True) == Manifest(
        job_id="{7}",
        output="007/7.pdf",
        template="invoice-de.html",
        data=row,
        locale="de-DE",
        idempotency_key="inv/7",
        password="A/1 ",
        metadata={"po": "", "year": "2026"},
        linearize=True,
    )


@given(st.text("a/\\%2F:.", min_size=1))
def test_a_value_adds_no_segment_and_no_two_share_a_key(value):
    folder, name = Pattern("output_key", "{a}/x.pdf", is_path=True).fill({"a": value}).split("/")
    assert (unquote(folder), name) == (value, "x.pdf") and "\\" not in folder


@pytest.mark.parametrize(
    ("value", "cause"),
    [(None, "is empty"), (" ", "is empty"), (["secret"], "is not text"), ("1.23457E+11", "drops digits")],
)
def test_a_value_that_cannot_fill_a_pattern_is_a_dead_letter(value, cause):
    error = mapped({"no": 1, "pin": value}, output_key="{no}.pdf", password="{pin}")
    assert error.message.startswith("Cannot fill password. The column 'pin'") and cause in error.message
    assert "secret" not in error.message


@pytest.mark.parametrize(
    ("heading", "name"), [("Invoice-No. ", "invoice_no"), ("Gro\u0308ße (cm)", "größe_cm"), ("राशि", "राशि")]
)
def test_headings_become_variables(heading, name):
    assert column_name(heading) == name


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"output_key": None, "group_by": "no"}, "Give output_key too"),
        ({"output_key": "invoice.pdf"}, "names no column"),
        ({"idempotency_key": "fixed"}, "names no column"),
        ({"output_key": "{no.pdf"}, "not a pattern"),
        ({"output_key": "{no:06}.pdf"}, "not a pattern"),
        ({"metadata": {"a": "{}"}}, "not a pattern"),
        ({"group_by": "no,"}, "must name a column"),
        ({"delimiter": ";;"}, "one character"),
        ({"encoding": "ansi-ish"}, "not an encoding"),
        ({"conformance": "PDF/X"}, "PDF/A-2b or PDF/A-3b"),
    ],
)
def test_wrong_settings_are_refused_at_once(options, cause):
    with pytest.raises(SetupError, match=cause):
        rows_from({"output_key": "{no}.pdf"} | options)


def test_the_command_line_gives_the_settings():
    parser = argparse.ArgumentParser()
    add_row_arguments(parser)
    assert row_settings(parser.parse_args([])) is None
    assert vars(parser.parse_args([])).keys() == set(RowSettings.__struct_fields__)
    args = parser.parse_args(["--output-key={no}.pdf", "--delimiter=tab", "--metadata=a={b}", "--password=secret"])
    settings = row_settings(args)
    assert settings == RowSettings(output_key="{no}.pdf", delimiter="\t", metadata={"a": "{b}"}, password="secret")
    assert RowSettings.from_json(settings.to_json()) == settings and "secret" not in repr(settings)


def test_keys_reach_s3_as_written_and_stay_inside_the_target(s3):
    site = Site(s3.uri())
    site.write("a.csv", b"customer,no\nacme,INV/26/1\n..,2\n")
    site.run(rows=RowSettings(output_key="{customer}/{no}.pdf"))
    assert list(site.published()) == ["acme/INV%2F26%2F1.pdf"]
    assert [it.last_error_code for it in site.dead_letters()] == ["SPEC-OUTPUT-KEY-UNSAFE"]


def test_a_corrected_pattern_mends_dead_letters_and_repeats_nothing(tmp_path):
    site = Site(tmp_path)
    site.write("a.csv", b"customer,no\nacme,1\nacme,2\n")
    assert site.run(rows=RowSettings(output_key="{customer}.pdf")).faults
    assert not site.run(rows=RowSettings(output_key="{customer}-{no}.pdf")).faults
    assert sorted(site.published()) == ["acme-2.pdf", "acme.pdf"]


def test_a_corrected_encoding_reads_the_files_again_and_repeats_nothing(tmp_path):
    site = Site(tmp_path)
    site.write("a.csv", "no,name\n1,Ada\n2,Zoë\n".encode("cp1252"))
    assert site.run(rows=RowSettings(output_key="{no}.pdf")).faults
    assert not site.run(rows=RowSettings(output_key="{no}.pdf", encoding="cp1252")).faults
    assert [row.job_id for row in site.rows() if row.status == "committed"] == ["1.pdf", "2.pdf"]
