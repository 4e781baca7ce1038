"""SQS, SNS and EventBridge. Each takes ten entries a request, and reports those that failed inside a 200."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, ParamValidationError

from airflow_provider_nextstream.model.clock import SYSTEM_CLOCK, Clock
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.model.run_ref import storage_name
from airflow_provider_nextstream.outbox.layout import event_digest
from airflow_provider_nextstream.outbox.sinks.protocol import SINK_RETRIES, Refusals, SinkError

# The least that any of the three allows by default, for one entry and for a request.
_REQUEST_BYTES = 256 * 1024
_ENTRY_OVERHEAD_BYTES = 128  # attributes, or source and detail type
_MAX_GROUP_ID_LENGTH = 128
_PASSING = re.compile(r"Throttl|Internal|Unavailable|Timeout|Expired|LimitExceeded")
_ABOUT_THE_SINK = re.compile(r"(?i)AccessDenied|Authoriz|KMS|NotFound|InvalidAccountId")
_TOO_LARGE = re.compile(r"BatchRequestTooLong|must be shorter than|too long")


class _Entry(NamedTuple):
    number: int  # the event's index
    event: JobTerminalEvent
    body: str


class _Failure(NamedTuple):
    code: str
    senders_fault: bool


class _AwsSink(ABC):
    max_events = 10

    def __init__(self, client: Any, address: str, *, clock: Clock = SYSTEM_CLOCK) -> None:
        self._client, self._address, self._clock = client, address, clock

    def send(self, events: Sequence[JobTerminalEvent]) -> Refusals:
        refusals: dict[int, str] = {}
        for entries in _requests([_Entry(number, event, _body(event)) for number, event in enumerate(events)]):
            refusals |= self._deliver(entries)
        return refusals

    @abstractmethod
    def _request(self, entries: list[_Entry]) -> dict[int, _Failure]: ...

    def _deliver(self, entries: list[_Entry]) -> dict[int, str]:
        """Only the entries that failed are sent again."""
        refusals: dict[int, str] = {}
        for attempt in range(SINK_RETRIES.max_attempts):
            if attempt:
                self._clock.sleep(SINK_RETRIES.delay_ms(attempt) / 1000)
            try:
                failures = self._request(entries)
            except _TooLargeError:  # the queue or topic has a lower limit of its own
                if len(entries) == 1:
                    return refusals | {entries[0].number: f"It is larger than {self._address} allows."}
                for entry in entries:
                    refusals |= self._deliver([entry])
                return refusals
            for number, (code, senders_fault) in failures.items():
                if _PASSING.search(code):
                    continue
                if _ABOUT_THE_SINK.search(code):
                    raise self._unusable(code)
                if senders_fault:
                    refusals[number] = f"{self._address} answered {code}."
            entries = [entry for entry in entries if entry.number in failures and entry.number not in refusals]
            if not entries:
                return refusals
        raise SinkError(f"{self._address} keeps failing ({failures[entries[0].number].code}). Relay again later.")

    def _call(self, operation: Callable[..., Any], **parameters: object) -> Any:
        """The client has already tried again whatever it could."""
        try:
            return operation(**parameters)
        except ClientError as error:
            code = error.response["Error"].get("Code", "")
            if _TOO_LARGE.search(str(error)):
                raise _TooLargeError from error
            if _PASSING.search(code) or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                raise SinkError(f"{self._address} answered {code}. Relay again later.") from error
            raise self._unusable(code) from error
        except (NoCredentialsError, ParamValidationError) as error:
            raise self._unusable(type(error).__name__) from error
        except BotoCoreError as error:
            raise SinkError(f"{self._address} cannot be reached ({type(error).__name__}). Relay again.") from error

    def _unusable(self, code: str) -> SetupError:
        return SetupError(f"{self._address} cannot be used ({code}). Check its name, the region and the permissions.")

    def _message(self, entry: _Entry) -> dict[str, Any]:
        """What SQS and SNS entries have in common."""
        event = entry.event
        message: dict[str, Any] = {
            "Id": str(entry.number),
            "MessageAttributes": {"status": {"DataType": "String", "StringValue": event.status.value}},
        }
        if self._address.endswith(".fifo"):
            message["MessageDeduplicationId"] = event_digest(event.event_id)
            message["MessageGroupId"] = storage_name(event.run_id)[-_MAX_GROUP_ID_LENGTH:]
        return message


class SqsSink(_AwsSink):
    """`address` is the queue's URL, ARN or name."""

    def _request(self, entries: list[_Entry]) -> dict[int, _Failure]:
        if "://" not in self._address:
            *arn, name = self._address.split(":")
            owner = {"QueueOwnerAWSAccountId": arn[-1]} if arn else {}
            self._address = self._call(self._client.get_queue_url, QueueName=name, **owner)["QueueUrl"]
        messages = [self._message(entry) | {"MessageBody": entry.body} for entry in entries]
        answer = self._call(self._client.send_message_batch, QueueUrl=self._address, Entries=messages)
        return _failed_messages(entries, answer)


class SnsSink(_AwsSink):
    """`address` is the topic's ARN."""

    def _request(self, entries: list[_Entry]) -> dict[int, _Failure]:
        messages = [self._message(entry) | {"Message": entry.body} for entry in entries]
        answer = self._call(self._client.publish_batch, TopicArn=self._address, PublishBatchRequestEntries=messages)
        return _failed_messages(entries, answer)


class EventBridgeSink(_AwsSink):
    """`address` is the bus's name or ARN."""

    _bus_exists = False

    def _request(self, entries: list[_Entry]) -> dict[int, _Failure]:
        if not self._bus_exists:  # PutEvents accepts, and drops, what is sent to a bus that does not exist
            self._call(self._client.describe_event_bus, Name=self._address)
            self._bus_exists = True
        events = [
            {"EventBusName": self._address, "Source": "nextstream", "DetailType": f"job.{event.status}", "Detail": body}
            for _, event, body in entries
        ]
        outcomes = self._call(self._client.put_events, Entries=events)["Entries"]
        return {
            entry.number: _Failure(code, senders_fault=code in ("InvalidArgument", "MalformedDetail"))
            for entry, outcome in zip(entries, outcomes, strict=True)
            if (code := outcome.get("ErrorCode"))
        }


class _TooLargeError(SinkError):
    pass


def _body(event: JobTerminalEvent) -> str:
    # Of the characters that SQS forbids, JSON leaves only these two unescaped.
    return event.to_json().decode().replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def _requests(entries: list[_Entry]) -> Iterator[list[_Entry]]:
    request: list[_Entry] = []
    total = 0
    for entry in entries:
        size = len(entry.body.encode()) + _ENTRY_OVERHEAD_BYTES
        if request and total + size > _REQUEST_BYTES:
            yield request
            request, total = [], 0
        request.append(entry)
        total += size
    yield request


def _failed_messages(entries: list[_Entry], answer: Any) -> dict[int, _Failure]:
    """An entry counts as accepted only where the answer says so."""
    accepted = {int(item["Id"]) for item in answer.get("Successful", ())}
    named = {int(item["Id"]): _Failure(item["Code"], item["SenderFault"]) for item in answer.get("Failed", ())}
    unanswered = _Failure("no answer for an entry", senders_fault=False)
    return {entry.number: named.get(entry.number, unanswered) for entry in entries if entry.number not in accepted}
