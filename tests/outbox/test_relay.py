import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_provider_nextstream.model.errors import RunInterruptedError, SetupError
from airflow_provider_nextstream.model.run_ref import RunRef, Shard
from airflow_provider_nextstream.outbox.consumers import Consumer, known_consumers
from airflow_provider_nextstream.outbox.parking import ParkedEvents
from airflow_provider_nextstream.outbox.relay import Relay
from airflow_provider_nextstream.outbox.sinks.protocol import EventRefusedError
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.stores.memory import MemoryStore
from tests.support.outbox import Counting, append, event, relayed
from tests.support.runs import manifest


def offsets(events):
    return [it.source_offset for it in events]


def refusing(*refused, into):
    def receive(event):
        if (event.run_id, event.source_offset) in refused:
            raise EventRefusedError("No such customer.")
        into.append(event)

    return CallableSink(receive)


def test_each_consumer_gets_each_event_once_and_in_order(state):
    append(state, "ccsdcccsc")

    assert offsets(relayed(state)) == [1, 2, 4, 5, 6, 7, 9]
    assert relayed(state) == []
    assert offsets(relayed(state, "archive", statuses=["committed"])) == [1, 2, 5, 6, 7, 9]
    assert [it.name for it in known_consumers(state)] == ["archive", "mailer"]


def test_a_run_is_relayed_while_it_goes_but_never_past_its_checkpoint(state):
    older = RunJournal(state, RunRef("run"))
    older.save([event(1)])
    assert offsets(relayed(state)) == [1]

    newer = RunJournal(state, RunRef("run"))
    with pytest.raises(Exception, match="taken run"):
        older.save([event(2), event(3)])
    assert relayed(state) == []

    newer.save([event(2)])
    assert offsets(relayed(state)) == [2]


def test_a_look_at_one_status_loses_no_other(state):
    append(state, "cdc")

    assert offsets(relayed(state, statuses=["dead_lettered"])) == [2]
    assert Consumer(state, "mailer").lag().events == 0
    assert offsets(relayed(state)) == [1, 3]


def test_the_parent_id_covers_its_shards(site):
    site.write("a.jsonl", map(manifest, range(12)))
    for index in range(3):
        site.run(shard=Shard(index, 3))
    site.run(run_id="run2", emit_skipped_completions=True)

    assert Consumer(site.state, "mailer").lag().runs == {"run": 12, "run2": 12}
    assert relayed(site.state, run_id="run") == site.rows()
    assert Consumer(site.state, "mailer").lag().runs == {"run2": 12}


def test_a_failing_sink_is_offered_the_same_event_next(state):
    append(state, "c" * 10)
    received = []

    def fail_at_seven(event):
        if event.source_offset == 7:
            raise ConnectionError
        received.append(event)

    with pytest.raises(ConnectionError):
        Relay(state, "mailer", CallableSink(fail_at_seven)).deliver()

    assert Consumer(state, "mailer").lag().events == 4
    assert offsets(received + relayed(state)) == list(range(1, 11))


def test_the_cursor_is_never_more_than_a_batch_behind_and_never_ahead(state):
    append(state, "c" * 20)
    unsaved = []

    def compare(event):
        unsaved.append(event.source_offset - (20 - Consumer(state, "mailer").lag("run").events))

    Relay(state, "mailer", CallableSink(compare), batch_size=3).deliver()

    assert (min(unsaved), max(unsaved)) == (1, 3)


def test_a_relay_that_is_overtaken_goes_on_from_where_the_other_stands(state):
    append(state, "c" * 12)
    first, second = [], []

    def let_another_pass(event):
        first.append(event)
        if event.source_offset == 1:
            Relay(state, "mailer", refusing(("run", 9), into=second)).deliver()

    Relay(state, "mailer", CallableSink(let_another_pass), batch_size=2).deliver()

    assert (offsets(first), offsets(second)) == ([1, 2, 9, 10, 11, 12], list(range(1, 9)))


def test_a_rewind_during_a_relay_is_not_undone(state):
    append(state, "c" * 6)
    received = []

    def rewind_once(event):
        received.append(event)
        if len(received) == 3:
            Consumer(state, "mailer").rewind()

    Relay(state, "mailer", CallableSink(rewind_once), batch_size=2).deliver()

    assert offsets(received) == [1, 2, 3, 4, 1, 2, 3, 4, 5, 6]


def test_a_refused_event_is_named_and_holds_back_only_its_run(state):
    append(state, "ccc")
    append(state, "cc", "later")
    received = []

    result = Relay(state, "mailer", refusing(("run", 2), into=received)).deliver()

    assert [it.event_id.split(":")[:2] for it in received] == [["run", "1"], ["later", "1"], ["later", "2"]]
    assert "'run:2:key-2:committed' (job 'inv-2') was refused: No such customer." in result.faults[0]
    assert Consumer(state, "mailer").lag().runs == {"run": 2}


