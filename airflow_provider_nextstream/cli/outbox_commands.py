"""nextstream relay and reconcile."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_provider_nextstream.cli.arguments import (
    Commands,
    add_command,
    add_json_argument,
    add_state_arguments,
    at_least,
)
from airflow_provider_nextstream.cli.keys import add_signing_argument, signing_key
from airflow_provider_nextstream.cli.output import Exit, print_json, print_lines, print_table, say
from airflow_provider_nextstream.cli.signals import stopping_on_signals
from airflow_provider_nextstream.model.errors import SetupError

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.records import JobTerminalEvent
    from airflow_provider_nextstream.outbox.report import Report
    from airflow_provider_nextstream.outbox.sinks.protocol import Refusals, Sink
    from airflow_provider_nextstream.stores.opener import StoreOpener

# Not an argument, which other users of the machine could read.
_WEBHOOK_SECRET = "NEXTSTREAM_WEBHOOK_SECRET"
_SINKS = (
    "a folder/ or s3:// prefix, sqs:QUEUE, events:BUS, the ARN of a queue, topic or bus, or a webhook's URL, "
    f"whose secret is read from {_WEBHOOK_SECRET} (default: JSON lines on standard output)"
)
_FINDINGS_SHOWN = 20


def register(commands: Commands) -> None:
    example = "--state state/ --consumer mailer --status committed --sink sqs:invoices.fifo"
    parser = add_command(commands, "relay", _relay, "deliver the events that a consumer has not yet had", example)
    add_state_arguments(parser, run_required=False)
    parser.add_argument("--consumer", required=True, metavar="NAME", help="each name has a cursor of its own")
    parser.add_argument("--sink", metavar="ADDRESS", help=_SINKS)
    statuses = ("committed", "skipped", "dead_lettered")
    parser.add_argument("--status", action="append", choices=statuses, help="only these events; may be repeated")
    parser.add_argument("--batch-size", type=at_least(1), default=1000, metavar="N", help="the most a crash repeats")
    parser.add_argument("--park", action="store_true", help="set aside events that are refused for good, and go on")
    parser.add_argument("--no-error-text", action="store_true", help="leave out error messages, for third parties")
    parser.add_argument("--kms-key-id", metavar="KEY", help="encrypt cursors and parked events with this KMS key")
    instead = parser.add_argument_group("instead of relaying new events").add_mutually_exclusive_group()
    instead.add_argument("--parked", action="store_true", help="offer the parked events again")
    instead.add_argument("--lag", action="store_true", help="print how many events are undelivered, as JSON")
    rewind = "move the cursor back to the start, or to this offset of the run"
    instead.add_argument("--rewind", nargs="?", const=0, type=at_least(0), metavar="OFFSET", help=rewind)
    instead.add_argument("--forget", action="store_true", help="remove a retired consumer and its cursors")

    example = "--state state/ --run-id 2026-07 --consumer mailer"
    parser = add_command(commands, "reconcile", _reconcile, "hold a run's ledger against its objects", example)
    add_state_arguments(parser, run_required=True)
    add_json_argument(parser)
    parser.add_argument("--deep", action="store_true", help="download every object and hash it")
    up_to_date = "fail if this consumer lacks events; may be repeated"
    parser.add_argument("--consumer", action="append", default=[], metavar="NAME", help=up_to_date)
    parser.add_argument("--max-dead-letters", type=at_least(0), default=0, metavar="N", help="how many may be open")
    parser.add_argument("--no-store", action="store_true", help="do not store the report; needs no right to write")
    parser.add_argument("--repair", action="store_true", help="restore what is missing, and record what is unrecorded")
    parser.add_argument("--templates", metavar="URI", help="repair from this copy of the run's templates")
    parser.add_argument("--take-over", action="store_true", help="repair a run that died less than a minute ago")
    add_signing_argument(parser)


class _StandardOutput:
    max_events = 1000

    def send(self, events: "Sequence[JobTerminalEvent]") -> "Refusals":
        print_json(*events)
        sys.stdout.flush()
        return {}


def _relay(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.model.settings import UploadOptions
    from airflow_provider_nextstream.outbox.consumers import Consumer
    from airflow_provider_nextstream.outbox.relay import Relay
    from airflow_provider_nextstream.state.checkpoints import Checkpoints

    state = opener.open(args.state, UploadOptions(kms_key_id=args.kms_key_id))
    consumer = Consumer(state, args.consumer)
    if args.lag:
        print_json(consumer.lag(args.run_id, args.status))
        return Exit.OK
    if args.rewind is not None:
        consumer.rewind(args.run_id, args.rewind)
        say(f"Rewound {args.consumer!r}. Its next relay delivers those events again, unless they were pruned.")
        return Exit.OK
    if args.forget:
        if args.run_id is not None or args.status:
            raise SetupError("--forget removes the whole consumer, so it takes neither --run-id nor --status.")
        consumer.forget()
        say(f"Forgot {args.consumer!r}.")
        return Exit.OK
    with stopping_on_signals() as stop:
        relay = Relay(
            state,
            args.consumer,
            _StandardOutput() if args.sink is None else _open_sink(args.sink, opener),
            statuses=args.status,
            batch_size=args.batch_size,
            park=args.park,
            include_error_text=not args.no_error_text,
            stop=stop,
        )
        result = relay.deliver_parked(args.run_id) if args.parked else relay.deliver(args.run_id)
    say(f"Events for {args.consumer!r}: {result.delivered:,} delivered, {result.parked:,} parked.")
    if not result.runs and not Checkpoints(state).versions():
        say(f"There are no runs in {state.location}.")
    for fault in result.faults:
        say(fault)
    return Exit.FAULTS if result.faults or result.parked else Exit.OK


def _open_sink(address: str, opener: "StoreOpener") -> "Sink":
    from airflow_provider_nextstream.outbox.sinks.opening import open_sink

    return open_sink(address, opener, aws_client=_aws_client, webhook=_webhook)


def _aws_client(service: str, region: str | None) -> Any:
    import botocore.session
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    try:
        return botocore.session.get_session().create_client(
            service, region, config=Config(retries={"mode": "standard"})
        )
    except (BotoCoreError, ValueError) as error:
        raise SetupError(f"The AWS settings cannot be used: {error}") from error


def _webhook(url: str) -> "Sink":
    import requests

    from airflow_provider_nextstream.outbox.sinks.webhook import WebhookSink

    if not os.environ.get(_WEBHOOK_SECRET):
        raise SetupError(f"A webhook is signed. Put its secret in {_WEBHOOK_SECRET}.")
    return WebhookSink(requests.Session(), url, os.environ[_WEBHOOK_SECRET])


def _reconcile(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.outbox.reconcile import reconcile

    report = reconcile(
        opener.open(args.state),
        args.run_id,
        opener,
        deep=args.deep,
        repair=args.repair,
        consumers=args.consumer,
        max_dead_letters=args.max_dead_letters,
        take_over=args.take_over,
        signing_key=signing_key(args),
        template_uri=args.templates,
        store_report=not args.no_store,
    )
    if args.json:
        print_json(report)
    else:
        _print_report(report)
    for remark in (*report.notes, *report.faults):
        say(remark)
    return Exit.OK if report.ok else Exit.FAULTS


def _print_report(report: "Report") -> None:
    from msgspec.structs import asdict

    totals = [(name.replace("_", " "), count) for name, count in asdict(report.totals).items() if count]
    totals += [(f"undelivered to {name}", count) for name, count in report.undelivered.items() if count]
    print_table(("Control total", "Count"), totals)
    print()
    for finding in report.findings[:_FINDINGS_SHOWN]:
        obstacle = f" Not repaired: {finding.not_repaired}" if finding.not_repaired else ""
        print_lines(
            [f"{finding.kind} {finding.target or finding.job_id or finding.run_id}", f"  {finding.detail}{obstacle}"]
        )
    if len(report.findings) > _FINDINGS_SHOWN:
        print("... and more, which the report lists.")
    print_lines(f"Stored {uri}" for uri in report.files)
    print_lines([f"Run {report.run_id!r} {'reconciles' if report.ok else 'does not reconcile'}."])
