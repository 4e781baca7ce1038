"""nextstream status and ledger."""

import argparse
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from airflow_provider_nextstream.cli.arguments import Commands, add_command, add_json_argument, add_state_arguments
from airflow_provider_nextstream.cli.chosen_runs import chosen_runs
from airflow_provider_nextstream.cli.output import Exit, print_json, print_lines, print_table, say

if TYPE_CHECKING:
    from airflow_provider_nextstream.state.status import RunStatus
    from airflow_provider_nextstream.stores.opener import StoreOpener

_COLUMNS = ("Run", "State", "Done", "Committed", "Skipped", "Open dead letters", "Updated (UTC)")


def register(commands: Commands) -> None:
    parser = add_command(commands, "status", _status, "show how far runs have come", "--state state/ --run-id 2026-07")
    add_state_arguments(parser, run_required=False)
    add_json_argument(parser)

    example = "--state state/ --run-id 2026-07 | jq .status"
    parser = add_command(commands, "ledger", _ledger, "print one JSON line for each source offset", example)
    add_state_arguments(parser, run_required=False)


def _status(args: argparse.Namespace, opener: "StoreOpener") -> int:
    now = datetime.now(UTC)
    statuses, outcome = chosen_runs(opener.open(args.state), args.run_id)
    if args.json:
        described = [_describe(status, now) for status in statuses]
        print_json(described if args.run_id is None else described[0])
    elif statuses:
        print_table(_COLUMNS, [_row(status, now) for status in statuses])
    if args.run_id is None:
        return outcome
    [status] = statuses
    if not args.json:
        _print_attempts(status)
    if status.state(now) == "unfinished":
        return Exit.INTERRUPTED
    return Exit.FAULTS if status.totals.open_dead_letters else Exit.OK


def _ledger(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.state.ledger import Ledger

    state = opener.open(args.state)
    statuses, outcome = chosen_runs(state, args.run_id)
    for status in statuses:
        for checkpoint in status.checkpoints:
            if checkpoint.pruned_through:
                say(f"The earlier rows of {checkpoint.run.label!r} have been pruned.")
            for segment in Ledger(state, checkpoint).segments():
                print_json(*segment.rows)
    return outcome


def _row(status: "RunStatus", now: datetime) -> tuple[object, ...]:
    totals = status.totals
    counts = (totals.committed, totals.skipped, totals.open_dead_letters)
    return (status.run_id, status.state(now), f"{status.fraction:.0%}", *counts, _moment(status.updated_at))


def _print_attempts(status: "RunStatus") -> None:
    print()
    print_table(
        ("Attempt", "Shard", "Purpose", "Started (UTC)", "From offset", "Last seen"),
        [
            (it.epoch, checkpoint.shard or "-", it.purpose, _moment(it.started_at), it.resumed_from, it.state)
            for checkpoint in status.current
            for it in checkpoint.attempts
        ],
    )
    print_lines(f"Shard {index} has never run." for index in status.missing_shards)
    print_lines(f"Shard {index} has not seen the source as it is now. Run it again." for index in status.stale_shards)


def _describe(status: "RunStatus", now: datetime) -> dict[str, Any]:
    return {
        "run_id": status.run_id,
        "state": status.state(now),
        "fraction": status.fraction,
        "committed_offset": sum(it.committed_offset for it in status.current),
        "totals": status.totals,
        "updated_at": status.updated_at,
        "shards": status.shard_count,
        "missing_shards": status.missing_shards,
        "stale_shards": status.stale_shards,
        "checkpoints": [
            {"shard": it.shard, "state": it.state, "totals": it.totals, "attempts": it.attempts}
            for it in status.current
        ],
    }


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