def test_a_parked_event_is_kept_until_it_is_accepted(state):
    append(state, "ccc")
    received = []
    relay = Relay(state, "mailer", refusing(("run", 2), into=received), park=True)

    result = relay.deliver()
    assert (result.delivered, result.parked, result.faults) == (2, 1, [])
    assert relay.deliver_parked().faults
    assert [it.reason for it in ParkedEvents(state, "mailer").all("run")] == ["No such customer."]
    with pytest.raises(SetupError, match="parked"):
        Consumer(state, "mailer").forget()

    Relay(state, "mailer", CallableSink(received.append)).deliver_parked()
    assert (offsets(received), ParkedEvents(state, "mailer").count()) == ([1, 3, 2], 0)


def test_a_damaged_run_holds_back_no_other(state):
    append(state, "cc")
    state.delete(next(info.key for info in state.list("runs/")))
    append(state, "c", "later")
    received = []

    result = Relay(state, "mailer", CallableSink(received.append)).deliver()

    assert [it.run_id for it in received] == ["later"]
    assert "is damaged" in result.faults[0]


def test_a_run_that_was_deleted_and_begun_again_is_delivered_from_its_start(state):
    append(state, "ccc")
    relayed(state)
    for info in [*state.list("runs/"), *state.list("checkpoints/")]:
        state.delete(info.key)
    append(state, "cc")

    assert offsets(relayed(state)) == [1, 2]


def test_error_text_can_be_left_out(site):
    site.write("a.jsonl", [b"{broken"])
    site.run()

    [plain], [full] = relayed(site.state, "partner", include_error_text=False), relayed(site.state)

    assert (plain.error_code, plain.error_message) == (full.error_code, None)
    assert full.error_message


def test_stopping_saves_the_cursor(state):
    append(state, "ccc")
    stop = threading.Event()

    with pytest.raises(RunInterruptedError):
        Relay(state, "mailer", CallableSink(lambda event: stop.set()), stop=stop).deliver()

    assert offsets(relayed(state)) == [2, 3]


def test_a_function_that_would_do_nothing_is_refused(state):
    async def send(event):
        pass

    append(state, "c")
    with pytest.raises(SetupError, match="async"):
        Relay(state, "mailer", CallableSink(send)).deliver()
    assert Consumer(state, "mailer").lag().events == 1


def test_an_idle_look_costs_the_same_after_many_runs(state):
    for number in range(300):
        append(state, "cd" if number % 2 else "s", f"run-{number}")
    relayed(state, statuses=["committed"])
    counting = Counting(state)

    assert Consumer(counting, "mailer").lag().events == 0
    assert sorted(method for method, _ in counting.requests) == ["list", "list", "read", "read"]

    append(state, "cc", "run-7")
    assert Consumer(counting, "mailer").lag().runs == {"run-7": 2}
    assert Consumer(counting, "mailer").lag(statuses=["dead_lettered"]).events == 150
    assert Consumer(counting, "mailer").lag("not yet begun").events == 0
    assert not [key for _, key in counting.requests if key.startswith("runs/")]


def test_a_forgotten_consumer_leaves_nothing(state):
    append(state, "c")
    relayed(state)

    Consumer(state, "mailer").forget()

    assert list(state.list("consumers/")) == []


STATUSES = st.sets(st.sampled_from(["committed", "skipped", "dead_lettered"]), min_size=1)
STEPS = st.one_of(
    st.tuples(st.just("append"), st.text("csd", max_size=9), st.booleans()),
    st.tuples(st.just("relay"), STATUSES, st.integers(1, 12)),
    st.tuples(st.just("rewind"), st.integers(0, 15), st.none()),
)


@given(st.lists(STEPS, min_size=4, max_size=14))
def test_lag_and_delivery_agree_with_a_plain_model(steps):
    state, events, served, rows = MemoryStore(), {}, set(), 0
    append(state, "")
    Relay(state, "c", refusing(into=[])).deliver()
    for step, first, second in steps:
        if step == "append":
            append(state, first, emits_skipped=second)
            events |= {rows + n: letter for n, letter in enumerate(first, 1) if second or letter != "s"}
            rows += len(first)
        elif step == "rewind":
            Consumer(state, "c").rewind("run", first)
            served = {offset for offset in served if offset <= first}
        else:
            owed = [n for n, letter in events.items() if n not in served and letter in {it[0] for it in first}]
            assert Consumer(state, "c").lag(statuses=first).events == len(owed)
            received = []
            sink = refusing(*(("run", offset) for offset in owed[second:]), into=received)
            Relay(state, "c", sink, statuses=first, batch_size=2).deliver()
            assert offsets(received) == owed[:second]
            served.update(owed[:second])


def test_what_only_reads_state_loads_no_engine_renderer_or_airflow():
    modules = ", ".join(f"airflow_provider_nextstream.outbox.{it}" for it in ("relay", "report", "dead_letters"))
    code = f"import sys, {modules}, airflow_provider_nextstream.outbox.reconcile; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    heavy = ("airflow.", "fpdf", "airflow_provider_nextstream.engine", "airflow_provider_nextstream.render")
    assert [name for name in loaded if name.startswith(heavy)] == []
