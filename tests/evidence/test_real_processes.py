"""The nextstream command, the starter invoice and MinIO, under real signals."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from random import Random

import psutil
import pytest

from airflow_provider_nextstream.starters import starter_files
from airflow_provider_nextstream.starters.samples import invoice_manifests
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from tests.support import servers
from tests.support.runs import Site, json_lines, manifest
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

COUNT = 900
_PROMPT_SECONDS = 10


class Billing:
    """A bucket with the source and templates, and the commands started on it."""

    def __init__(self, bucket):
        self.bucket, self.site = bucket, Site(bucket.uri())
        self.started, self.workers = [], []
        # With versions kept, a second write of the same bytes shows.
        bucket.server.client.put_bucket_versioning(Bucket=bucket.name, VersioningConfiguration={"Status": "Enabled"})
        for name, content in starter_files().items():
            bucket.put(f"templates/{name}", content)
        invoices = list(invoice_manifests(COUNT))
        for part in range(3):
            bucket.put(f"source/part-{part}.jsonl", json_lines(invoices[part::3]))

    def start(self, *options):
        places = [f"--{name}={self.bucket.uri(name)}/" for name in ("source", "templates", "target", "state")]
        command = ["run", *places, "--run-id=run", "--workers=2", "--window-size=4", "--checkpoint-interval-jobs=20"]
        self.started.append(
            subprocess.Popen(
                [sys.executable, "-m", "airflow_provider_nextstream.cli", *command, "--json", *options],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        return self.started[-1]

    def finish(self, process=None):
        process = process or self.start()
        output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, errors
        return json.loads(output)

    def offset(self):
        checkpoint = Checkpoints(self.site.state).load("run")
        return checkpoint.committed_offset if checkpoint else 0

    def wait_for_progress(self, process, documents):
        """Gives the process's workers."""
        wanted = self.offset() + documents
        wait_until(lambda: self.offset() >= wanted or process.poll() is not None, "progress", interval=0.02)
        assert process.poll() is None, process.communicate()
        workers = psutil.Process(process.pid).children()
        self.workers += workers
        return workers

    def digests(self):
        return {key: sha256(self.site.target.read(key).data).hexdigest() for key in self.site.published()}

    def assert_as_undisturbed(self, undisturbed):
        rows = self.site.rows()
        assert self.digests() == undisturbed
        assert [(row.source_offset, row.status) for row in rows] == [(n + 1, "committed") for n in range(COUNT)]
        assert {row.target.removeprefix(self.bucket.uri("target/")): row.receipt.sha256 for row in rows} == undisturbed
        assert len({row.publication_id for row in rows}) == COUNT
        pages = self.bucket.server.client.get_paginator("list_object_versions")
        versions = pages.paginate(Bucket=self.bucket.name, Prefix="target/2").search("Versions[].Key")
        assert Counter(versions) == {f"target/{key}": 1 for key in undisturbed}
        self.assert_no_child_is_left()

    def assert_no_child_is_left(self):
        assert self.workers
        wait_until(lambda: not any(map(is_alive, self.workers)), "the workers to end", timeout=_PROMPT_SECONDS)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.started:
            with process:
                process.kill()
        for worker in filter(is_alive, self.workers):
            worker.kill()


def is_alive(worker):
    with suppress(psutil.NoSuchProcess):
        return worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def undisturbed(minio_server):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("AWS_ENDPOINT_URL", minio_server.endpoint)
        with Billing(minio_server.new_bucket("undisturbed")) as billing:
            billing.finish(billing.start("--workers=1", "--window-size=32"))
            digests = billing.digests()
    assert len(set(digests.values())) == COUNT
    return digests


@pytest.fixture
def billing(undisturbed, minio):
    with Billing(minio) as billing:
        yield billing


