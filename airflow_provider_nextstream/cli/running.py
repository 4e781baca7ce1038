"""nextstream run and redrive."""

import argparse
import shlex
from typing import TYPE_CHECKING

from airflow_provider_nextstream.cli.arguments import Commands, add_command, add_json_argument, add_state_arguments
from airflow_provider_nextstream.cli.keys import add_signing_argument, signing_key
from airflow_provider_nextstream.cli.output import Exit, print_json, print_lines, say
from airflow_provider_nextstream.cli.run_options import add_publishing_arguments, add_reading_arguments, run_settings
from airflow_provider_nextstream.cli.signals import stopping_on_signals

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.settings import RunSettings
    from airflow_provider_nextstream.stores.opener import StoreOpener


def register(commands: Commands) -> None:
    example = "--source manifests/ --templates templates/ --target out/ --state state/ --run-id 2026-07"
    parser = add_command(commands, "run", _run, "render and publish a source; the same run id resumes", example)
    parser.add_argument("--source", required=True, metavar="URI", help="a folder or prefix, or one file")
    parser.add_argument("--target", required=True, metavar="URI", help="nothing is published outside it")
    add_state_arguments(parser, run_required=True)
    add_json_argument(parser)
    add_reading_arguments(parser)
    add_publishing_arguments(parser)

    example = "--state state/ --run-id 2026-07"
    parser = add_command(commands, "redrive", _redrive, "try a run's open dead letters again", example)
    add_state_arguments(parser, run_required=True)
    add_json_argument(parser)
    add_signing_argument(parser)


def _run(args: argparse.Namespace, opener: "StoreOpener") -> int:
    return _attempt(run_settings(args, target_uri=args.target, state_uri=args.state), args, opener, redrive=False)


def _redrive(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.run.execution import stored_settings

    each_shard = stored_settings(opener.open(args.state), args.run_id)
    return max(_attempt(settings, args, opener, redrive=True) for settings in each_shard)


def _attempt(settings: "RunSettings", args: argparse.Namespace, opener: "StoreOpener", *, redrive: bool) -> int:
    from airflow_provider_nextstream.cli.progress import showing_progress
    from airflow_provider_nextstream.run.execution import Run
    from airflow_provider_nextstream.run.reporting import summary_lines

    with stopping_on_signals() as stop, showing_progress() as probe:
        run = Run(settings, opener, signing_key=signing_key(args), probe=probe, stop=stop)
        summary, faults = run.redrive() if redrive else run.execute()
    if args.json:
        print_json(summary)
    else:
        print_lines(summary_lines(summary))
    for fault in faults:
        say(fault)
    if summary.totals.open_dead_letters:
        say(f"See why: {shlex.join(['nextstream', 'dead-letters', '--state', args.state, '--run-id', args.run_id])}")
    return Exit.FAULTS if faults else Exit.OK
