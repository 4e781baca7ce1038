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
    from airflow_provider_nextstream.cli import main
    from airflow_provider_nextstream.hooks import NextStreamHook

    # --conn-id may also stand among the command's own options.
    parser = argparse.ArgumentParser(prog="airflow nextstream", add_help=False, allow_abbrev=False)
    parser.add_argument("--conn-id", default=args.conn_id)
    own, words = parser.parse_known_args(args.words)
    # Outside a task, hooks look in Airflow's database only when this is set, as `airflow connections test` does.
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    _keep_logs_off_standard_output()
    raise SystemExit(main(words or ["--help"], NextStreamHook(own.conn_id).opener, parser.prog))


def _keep_logs_off_standard_output() -> None:
    """Airflow's loggers hold standard output, and would break the JSON that scripts read. Theirs becomes stderr."""
    logged_to = sys.stdout
    logged_to.flush()
    sys.stdout = os.fdopen(os.dup(logged_to.fileno()), "w", encoding=logged_to.encoding, errors=logged_to.errors)
    os.dup2(sys.stderr.fileno(), logged_to.fileno())
