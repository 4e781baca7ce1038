"""The delivery contract, through the public API."""

import itertools
import threading
from decimal import Decimal

import pytest

import airflow_provider_nextstream as ns
from airflow_provider_nextstream.model.clock import SystemClock
from tests.support.renderers import TRIVIAL
from tests.support.runs import manifest


class NotingClock(SystemClock):
    def __init__(self):
        self.slept = []

    def sleep(self, seconds):
        self.slept.append(seconds)


class World:
    def __init__(self):
        self.target, self.state = ns.MemoryStore("target"), ns.MemoryStore("state")
        self.engine = ns.InProcessEngine(ns.RenderSettings(renderer=TRIVIAL))

    def process(self, items, config=None, **collaborators):
        committer = ns.ObjectStorageCommitter(self.target)
        processor = ns.DocumentJobStreamProcessor(self.engine, committer, self.state, **collaborators)
        return processor.process(
            items, ns.StreamProcessorConfig(**{"run_id": "run", "crash_safe": False} | (config or {}))
        )

    @property
    def checkpoint(self):
        return ns.Checkpoints(self.state).load("run")

    def rows(self):
        return list(ns.Ledger(self.state, self.checkpoint).rows())

    def break_at(self, broken_key):
        create = self.target.create

        def failing(key, *args, **options):
            if key == broken_key:
                self.target.create = create
                raise ns.StoreError("The store is away")
            return create(key, *args, **options)

        self.target.create = failing


@pytest.fixture
def world():
    return World()


def test_every_item_has_one_outcome_in_order(world):
    items = [manifest(1), manifest(1, job_id="twin"), b"{", manifest(2, data={"fail": True}), object(), manifest(3)]
    events = []

    summary = world.process(items, {"window_size": 4}, emitter=events.append)

    statuses = ["committed", "skipped", "dead_lettered", "dead_lettered", "dead_lettered", "committed"]
    assert [(row.source_offset, row.status) for row in world.rows()] == list(enumerate(statuses, 1))
    assert events == [row for row in world.rows() if row.status != "skipped"]
    assert events[0].event_id == f"run:1:{events[0].idempotency_key}:committed"
    assert (summary.source_read, summary.windows, summary.render_batch_calls) == (6, 2, 2)
    assert (summary.commit_receipts, summary.skipped_by_idempotency, summary.dead_lettered) == (2, 1, 3)
    assert ns.DeadLetters(world.state, world.checkpoint).count() == 3
    assert ns.Marks(world.state).receipt_for(events[0].idempotency_key) == events[0].receipt
    assert not any(b"a secret" in row.to_json() for row in world.rows())


def test_skipped_rows_are_events_on_request(world):
    events = []
    world.process([manifest(1), manifest(1)], {"emit_skipped_completions": True}, emitter=events.append)

    assert [(event.status, bool(event.publication_id)) for event in events] == [("committed", True), ("skipped", False)]


def test_a_duplicate_of_a_dead_letter_is_tried_itself(world):
    world.process([manifest(1, idempotency_key="k", data={"fail": True}), manifest(2, idempotency_key="k")])

    assert [row.status for row in world.rows()] == ["dead_lettered", "committed"]


def test_explicit_keys_hold_within_their_scope(world):
    def skipped(run_id, scope):
        config = {"run_id": run_id, "dedupe_scope": scope}
        return world.process([manifest(run_id, idempotency_key="1001")], config).skipped_by_idempotency

    assert [skipped("a", "invoices"), skipped("b", "letters"), skipped("c", "invoices")] == [0, 0, 1]


def test_a_store_fault_checkpoints_the_finished_prefix(world):
    items = [manifest(number) for number in range(1, 101)]
    world.break_at("41.pdf")

    with pytest.raises(ns.StreamProcessorError, match="The store is away"):
        world.process(items)
    assert (world.checkpoint.committed_offset, world.checkpoint.state) == (40, "stopped")

    summary = world.process(items)
    assert (summary.fast_forwarded_by_checkpoint, summary.commit_receipts, summary.totals.committed) == (40, 60, 100)


@pytest.mark.parametrize("others", [[manifest(1)], [manifest(2), manifest(1), manifest(3)]])
def test_a_resume_over_other_items_is_refused(world, others):
    world.process([manifest(1), manifest(2)])

    with pytest.raises(ns.SetupError, match="same items"):
        world.process(others)
    assert len(world.rows()) == 2


def test_an_endless_iterable_is_read_lazily_and_can_be_stopped(world):
    stop, numbers = threading.Event(), itertools.count(1)

    with pytest.raises(ns.RunInterruptedError):
        world.process(map(manifest, numbers), stop=stop, emitter=lambda event: stop.set())

    assert next(numbers) < 2000
    assert world.checkpoint.committed_offset == len(list(world.target.list())) > 0


def test_keyed_state_counts_each_outcome_once_across_a_resume(world):
    def add_up(event, manifest, state):
        key = ns.KeySelector()(event)
        state.put(key, state.get(key, 0) + manifest.data["total"])

    labels = {"tenant_id": "a:b", "document_id": 7}
    items = [manifest(number, data={"total": Decimal("0.10")}, metadata=labels) for number in range(50)]
    world.break_at("20.pdf")
    with pytest.raises(ns.StreamProcessorError):
        world.process(items, on_outcome=add_up)

    world.process(items, on_outcome=add_up)

    assert world.checkpoint.keyed_state == {"a%3Ab:7": Decimal("5.00")}


