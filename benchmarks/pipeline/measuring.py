"""The pipeline's rows of the table."""

import gc
import json
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from airflow_provider_nextstream import (
    DocumentJobStreamProcessor,
    Manifest,
    MemoryStore,
    ObjectStorageCommitter,
    RenderSettings,
    Run,
    RunSettings,
    StreamProcessorConfig,
    WorkerPoolEngine,
)
from airflow_provider_nextstream.sources.opening import open_source
from airflow_provider_nextstream.stores.opener import StoreOpener
from benchmarks.engines import template_files
from benchmarks.engines.measuring import OURS, engine_seconds
from benchmarks.pipeline.site import bench_site, invoices
from benchmarks.table import Row

COUNT = 5_000
_WARM_UP_BATCHES = 12
_FAST_PEERS = ("ReportLab", "Typst", "fullbleed")


def measure(seed):
    with bench_site(seed) as site:
        return [
            *_beside_home_made(site, seed),
            *_with_latency(site),
            _two_workers(site),
            _parent(site),
            _one_document(site),
            *_ten_times(site),
        ]


def _beside_home_made(site, seed):
    engine = min(_FAST_PEERS, key=lambda name: engine_seconds(name, seed))
    peer, name = site.home_made(COUNT, engine), f"{engine} + boto3"
    places = site.places(COUNT)
    command = site.command(COUNT, places)
    again = site.command(COUNT, places, run_id="second")
    assert json.loads(again.output)["skipped_by_idempotency"] == COUNT
    for interface, ours in (("command", command), ("operator", site.operator(COUNT))):
        work = f"{COUNT:,} invoices to MinIO, {interface}"
        yield Row(work, ours.cpu, {name: peer.cpu}, "CPU s", "half the peer", ours.cpu <= peer.cpu / 2)
        yield Row(work, ours.wall, {name: peer.wall}, "wall s", "", None)
    gain = command.wall / again.wall
    yield Row("The same under a new run id, all skipped", gain, {}, "x as fast", "10 or more", gain >= 10)


def _with_latency(site):
    (prompt, requests), (delayed, _) = site.through_proxy(COUNT, 0), site.through_proxy(COUNT, 30)
    kept = 100 * prompt.wall / delayed.wall
    if kept > 125:  # beyond noise
        raise RuntimeError(f"The run with no delay stalled: {prompt.wall:.0f} s, against {delayed.wall:.0f} s with one")
    yield Row("Throughput with 30 ms added to each request", kept, {}, "% of no delay", "85 or more", kept >= 85)
    each = requests / COUNT
    yield Row("Store requests", each, {}, "per document", "3.05 at most", each <= 3.05)


class _Discarding(MemoryStore):
    def create(self, key, data, **options):
        return "discarded"


def _two_bare_processes():
    """What the machine itself gives: two renderers against one, with no parent, pipes or store."""
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:

        def seconds(processes):
            return max(pool.map(engine_seconds, [OURS] * processes, range(processes), [1_500] * processes))

        seconds(2)
        return statistics.median(2 * seconds(1) / seconds(2) for _ in range(3))


def _two_workers(site):
    settings = RunSettings(**site.places(COUNT), run_id="bench")
    warm_up = [Manifest(**fields) for fields in invoices(64, seed=0)]

    def seconds(workers):
        with WorkerPoolEngine(RenderSettings(templates=template_files()), workers=workers) as engine:
            for _ in range(_WARM_UP_BATCHES):  # until every worker has started
                engine.render_batch(warm_up)
            processor = DocumentJobStreamProcessor(engine, ObjectStorageCommitter(_Discarding()), MemoryStore())
            source = open_source(settings, StoreOpener())
            summary = processor.process(source, StreamProcessorConfig("bench", crash_safe=False))
        assert summary.commit_receipts == COUNT
        return summary.seconds

    gain = statistics.median(seconds(1) / seconds(2) for _ in range(3))
    bare = {"two bare renderers": _two_bare_processes()}
    return Row("Two workers against one, documents discarded", gain, bare, "x as fast", "1.8 or more", gain >= 1.8)


def _parent(site):
    settings = RunSettings(**site.places(COUNT), run_id="bench", renderer="benchmarks.pipeline.trivial:render")
    gc.collect()
    gc.freeze()  # the peers that this process has loaded are no part of a task
    began = time.process_time()
    summary = Run(settings).execute().summary
    each = 1000 * (time.process_time() - began) / summary.commit_receipts
    return Row("The parent's own work, trivial renderer, MinIO", each, {}, "CPU ms/document", "under 1", each < 1)


def _one_document(site):
    seconds = sorted(site.command(1).wall for _ in range(3))[1]
    return Row("A run of one document, command", seconds, {}, "wall s", "under 2", seconds < 2)


def _ten_times(site):
    small, large = site.command(2_000), site.command(20_000)
    slower, larger = large.wall / small.wall, large.peak_mb / small.peak_mb
    yield Row("20,000 invoices against 2,000", slower, {}, "x the time", "11 at most", slower <= 11)
    yield Row("20,000 invoices against 2,000", larger, {}, "x the peak memory", "1.2 at most", larger <= 1.2)
