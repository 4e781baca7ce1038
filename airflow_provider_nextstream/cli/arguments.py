"""Arguments that several commands share."""

import argparse
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from airflow_provider_nextstream.stores.opener import StoreOpener

STATE_VARIABLE = "NEXTSTREAM_STATE"

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler: TypeAlias = "Callable[[argparse.Namespace, StoreOpener], int]"


def add_command(commands: Commands, name: str, handler: Handler, summary: str, example: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  nextstream {name} {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(handler=handler)
    return parser


def add_state_arguments(parser: argparse.ArgumentParser, *, run_required: bool) -> None:
    state = os.environ.get(STATE_VARIABLE) or None
    where = f"where checkpoints, ledgers and marks are kept (default: ${STATE_VARIABLE})"
    parser.add_argument("--state", required=state is None, default=state, metavar="URI", help=where)
    what = "the run, with all its shards" + ("" if run_required else " (default: every run)")
    parser.add_argument("--run-id", required=run_required, metavar="ID", help=what)


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number
