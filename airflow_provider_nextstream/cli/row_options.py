"""The arguments that turn rows of an export into documents."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.rows import RowSettings


def add_row_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rows in place of manifests")
    group.add_argument("--template", metavar="NAME", help="the template for every document")
    group.add_argument("--output-key", metavar="PATTERN", help="such as '{customer_id}/{invoice_no}.pdf'")
    group.add_argument("--group-by", metavar="COLUMN", help="make one document of the rows that agree in this column")


def row_settings(args: argparse.Namespace) -> "RowSettings | None":
    from airflow_provider_nextstream.model.rows import RowSettings

    if not args.output_key:
        return None
    return RowSettings(output_key=args.output_key, template=args.template, group_by=args.group_by)
