"""Invoices in a bucket, and the ways of publishing them that are timed."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.engines import invoice, template_files
from tests.support import servers
from tests.support.runs import json_lines


class Cost(NamedTuple):
    cpu: float  # seconds, over the whole process tree
    wall: float
    peak_mb: float  # of its largest process
    output: str


def cost_of(module, *arguments, environment=None, expected_status=0):
    command = [sys.executable, "-m", "benchmarks.pipeline.meter", sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | (environment or {}), capture_output=True, text=True, check=False)
    if done.returncode != expected_status:
        raise RuntimeError(f"{module} ended with status {done.returncode}:\n{done.stderr}")
    return Cost(*map(float, done.stderr.split()[-3:]), done.stdout)


def invoices(count, seed):
    random = Random(seed)
    for number in range(count):
        yield {"job_id": f"inv-{number}", "template": "table.html", "output": f"{number}.pdf", "data": invoice(random)}


def nextstream(*arguments, **options):
    return cost_of("airflow_provider_nextstream.cli", *arguments, **options)


@contextmanager
def bench_site(seed):
    # In memory where possible, so that the server's disk is not what is measured.
    scratch = "/dev/shm" if os.path.isdir("/dev/shm") else None
    with tempfile.TemporaryDirectory(dir=scratch) as folder, servers.minio(f"{folder}/minio") as server:
        os.environ.update(servers.aws_environment(server.endpoint))
        yield BenchSite(server.new_bucket("bench"), Path(folder), seed)


class BenchSite:
    def __init__(self, bucket, folder, seed):
        self.bucket, self.folder, self._seed = bucket, folder, seed
        self._names = (f"trial-{number}" for number in itertools.count())
        self._sources = set()
        for name, content in template_files().items():
            bucket.put(f"templates/{name}", content)

    def places(self, count):
        """A source of `count` invoices, with an empty target and state."""
        if count not in self._sources:
            self._sources.add(count)
            self.bucket.put(f"source/{count}.jsonl", json_lines(invoices(count, self._seed)))
        name = next(self._names)
        return {
            "source_uri": self.bucket.uri(f"source/{count}.jsonl"),
            "template_uri": self.bucket.uri("templates/"),
            "target_uri": self.bucket.uri(f"{name}/out/"),
            "state_uri": self.bucket.uri(f"{name}/state/"),
        }

    def command(self, count, places=None, *more, run_id="first", **options):
        """`count` is how many documents the target must hold afterwards, if that is known."""
        places = places or self.places(count)
        flags = zip(("--source", "--templates", "--target", "--state"), places.values(), strict=True)
        cost = nextstream("run", *itertools.chain(*flags), "--run-id", run_id, "--json", *more, **options)
        return cost if count is None else self.checked(cost, places, count)

    def operator(self, count):
        places = self.places(count)
        environment = {"AIRFLOW_HOME": str(self.folder / "airflow"), "AIRFLOW__LOGGING__LOGGING_LEVEL": "ERROR"}
        cost = cost_of("benchmarks.pipeline.through_operator", json.dumps(places), environment=environment)
        before = float(cost.output.split()[0])
        return self.checked(cost._replace(cpu=cost.cpu - before, wall=cost.wall - before), places, count)

    def home_made(self, count, engine):
        places = self.places(count)
        source, target = (self._key(places[name]) for name in ("source_uri", "target_uri"))
        cost = cost_of("benchmarks.pipeline.home_made", engine, self.bucket.name, source, target)
        return self.checked(cost, places, count)

    def through_proxy(self, count, delay_ms):
        """The command's cost, and how many requests it made."""
        port = servers.free_port()
        command = [sys.executable, "-m", "benchmarks.pipeline.slow_proxy", port, self.bucket.server.port, delay_ms]
        with subprocess.Popen(map(str, command), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as proxy:
            proxy.stdout.readline()
            cost = self.command(count, environment={"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"})
            return cost, int(proxy.communicate()[0])

    def checked(self, cost, places, count):
        published = len(self.bucket.etags(self._key(places["target_uri"])))
        if published != count:
            raise RuntimeError(f"{published} of {count} invoices were published")
        return cost

    def _key(self, uri):
        return uri.removeprefix(self.bucket.uri())
