"""The run and two relays are real processes, and each is killed at random points of its progress."""

import json
import os
import random
import signal
import subprocess
import sys
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from airflow_provider_nextstream.outbox.consumers import Consumer
from airflow_provider_nextstream.outbox.reconcile import reconcile
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from tests.support.outbox import SECRET, drain_queue, webhook
from tests.support.renderers import TRIVIAL
from tests.support.runs import Site, manifest
from tests.support.servers import wait_until

DOCUMENTS, KILLS, BATCH = 500, 4, 10


def start(*arguments):
    command = [sys.executable, "-m", "airflow_provider_nextstream.cli", *arguments]
    return subprocess.Popen(command, env=os.environ | {"NEXTSTREAM_WEBHOOK_SECRET": SECRET}, stdout=subprocess.DEVNULL)


def kill_after_progress(arguments, progress, chance):
    """Says whether the process was still alive to be killed."""
    goal = progress() + chance.randint(1, 40)
    with start(*arguments) as process:
        try:
            wait_until(lambda: process.poll() is not None or progress() >= goal, "progress", 200, interval=0.01)
            time.sleep(chance.uniform(0, 0.02))
        finally:
            process.kill()
    assert process.returncode in (0, 1, -signal.SIGKILL)
    return process.returncode == -signal.SIGKILL


@pytest.mark.slow
def test_the_events_received_are_those_of_the_ledger(tmp_path, moto_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_server.endpoint)
    site, sqs = Site(tmp_path), moto_server.client_for("sqs")
    queue = sqs.create_queue(QueueName=uuid.uuid4().hex)["QueueUrl"]
    state = ("--state", f"{tmp_path}/state")
    places = ("--source", f"{tmp_path}/source", "--target", f"{tmp_path}/target", *state)
    run = ("run", *places, "--run-id", "run", "--renderer", TRIVIAL, "--workers", "0")

    def lines(first, last):
        return [manifest(n, data={"number": n, "fail": n % 50 == 7, "sleep": 0.005}) for n in range(first, last)]

    def keep_killing_the_run():
        chance, kills, step = random.Random(1), 0, DOCUMENTS // KILLS
        for first in range(0, DOCUMENTS, step):
            site.write(f"{first:04}.jsonl", lines(first, first + step))
            kills += kill_after_progress(run, lambda: len(site.published()), chance)
        assert start(*run).wait() == 1  # for its dead letters
        return kills

    def keep_killing_a_relay(name, sink, progress):
        chance, kills = random.Random(name), 0
        relay = ("relay", *state, "--consumer", name, "--sink", sink, "--batch-size", str(BATCH))
        while kills < KILLS and (not running.done() or Consumer(site.state, name).lag().events):
            wait_until(lambda: running.done() or Consumer(site.state, name).lag().events, "events", 200, 0.2)
            kills += kill_after_progress(relay, progress, chance)
        running.result()
        assert start(*relay).wait() == 0
        return kills

    def queued():
        attributes = sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["ApproximateNumberOfMessages"])
        return int(attributes["Attributes"]["ApproximateNumberOfMessages"])

    with webhook() as server, ThreadPoolExecutor(3) as pool:
        running = pool.submit(keep_killing_the_run)
        to_queue = pool.submit(keep_killing_a_relay, "queue", f"sqs:{queue}", queued)
        to_webhook = pool.submit(keep_killing_a_relay, "webhook", server.url, lambda: len(server.events))
        # On a busy machine a process can finish before its kill arrives.
        assert min(it.result() for it in (running, to_queue, to_webhook)) >= KILLS // 2

    ledger = [row.event_id for row in site.rows()]
    assert Counter(row.status for row in site.rows()) == {"committed": DOCUMENTS - 10, "dead_lettered": 10}
    assert Checkpoints(site.state).load("run").epoch == KILLS + 1
    from_queue = [json.loads(message["Body"])["event_id"] for message in drain_queue(sqs, queue)]
    from_webhook = [it["event_id"] for it in server.events]
    assert set(from_queue) == set(ledger)
    assert list(dict.fromkeys(from_webhook)) == ledger
    assert max(len(from_queue), len(from_webhook)) <= DOCUMENTS + KILLS * BATCH
    assert reconcile(site.state, "run", deep=True, consumers=["queue", "webhook"], max_dead_letters=10).faults == []
