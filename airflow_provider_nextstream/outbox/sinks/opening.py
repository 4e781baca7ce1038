"""From an address to its sink."""

import re
from collections.abc import Callable
from typing import Any

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.outbox.sinks.aws import EventBridgeSink, SnsSink, SqsSink
from airflow_provider_nextstream.outbox.sinks.folder import FolderSink
from airflow_provider_nextstream.outbox.sinks.protocol import Sink
from airflow_provider_nextstream.stores.opener import StoreOpener

_AWS_SINKS: dict[str, Callable[[Any, str], Sink]] = {"sqs": SqsSink, "sns": SnsSink, "events": EventBridgeSink}
_ARN = re.compile(r"arn:[\w-]+:(?P<service>sqs|sns|events):(?P<region>[\w-]+):\d+:.+")
_QUEUE_URL = re.compile(r"https://sqs(?:-fips)?\.(?P<region>[\w-]+)\.(?:amazonaws\.com(?:\.cn)?|api\.aws)/.+")
_NAMED = re.compile(r"(?P<service>sqs|events):(?://)?(?P<name>.+)")
_ANY_SCHEME = re.compile(r"(?!s3[an]?://|file://)[A-Za-z][A-Za-z0-9+.-]*:")


def open_sink(
    address: str,
    opener: StoreOpener,
    *,
    aws_client: Callable[[str, str | None], Any],
    webhook: Callable[[str], Sink],
) -> Sink:
    """`aws_client` is given a service, and its region where the address names one. `webhook` is given a URL."""
    named = _NAMED.fullmatch(address)
    address = named["name"] if named else address
    if arn := _ARN.fullmatch(address):
        return _AWS_SINKS[arn["service"]](aws_client(arn["service"], arn["region"]), address)
    if queue := _QUEUE_URL.fullmatch(address):
        return SqsSink(aws_client("sqs", queue["region"]), address)
    if named:
        return _AWS_SINKS[named["service"]](aws_client(named["service"], None), address)
    if address.lower().startswith(("http://", "https://")):
        return webhook(address)
    # Taken for a folder, a queue's bare name or a mistyped address would swallow the events.
    if _ANY_SCHEME.match(address) or "/" not in address:
        raise SetupError(
            "The sink is not understood. Give a folder such as events/, s3://bucket/prefix/, sqs:QUEUE, events:BUS, "
            "the ARN of a queue, topic or bus, or a webhook's URL."
        )
    return FolderSink(opener.open(address))
