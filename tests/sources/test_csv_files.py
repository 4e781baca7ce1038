import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import SetupError
from tests.support.sources import Files

HEADER = "invoice_no,name,amount\n"
BODY = '007,"Müller; ""M""",10.50\n12345678901234567890,Ada,1.234\n'
CLEAN = HEADER + BODY
ROWS = [
    {"invoice_no": "007", "name": 'Müller; "M"', "amount": "10.50"},
    {"invoice_no": "12345678901234567890", "name": "Ada", "amount": "1.234"},
]
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank lines and empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Invoices, July; final\nInvoice No:,all,\n\n" + CLEAN,
    "header case and spaces": " Invoice No. ,NAME,Amount \n" + BODY,
    "padded cells": CLEAN.replace(",", ", ").replace("\n", " \n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters on rows alone": HEADER + BODY.replace("\n", ",\n"),
    "an index column": "".join(f"{index},{line}" for index, line in zip(["", 0, 1], io.StringIO(CLEAN), strict=True)),
    "files joined": "".join(f"\ufeff{HEADER}{line}" for line in io.StringIO(BODY)),
}


def table(content, name="a.csv", **options):
    return Files({name: content}, **{"output_key": "{invoice_no}.pdf"} | options)


@pytest.mark.parametrize("name", ["A.CSV", "000000_0", "a.tsv.gz"])
@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_rows(name, way):
    content = SAVED[way].encode()
    files = table(gzip.compress(content) if name.endswith("gz") else content, name)
    assert files.data() == ROWS
    files.assert_resumes_anywhere()


CELLS = st.text('ab1 ,;\t|"\n\r\\é', max_size=6).map(lambda text: f"<{text}>")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_comes_back(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("Invoice No", "Note"), *rows])
    files = table(text.getvalue())
    assert [(row["invoice_no"], row["note"]) for row in files.data()] == rows
    files.assert_resumes_anywhere()


@pytest.mark.parametrize(("encoding", "read"), [("cp1252", ROWS[1:]), ("utf-16", []), ("utf-16-be", [])])
def test_another_encoding_is_named_and_never_guessed(encoding, read):
    content = CLEAN.encode(encoding)
    error, *others = table(content).outcomes()
    assert "set encoding (--encoding)" in error.message
    assert [it.data for it in others] == read
    assert table(content, encoding=encoding).data() == ROWS


def test_spark_writes_no_header_and_escapes_with_a_backslash():
    content = BODY.replace('""M""', '\\"M\\"')
    with pytest.raises(SetupError, match="set columns"):
        table(content).entries()
    assert "set escape" in table(content, columns="Invoice No,name,amount").outcomes()[0].message
    assert table(content, columns=["invoice_no", "name", "amount"], escape="\\").data() == ROWS


def test_a_misspelt_column_stops_the_run_with_a_suggestion():
    with pytest.raises(SetupError, match=r"a\.csv has no header with the column 'amuont'\. Did you mean 'amount'"):
        table(CLEAN, job_id="{amuont}").entries()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,Smith, John,10", "4 cells where the header has 3"),
        ("1,Smith, John,", "4 cells where the header has 3"),
        ("1,Smith", "2 cells where the header has 3"),
        ('1,"Smith" John,10', "quoted value does not end"),
    ],
)
def test_a_row_that_does_not_fit_costs_only_itself(row, cause):
    files = table(f"{HEADER}{row}\n{BODY}")
    error, *others = files.outcomes()
    assert cause in error.message and "Smith" not in error.message
    assert [it.data for it in others] == ROWS
    assert [entry.line for entry in files.entries()] == [2, 3, 4]


def test_an_open_quote_names_the_lines_that_it_swallows():
    [error] = table(f'{HEADER}1,"Smith,10\n2,Ada,20\n3,Bob,30\n').outcomes()
    assert "Lines 2 to 4 are not read" in error.message


def test_rows_above_the_header_are_not_taken_for_a_title():
    files = table(BODY + HEADER + "9,Bob,1\n")
    assert [(entry.line, bool(entry.error)) for entry in files.entries()] == [(1, True), (2, True), (4, False)]
    files.assert_resumes_anywhere()


def test_two_columns_of_one_name_are_refused():
    [error] = table("invoice_no,Amount,amount\n1,2,3\n").outcomes()
    assert "both named 'amount'" in error.message


def test_a_long_cell_is_read_and_an_endless_row_is_not():
    assert len(table(f"{HEADER}1,{'x' * 500_000},2\n").data()[0]["name"]) == 500_000
    outcomes = table(CLEAN + "," * limits.MAX_CSV_ROW_LENGTH + "\n").outcomes()
    assert [it.data for it in outcomes[:2]] == ROWS and outcomes[2].code == "SPEC-LIMIT-EXCEEDED"


@pytest.mark.parametrize("group_by", [None, "invoice_no"])
@pytest.mark.parametrize("totals", ["Total,,11.73", 'Grand total:,,"€1,011.73"', "SUMME,2,"])
def test_a_row_of_totals_is_no_invoice(totals, group_by):
    files = Files({"a.csv": f"{CLEAN}8,Total,\n{totals}"}, output_key="{invoice_no}.pdf", group_by=group_by)

    *invoices, last = files.outcomes()

    assert "row of totals" in last.message
    assert [it.output for it in invoices] == ["007.pdf", "12345678901234567890.pdf", "8.pdf"]