def test_a_hook_that_raises_saves_none_of_its_half_made_change(world):
    def half_done(event, manifest, state):
        state.put("seen", event.source_offset)
        raise KeyError

    with pytest.raises(ns.StreamProcessorError, match="KeyError"):
        world.process([manifest(1)], on_outcome=half_done)
    assert (world.checkpoint.committed_offset, world.checkpoint.keyed_state) == (0, {})


def test_keyed_state_and_its_selector():
    state = ns.KeyedState()
    state.put("a", [1])
    state.get("a").append(2)
    snapshot = state.snapshot()
    state.remove("a")
    assert not state.has("a")
    state.restore(snapshot)
    assert state.get("a") == [1]
    state.clear()
    assert state.snapshot() == {}
    assert ns.KeySelector()(ns.Manifest(job_id="j", output="a", metadata={"tenant_id": "t"})) == "j"


def test_an_observer_that_raises_does_not_stop_the_run(world):
    assert world.process([manifest(1)], emitter=lambda event: 1 / 0, probe=lambda progress: 1 / 0).commit_receipts == 1


def test_only_timeouts_are_retried_with_doubling_delays(world, monkeypatch):
    render, clock, timeouts = world.engine.render_batch, NotingClock(), {"inv-1": 1, "inv-2": 9}

    def flaky(manifests):
        results = render(manifests)
        for index, it in enumerate(manifests):
            if timeouts.get(it.job_id):
                timeouts[it.job_id] -= 1
                results[index] = ns.RenderResult("timeout")
        return results

    monkeypatch.setattr(world.engine, "render_batch", flaky)
    summary = world.process([manifest(1), manifest(2), manifest(3, data={"fail": True})], clock=clock)

    outcomes = [(row.error_code, row.attempts) for row in world.rows()]
    assert outcomes == [(None, 2), ("SPEC-ENGINE-TIMEOUT", 3), ("SPEC-RENDER-EXCEPTION", 1)]
    assert (clock.slept, summary.render_retries, summary.render_batch_calls) == ([0.1, 0.2], 3, 3)
    assert ns.RetryPolicy(max_attempts=99).delay_ms(98) == 30_000


def test_abort_after_failures_counts_those_in_a_row(world):
    with pytest.raises(ns.RunAbortedError):
        world.process([b"{", b"{", manifest(1), *[b"{"] * 50], {"abort_after_failures": 3})

    assert world.checkpoint.committed_offset == 6


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"crash_safe": True}, r"committer's store \(MemoryStore\) and the state store \(MemoryStore\)"),
        ({"window_size": 65}, "max_batch_size"),
        ({"window_size": 0}, "window_size"),
        ({"checkpoint_interval_jobs": 0}, "checkpoint_interval_jobs"),
    ],
)
def test_a_bad_config_is_refused_before_any_input_is_read(world, config, words):
    items = iter([manifest(1)])

    with pytest.raises(ns.SetupError, match=words):
        world.process(items, config)
    assert (list(items), list(world.state.list())) == ([manifest(1)], [])


@pytest.mark.parametrize(
    "policy", [{"max_attempts": 0}, {"base_delay_ms": 0}, {"max_delay_ms": 99}, {"max_delay_ms": 7 * 86_400_000 + 1}]
)
def test_a_bad_retry_policy_is_refused(policy):
    with pytest.raises(ns.SetupError):
        ns.RetryPolicy(**policy)


def count_mark_reads(world, monkeypatch):
    reads, read = [], world.state.read
    monkeypatch.setattr(world.state, "read", lambda key: (key.startswith("marks/") and reads.append(key)) or read(key))
    return reads


def test_repeated_input_is_recognised_from_the_earlier_ledger(world, monkeypatch):
    items = [manifest(number) for number in range(3000)]
    world.process(items, {"run_id": "earlier"})
    items[2000:2001] = [manifest("new"), manifest(2000, data="corrected")]
    reads = count_mark_reads(world, monkeypatch)

    summary = world.process(items)

    assert (summary.skipped_by_idempotency, summary.commit_receipts, summary.dead_lettered) == (2999, 1, 1)
    assert world.rows()[-1].receipt == ns.Marks(world.state).receipt_for(world.rows()[-1].idempotency_key)
    assert len(reads) < 600


def test_another_watermark_is_not_mistaken_for_a_repeat(world):
    items = [manifest(number) for number in range(600)]
    world.process(items[:500], {"run_id": "final"})
    world.process(items[500:], {"run_id": "draft", "watermark": "DRAFT"})

    world.process(items)

    assert [row.attempts for row in world.rows()] == [0] * 500 + [1] * 100


def test_marks_suffice_once_the_earlier_ledger_is_gone(world):
    items = [manifest(number) for number in range(600)]
    world.process(items, {"run_id": "earlier"})
    for info in list(world.state.list("runs/")):
        world.state.delete(info.key)

    assert world.process(items).skipped_by_idempotency == 600


def test_a_version_is_replaced_only_once_its_event_is_durable(world, monkeypatch):
    offsets, replace = [], world.target.replace

    def noting(*args, **options):
        offsets.append(world.checkpoint.committed_offset)
        return replace(*args, **options)

    monkeypatch.setattr(world.target, "replace", noting)
    world.process([manifest(1, data=version, overwrite=True) for version in range(4)])

    assert offsets == [1, 2, 3]
