"""nextstream dead-letters, dismiss and prune."""

import argparse
import re
import sys
from datetime import timedelta
from typing import TYPE_CHECKING

from airflow_provider_nextstream.cli.arguments import (
    Commands,
    add_command,
    add_json_argument,
    add_state_arguments,
    at_least,
)
from airflow_provider_nextstream.cli.chosen_runs import chosen_runs
from airflow_provider_nextstream.cli.output import Exit, print_json, print_lines, print_table, say

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.records import DeadLetterRecord
    from airflow_provider_nextstream.stores.opener import StoreOpener

_AGE = re.compile(r"(\d{1,5})([dh]?)")


def register(commands: Commands) -> None:
    summary = "show a run's open dead letters, grouped by cause"
    parser = add_command(commands, "dead-letters", _dead_letters, summary, "--state state/ --run-id 2026-07")
    add_state_arguments(parser, run_required=False)
    parser.add_argument("--all", action="store_true", help="with those that were redriven, superseded or dismissed")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print one JSON line for each cause, with its records")
    formats.add_argument("--csv", action="store_true", help="print one row for each dead letter")

    example = '--state state/ --run-id 2026-07 --job-id inv-1001 --reason "Order cancelled"'
    parser = add_command(commands, "dismiss", _dismiss, "close dead letters without publishing them", example)
    add_state_arguments(parser, run_required=True)
    add_json_argument(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="kept with each dead letter")
    which = parser.add_argument_group("which dead letters (all conditions must hold)")
    which.add_argument("--job-id", action="append", default=[], metavar="ID", help="may be repeated")
    which.add_argument("--offset", action="append", default=[], type=at_least(1), metavar="N", help="may be repeated")
    which.add_argument("--code", help="an error code, such as SPEC-SOURCE-MISSING")
    which.add_argument("--shard", type=at_least(0), metavar="I", help="each shard counts its own offsets")
    which.add_argument("--all", action="store_true", help="every open one")
    parser.add_argument("--take-over", action="store_true", help="even if the run died less than a minute ago")

    summary = "delete the ledgers and dead letters of old finished runs"
    parser = add_command(commands, "prune", _prune, summary, "--state state/ --older-than 400d --delete")
    add_state_arguments(parser, run_required=False)
    add_json_argument(parser)
    parser.add_argument("--older-than", required=True, type=_age, metavar="AGE", help="days or hours: 400d, 12h")
    parser.add_argument("--delete", action="store_true", help="without this, it only shows what would go")


def _age(text: str) -> timedelta:
    match = _AGE.fullmatch(text)
    if match is None:
        raise argparse.ArgumentTypeError("give days or hours, such as 400d or 12h")
    return int(match[1]) * (timedelta(hours=1) if match[2] == "h" else timedelta(days=1))


def _dead_letters(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.outbox.dead_letters import dead_letters_csv, dead_letters_of, group_by_cause

    state = opener.open(args.state)
    statuses, outcome = chosen_runs(state, args.run_id)
    records = [record for it in statuses for record in dead_letters_of(state, it, include_resolved=args.all)]
    if args.csv:
        sys.stdout.buffer.write(dead_letters_csv(records))
    elif args.json:
        print_json(*group_by_cause(records))
    elif statuses and not records:
        say(f"There are no {'' if args.all else 'open '}dead letters.")
    else:
        for cause in group_by_cause(records):
            print_lines([f"{cause.count:,} x {cause.code}: {cause.message}", f"  {cause.remedy}"])
            print_lines(f"    {_describe(record)}" for record in cause.examples)
            if others := cause.count - len(cause.examples):
                print(f"    ... and {others:,} more; --csv lists them all")
            print()
    return max(outcome, Exit.FAULTS if any(record.resolution is None for record in records) else Exit.OK)


def _describe(record: "DeadLetterRecord") -> str:
    line = f"{record.source_file or 'item'}:{record.source_line}"
    closed = f", {record.resolution.kind}: {record.resolution.reason}" if record.resolution else ""
    return f"{record.job_id or '(no job id)'} at {line} (offset {record.source_offset} of {record.run_id}){closed}"


def _dismiss(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.outbox.dismissal import dismiss

    dismissed = dismiss(
        opener.open(args.state),
        args.run_id,
        args.reason,
        offsets=args.offset,
        job_ids=args.job_id,
        code=args.code,
        shard=args.shard,
        everything=args.all,
        take_over=args.take_over,
        opener=opener,
    )
    if args.json:
        print_json(*dismissed)
    else:
        print_lines(map(_describe, dismissed))
    return Exit.OK


def _prune(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.outbox.pruning import prune

    outcomes = prune(opener.open(args.state), args.older_than, run_id=args.run_id, delete=args.delete, opener=opener)
    done = "pruned" if args.delete else "would be pruned"
    if args.json:
        print_json(*outcomes)
    elif outcomes:
        rows = [
            (it.run_id, it.objects, it.bytes, f"kept: {it.kept_because}" if it.kept_because else done)
            for it in outcomes
        ]
        print_table(("Run", "Objects", "Bytes", "Outcome"), rows)
    if not outcomes:
        say("No run of that age has a ledger left.")
    elif not args.delete:
        say("Nothing was deleted. Add --delete for that.")
    return Exit.OK
