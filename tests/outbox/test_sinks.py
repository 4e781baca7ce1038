import json
import re
import uuid
from hashlib import sha256

import pytest
import requests
from botocore.stub import Stubber

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.outbox.sinks.aws import EventBridgeSink, SnsSink, SqsSink
from airflow_provider_nextstream.outbox.sinks.folder import FolderSink
from airflow_provider_nextstream.outbox.sinks.opening import open_sink
from airflow_provider_nextstream.outbox.sinks.protocol import SinkError
from airflow_provider_nextstream.outbox.sinks.webhook import WebhookSink
from airflow_provider_nextstream.stores.local import LocalStore
from airflow_provider_nextstream.stores.opener import StoreOpener
from tests.support.outbox import SECRET, NoWaiting, drain_queue, event, webhook
from tests.support.servers import free_port

EVENTS = [event(offset) for offset in (1, 2, 3)]


@pytest.fixture(scope="module")
def sqs(moto_server):
    return moto_server.client_for("sqs")


def new_queue(sqs, suffix="", **attributes):
    url = sqs.create_queue(QueueName=uuid.uuid4().hex + suffix, Attributes=attributes)["QueueUrl"]
    return url, sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]


def bodies(sqs, url):
    return [json.loads(message["Body"]) for message in drain_queue(sqs, url)]


class ScriptedQueue:
    """Fails entries inside a 200, by offset, one answer after another."""

    def __init__(self, *answers):
        self.answers, self.requests = list(answers), []

    def send_message_batch(self, QueueUrl, Entries):
        failing = self.answers.pop(0) if self.answers else {}
        by_offset = {json.loads(it["MessageBody"])["source_offset"]: it["Id"] for it in Entries}
        self.requests.append(list(by_offset))
        return {
            "Successful": [{"Id": name} for offset, name in by_offset.items() if offset not in failing],
            "Failed": [
                {"Id": by_offset[offset], "Code": it[0], "SenderFault": it[1]} for offset, it in failing.items()
            ],
        }


def scripted(*answers):
    queue = ScriptedQueue(*answers)
    return queue, SqsSink(queue, "http://127.0.0.1/queue", clock=NoWaiting())


def test_a_folder_holds_one_file_for_each_event(tmp_path):
    sink = FolderSink(LocalStore(tmp_path))
    sink.send(EVENTS)
    sink.send(EVENTS)

    found = {path.stem: json.loads(path.read_text())["event_id"] for path in tmp_path.glob("*.json")}
    assert found == {sha256(it.event_id.encode()).hexdigest(): it.event_id for it in EVENTS}


def test_a_fifo_queue_takes_any_run_id_and_drops_a_repeat(sqs):
    url, arn = new_queue(sqs, ".fifo", FifoQueue="true")
    events = [event(n, run_id="nächtlich 请求/" + "x" * 200, metadata={"odd": "\uffff\x00"}) for n in (1, 2, 3)]
    sink = SqsSink(sqs, arn)

    assert sink.send(events) == sink.send(events) == {}

    messages = drain_queue(sqs, url)
    assert [json.loads(it["Body"]) for it in messages] == [json.loads(it.to_json()) for it in events]
    for message in messages:
        assert re.fullmatch("[\x20-\ud7ff]+", message["Body"])
        assert re.fullmatch("[!-~]{1,128}", message["Attributes"]["MessageDeduplicationId"])
        assert re.fullmatch("[!-~]{1,128}", message["Attributes"]["MessageGroupId"])
        assert message["MessageAttributes"]["status"]["StringValue"] == "committed"


def test_only_the_event_that_is_too_large_for_the_queue_is_refused(sqs):
    url, _ = new_queue(sqs, MaximumMessageSize="1024")

    refusals = SqsSink(sqs, url).send([event(1), event(2, metadata={"long": "x" * 2000})])

    assert list(refusals) == [1]
    assert [it["source_offset"] for it in bodies(sqs, url)] == [1]


def test_a_request_stays_within_the_size_limit():
    queue, sink = scripted()
    sink.send([event(offset, metadata={"long": "é" * 40_000}) for offset in range(1, 8)])
    assert queue.requests == [[1, 2, 3], [4, 5, 6], [7]]


def test_only_the_entries_that_failed_are_sent_again():
    queue, sink = scripted(
        {1: ("InternalError", False), 2: ("InvalidMessageContents", True)}, {1: ("RequestThrottled", True)}
    )

    assert list(sink.send(EVENTS)) == [1]
    assert queue.requests == [[1, 2, 3], [1], [1]]


@pytest.mark.parametrize(("code", "raised"), [("InternalError", SinkError), ("KMS.AccessDeniedException", SetupError)])
def test_a_fault_of_the_queue_is_no_refusal_of_an_event(code, raised):
    _, sink = scripted(*[{2: (code, True)}] * 9)
    with pytest.raises(raised, match=code):
        sink.send(EVENTS)


