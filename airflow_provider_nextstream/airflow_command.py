"""`airflow nextstream ...`: the nextstream command, reaching AWS through an Airflow connection."""

import argparse
import os
import sys

from airflow.cli.cli_config import ActionCommand, Arg, CLICommand

_CONN_ID_HELP = "the AWS connection (default: aws_conn_id in the [nextstream] section)"


def get_cli_commands() -> list[CLICommand]:
    return [
        ActionCommand(
            name="nextstream",
            help="Run, inspect and mend NextStream runs",
            description="The nextstream command, with an Airflow connection. With no command, it lists them.",
            func=run_command,
            args=(
                Arg(("--conn-id",), help=_CONN_ID_HELP, default=""),
                Arg(("words",), metavar="COMMAND ...", nargs=argparse.REMAINDER, help="as for nextstream"),
            ),
        )
    ]


def run_command(args: argparse.Namespace) -> None:
    from airflow.sdk.log import configure_logging

    from airflow_provider_nextstream.cli import main
    from airflow_provider_nextstream.cli.arguments import STATE_VARIABLE
    from airflow_provider_nextstream.hooks import NextStreamHook
    from airflow_provider_nextstream.hooks.defaults import configured_state_uri

    # --conn-id may also stand among the command's own options.
    parser = argparse.ArgumentParser(prog="airflow nextstream", add_help=False, allow_abbrev=False)
    parser.add_argument("--conn-id", default=args.conn_id)
    own, words = parser.parse_known_args(args.words)
    os.environ.setdefault(STATE_VARIABLE, configured_state_uri() or "")
    # Outside a task, hooks look in Airflow's database only when this is set, as `airflow connections test` does.
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    # Airflow logs to standard output, which would break the JSON that scripts read there.
    configure_logging(log_level="WARNING", output=sys.stderr)
    raise SystemExit(main(words or ["--help"], NextStreamHook(own.conn_id).opener, parser.prog))
