"""The command line's grammar, gathered from the command modules."""

import argparse

from airflow_provider_nextstream import __version__
from airflow_provider_nextstream.cli import authoring, inspecting, outbox_commands, running, tidying

COMMAND_MODULES = (running, inspecting, outbox_commands, tidying, authoring)

_EPILOG = """\
example:
  nextstream init templates
  nextstream run --source s3://acme/manifests/ --templates templates \\
      --target s3://acme/invoices/ --state s3://acme/nextstream/ --run-id 2026-07

Locations are s3://bucket/prefix/ or local paths. S3 is reached through the standard AWS_* settings.

exit status:
  0  all is well
  1  finished, with open dead letters or discrepancies
  2  wrong usage or set-up
  3  interrupted; run it again
"""


def make_parser(prog: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=prog,
        description="Render PDFs from manifests or rows, and publish each exactly once.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"nextstream {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMAND_MODULES:
        module.register(commands)
    return parser
