"""Receivers of events, and states that a run does not reach by itself."""

import json
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.model.errors import StoreError, StreamError
from airflow_provider_nextstream.model.records import JobStatus, JobTerminalEvent, event_id
from airflow_provider_nextstream.model.run_ref import RunRef
from airflow_provider_nextstream.outbox.relay import Relay
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from airflow_provider_nextstream.state.journal import RunJournal

SECRET = "whsec_" + "c2FtcGxl" * 5


def event(offset, status=JobStatus.COMMITTED, run_id="run", **fields):
    return JobTerminalEvent(
        event_id=event_id(run_id, offset, f"key-{offset}", status),
        run_id=run_id,
        source_offset=offset,
        job_id=f"inv-{offset}",
        idempotency_key=f"key-{offset}",
        status=status,
        occurred_at=datetime.now(UTC),
        **fields,
    )


def append(state, outcomes, run_id="run", segment_size=4, **options):
    """One more attempt, with a row for each letter: committed, skipped or dead-lettered."""
    statuses = {status[0]: status for status in JobStatus}
    journal = RunJournal(state, RunRef(run_id), **options)
    first = journal.checkpoint.committed_offset + 1
    rows = [event(offset, statuses[letter], run_id) for offset, letter in enumerate(outcomes, first)]
    for start in range(0, len(rows), segment_size):
        journal.save(rows[start : start + segment_size])
    journal.save(state=RunState.FINISHED)


def relayed(state, consumer="mailer", run_id=None, **options):
    events = []
    Relay(state, consumer, CallableSink(events.append), **options).deliver(run_id)
    return events


def run_without_checkpointing(site, **changes):
    """An attempt that publishes, and dies before any of its rows is durable."""
    save = RunJournal.save

    def save_nothing_published(journal, rows=(), *others, **fields):
        if rows:
            raise StoreError("The state store has gone away.")
        return save(journal, rows, *others, **fields)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(StreamError):
        patch.setattr(RunJournal, "save", save_nothing_published)
        site.run(**changes)


class Counting:
    """A store that notes each request as (method, key)."""

    def __init__(self, store):
        self._store, self.requests = store, []

    def __getattr__(self, name):
        attribute = getattr(self._store, name)
        if not callable(attribute):
            return attribute

        def call(key="", *args, **options):
            self.requests.append((name, key))
            return attribute(key, *args, **options)

        return call


class NoWaiting:
    def __init__(self):
        self.slept = []

    def now(self):
        return datetime.now(UTC)

    def sleep(self, seconds):
        self.slept.append(seconds)


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            Webhook(SECRET).verify(body, dict(self.headers))
            status, headers = self.server.answers.pop(0) if self.server.answers else (204, {})
        except WebhookVerificationError:
            status, headers = 401, {}
        if status < 300:
            self.server.events.append(json.loads(body))
        with suppress(OSError):  # the sender may have been killed
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()

    def log_message(self, *args):
        pass


@contextmanager
def webhook():
    """It verifies with the reference library. `answers` are given first, as (status, headers); then it accepts."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Receiver) as server:
        server.events, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/hooks/private-token"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def drain_queue(sqs, url):
    messages = []
    options = {"MaxNumberOfMessages": 10, "AttributeNames": ["All"], "MessageAttributeNames": ["All"]}
    while received := sqs.receive_message(QueueUrl=url, **options).get("Messages"):
        messages += received
        handles = [{"Id": str(n), "ReceiptHandle": it["ReceiptHandle"]} for n, it in enumerate(received)]
        sqs.delete_message_batch(QueueUrl=url, Entries=handles)
    return messages