def test_kill_9_of_the_task_and_its_workers_again_and_again(billing, undisturbed):
    random = Random(1)
    while len(billing.started) < 6 and billing.offset() < COUNT // 2:
        process = billing.start()
        os.kill(random.choice(billing.wait_for_progress(process, random.randint(1, 20))).pid, signal.SIGKILL)
        billing.wait_for_progress(process, random.randint(1, 20))
        process.kill()
        process.wait()
        billing.assert_no_child_is_left()
    reached = billing.offset()

    summary = billing.finish()

    assert len(billing.started) > 2
    assert 0 < reached <= summary["fast_forwarded_by_checkpoint"] < COUNT
    assert summary["source_read"] == COUNT - summary["fast_forwarded_by_checkpoint"]
    billing.assert_as_undisturbed(undisturbed)


def test_two_attempts_at_once(billing, undisturbed):
    both = [billing.start(), billing.start()]
    for process in both:
        billing.workers += wait_until(psutil.Process(process.pid).children, "workers")

    endings = sorted((process.wait(300), process.stderr.read()) for process in both)

    assert [status for status, _ in endings] == [0, 3], endings
    assert "Attempt 2 has taken run 'run' over from attempt 1" in endings[1][1]
    billing.assert_as_undisturbed(undisturbed)


def test_a_frozen_attempt_that_wakes_after_its_successor_has_finished(billing, undisturbed):
    frozen = billing.start()
    billing.wait_for_progress(frozen, 40)
    frozen.send_signal(signal.SIGSTOP)
    billing.finish()
    rows = billing.site.rows()

    frozen.send_signal(signal.SIGCONT)

    assert frozen.wait(120) == 3
    assert "has taken run 'run' over" in frozen.stderr.read()
    assert billing.site.rows() == rows
    billing.assert_as_undisturbed(undisturbed)


def test_sigterm_checkpoints_and_leaves_no_child(billing, undisturbed):
    process = billing.start()
    billing.wait_for_progress(process, 40)

    process.terminate()

    assert process.wait(30) == 3
    assert Checkpoints(billing.site.state).load("run").state == "stopped"
    billing.finish()
    billing.assert_as_undisturbed(undisturbed)


def test_the_server_is_killed_and_started_again(undisturbed, tmp_path, monkeypatch):
    with servers.minio(tmp_path) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.endpoint)
        with Billing(server.new_bucket("restarted")) as billing:
            process = billing.start()
            billing.wait_for_progress(process, 40)
            server.stop()
            server.start()
            billing.wait_for_progress(process, 40)  # a short outage costs no attempt

            server.stop()
            errors = process.communicate(timeout=300)[1]
            assert (process.returncode, "Traceback" in errors) == (3, False), errors
            server.start()

            assert billing.finish()["fast_forwarded_by_checkpoint"] >= 80
            billing.assert_as_undisturbed(undisturbed)


def test_a_worker_that_hangs_dies_with_its_task(billing):
    billing.bucket.put("source/a.jsonl", json_lines(manifest(n, data={"sleep": 600 * (n > 4)}) for n in range(9)))
    process = billing.start("--renderer=tests.support.renderers:trivial")
    billing.wait_for_progress(process, 4)

    process.kill()

    billing.assert_no_child_is_left()


def test_documents_that_hang_crash_or_exhaust_memory_cost_only_themselves(minio):
    site = Site(minio.uri())
    bad = {2: {"sleep": 600}, 5: {"die": True}, 8: {"allocate_mb": 1000}}
    site.write("a.jsonl", [manifest(n, data=bad.get(n, {})) for n in range(12)])

    site.run(workers=2, document_timeout=3, document_memory_mb=400)

    assert [(it.job_id, it.last_error_code, it.attempts) for it in site.dead_letters()] == [
        ("inv-2", "SPEC-ENGINE-TIMEOUT", 3),
        ("inv-5", "SPEC-ENGINE-CRASH", 1),
        ("inv-8", "SPEC-ENGINE-CRASH", 1),
    ]
    assert set(site.published()) == {f"{n}.pdf" for n in range(12) if n not in bad}
