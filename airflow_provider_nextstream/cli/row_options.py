"""The arguments that turn rows of an export into documents."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.rows import RowSettings


def add_row_arguments(parser: argparse.ArgumentParser) -> None:
    rows = parser.add_argument_group("rows in place of manifests", "A PATTERN names columns in braces.")
    rows.add_argument("--template", metavar="PATTERN", help="such as invoice.html")
    rows.add_argument("--output-key", metavar="PATTERN", help="such as '{customer_id}/{invoice_no}.pdf'")
    rows.add_argument("--group-by", metavar="COLUMNS", help="make one document of the rows that agree in these")
    rows.add_argument("--job-id", metavar="PATTERN", help="the label in events (default: the output key)")
    rows.add_argument("--locale", metavar="PATTERN", help="such as de-DE or '{language}'")
    rows.add_argument("--idempotency-key", metavar="PATTERN", help="publish one document for each value")
    rows.add_argument("--password", metavar="PATTERN", help="encrypt each document, such as with '{postcode}'")
    rows.add_argument(
        "--metadata", metavar="NAME=PATTERN", type=_label, action="append", help="a label for events; may be repeated"
    )
    rows.add_argument("--conformance", metavar="LEVEL", help="PDF/A-2b or PDF/A-3b")
    rows.add_argument("--signature", action="store_true", help="sign each document with the run's key")
    rows.add_argument("--linearize", action="store_true", help="lay each file out for fast web view")

    csv = parser.add_argument_group("CSV files")
    csv.add_argument("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: UTF-8)")
    csv.add_argument("--delimiter", metavar="MARK", help="one character, or 'tab' (default: as in the header)")
    csv.add_argument("--escape", metavar="MARK", help="what precedes a quote inside a value, if it is not doubled")
    csv.add_argument("--columns", metavar="NAMES", help="with commas between, for files that have no header")


def row_settings(args: argparse.Namespace) -> "RowSettings | None":
    from airflow_provider_nextstream.model.rows import rows_from

    return rows_from(vars(args) | {"metadata": dict(args.metadata or ())})


def _label(text: str) -> tuple[str, str]:
    name, equals, pattern = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("write it like tenant_id={tenant}")
    return name, pattern