def test_a_topic_passes_events_on(moto_server, sqs):
    sns, (url, arn) = moto_server.client_for("sns"), new_queue(sqs)
    topic = sns.create_topic(Name=uuid.uuid4().hex)["TopicArn"]
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn, Attributes={"RawMessageDelivery": "true"})

    assert SnsSink(sns, topic).send(EVENTS) == {}
    assert [it["event_id"] for it in bodies(sqs, url)] == [it.event_id for it in EVENTS]


def test_a_bus_passes_events_on(moto_server, sqs):
    events, (url, arn), bus = moto_server.client_for("events"), new_queue(sqs), uuid.uuid4().hex
    events.create_event_bus(Name=bus)
    pattern = json.dumps({"source": ["nextstream"], "detail-type": ["job.committed"]})
    events.put_rule(Name="mail", EventBusName=bus, EventPattern=pattern)
    events.put_targets(Rule="mail", EventBusName=bus, Targets=[{"Id": "queue", "Arn": arn}])

    assert EventBridgeSink(events, bus).send(EVENTS) == {}
    assert [it["detail"]["event_id"] for it in bodies(sqs, url)] == [it.event_id for it in EVENTS]


def test_a_bus_reports_its_failures_by_position(moto_server):
    client = moto_server.client_for("events")
    with Stubber(client) as stub:
        stub.add_response("describe_event_bus", {})
        outcomes = [{"EventId": "a"}, {"ErrorCode": "ThrottlingException"}, {"ErrorCode": "MalformedDetail"}]
        stub.add_response("put_events", {"FailedEntryCount": 2, "Entries": outcomes})
        stub.add_response("put_events", {"FailedEntryCount": 0, "Entries": [{"EventId": "b"}]})

        assert list(EventBridgeSink(client, "bus", clock=NoWaiting()).send(EVENTS)) == [2]
        stub.assert_no_pending_responses()


@pytest.mark.parametrize("address", ["sqs:absent", "events:absent", "arn:aws:sns:us-east-1:123456789012:absent"])
def test_a_receiver_that_does_not_exist_is_a_setup_error(moto_server, address):
    sink = open_sink(address, StoreOpener(), aws_client=lambda name, _: moto_server.client_for(name), webhook=None)
    with pytest.raises(SetupError, match="absent cannot be used"):
        sink.send(EVENTS)


@pytest.mark.parametrize(
    ("address", "kind", "client"),
    [
        ("https://sqs.eu-west-1.amazonaws.com/123456789012/q", SqsSink, ("sqs", "eu-west-1")),
        ("sqs:http://127.0.0.1:9/123456789012/q", SqsSink, ("sqs", None)),
        ("arn:aws-cn:events:cn-north-1:123456789012:event-bus/b", EventBridgeSink, ("events", "cn-north-1")),
        ("https://hooks.example.com/in", str, None),
        ("events/out", FolderSink, None),
    ],
)
def test_an_address_names_its_sink(address, kind, client):
    asked = []
    sink = open_sink(address, StoreOpener(), aws_client=lambda *what: asked.append(what), webhook=str)
    assert (type(sink), asked) == (kind, [client] if client else [])


@pytest.mark.parametrize("address", ["sns:topic", "sqs:", "arn:aws:sqs:queue", "kafka://broker/topic"])
def test_a_mistyped_address_is_not_taken_for_a_folder(address):
    with pytest.raises(SetupError, match="not understood"):
        open_sink(address, StoreOpener(), aws_client=None, webhook=None)


def test_a_webhook_is_signed_and_waits_as_it_is_told():
    clock = NoWaiting()
    with webhook() as server:
        server.answers += [(503, {}), (429, {"Retry-After": "7"})]
        assert WebhookSink(requests.Session(), server.url, SECRET, clock=clock).send([event(1, run_id="März.1")]) == {}

    assert [it["run_id"] for it in server.events] == ["März.1"]
    assert clock.slept == [0.5, 7]


def test_a_webhook_refuses_an_event_for_good():
    with webhook() as server:
        server.answers.append((422, {}))
        refusals = WebhookSink(requests.Session(), server.url, SECRET).send(EVENTS[:1])
    assert refusals == {0: "The webhook at 127.0.0.1 answered 422."}


@pytest.mark.parametrize(("secret", "answer"), [("whsec_" + "b3RoZXIh" * 5, 401), (SECRET, 302), (SECRET, 410)])
def test_a_wrong_secret_or_url_refuses_no_event(secret, answer):
    with webhook() as server, pytest.raises(SetupError, match=f"answered {answer}"):
        server.answers.append((answer, {"Location": server.url}))
        WebhookSink(requests.Session(), server.url, secret).send(EVENTS[:1])


def test_an_unreachable_webhook_does_not_show_its_url():
    sink = WebhookSink(requests.Session(), f"http://127.0.0.1:{free_port()}/private-token", SECRET, clock=NoWaiting())
    with pytest.raises(SinkError, match="cannot be reached") as raised:
        sink.send(EVENTS[:1])
    assert "private-token" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize("secret", ["", "whsec_c2hvcnQ=", "correct horse battery staple, and then some"])
def test_a_weak_or_malformed_secret_is_refused(secret):
    with pytest.raises(SetupError, match="openssl"):
        WebhookSink(requests.Session(), "http://127.0.0.1:9/", secret)
