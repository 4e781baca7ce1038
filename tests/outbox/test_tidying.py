"""Dead letters by cause, dismissing and pruning."""

from datetime import timedelta

import pytest

from airflow_provider_nextstream.model.errors import SetupError, StoreError
from airflow_provider_nextstream.model.run_ref import RunRef, Shard
from airflow_provider_nextstream.outbox.consumers import Consumer
from airflow_provider_nextstream.outbox.dead_letters import dead_letters_of, group_by_cause
from airflow_provider_nextstream.outbox.dismissal import dismiss
from airflow_provider_nextstream.outbox.pruning import prune
from airflow_provider_nextstream.outbox.reconcile import reconcile
from airflow_provider_nextstream.state.journal import RunJournal
from airflow_provider_nextstream.state.status import load_statuses
from tests.support.outbox import relayed, run_without_checkpointing
from tests.support.runs import manifest

ANY_AGE = timedelta()


def failing(number):
    return manifest(number, data={"fail": True})


def keys(site):
    return {info.key for info in site.state.list()}


def test_dead_letters_are_grouped_by_cause_whatever_their_particulars(site):
    site.write("a.jsonl", [failing(1), b'{"job_id": x', b'{"job_id":     x', manifest(2, tempalte="a")])
    site.run()

    causes = group_by_cause(dead_letters_of(site.state, "run"))

    assert [[it.source_line for it in cause.records] for cause in causes] == [[2, 3], [1], [4]]
    assert all(cause.remedy for cause in causes)


def test_a_dismissed_letter_stays_closed_and_fails_nothing(site):
    site.write("a.jsonl", [failing(1), failing(2)])
    site.run()

    dismiss(site.state, "run", "Order cancelled", job_ids=["inv-1"])
    assert [it.job_id for it in site.dead_letters()] == ["inv-2"]
    dismiss(site.state, "run", "A duplicate", everything=True)

    assert reconcile(site.state, "run").ok
    assert site.run().faults == []
    reasons = [it.resolution.reason for it in site.dead_letters(include_resolved=True)]
    assert reasons == ["Order cancelled", "A duplicate"]


@pytest.mark.parametrize(
    ("reason", "choice", "message"),
    [
        (" ", {"everything": True}, "reason"),
        ("Why", {}, "Say which"),
        ("Why", {"everything": True, "code": "SPEC-RENDER-EXCEPTION"}, "Say which"),
        ("Why", {"job_ids": ["inv-1", "inv-99"]}, "'inv-99'"),
        ("Why", {"offsets": [1]}, "Name the shard"),
    ],
)
def test_an_unclear_dismissal_dismisses_nothing(site, reason, choice, message):
    site.write("a.jsonl", map(failing, range(8)))
    for index in range(2):
        site.run(shard=Shard(index, 2))

    with pytest.raises(SetupError, match=message):
        dismiss(site.state, "run", reason, **choice)

    assert len(site.dead_letters()) == 8
    assert [it.run_id for it in dismiss(site.state, "run", "Why", offsets=[1], shard=1)] == ["run#shard-1-of-2"]


def test_dismissing_does_not_stop_a_live_run(site):
    site.write("a.jsonl", [failing(1)])
    site.run()
    live = RunJournal(site.state, RunRef("run"))

    with pytest.raises(SetupError, match="seems to be at work"):
        dismiss(site.state, "run", "Why", everything=True)

    assert live.save().totals.open_dead_letters == 1


def test_pruning_is_dry_by_default_and_spares_young_runs(site):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    before = keys(site)

    assert [it.objects for it in prune(site.state, ANY_AGE)] == [1]
    assert prune(site.state, timedelta(days=1), delete=True) == []
    assert keys(site) == before


def test_a_pruned_run_goes_on_where_it_was(site):
    site.write("a.jsonl", [manifest(1), failing(2)])
    site.run()
    dismiss(site.state, "run", "Order cancelled", everything=True)
    relayed(site.state)
    published = site.published()

    prune(site.state, ANY_AGE, delete=True)

    assert not [key for key in keys(site) if "/ledger/" in key or "/dead-letters/" in key]
    assert (site.published(), Consumer(site.state, "new").lag().events) == (published, 0)
    assert load_statuses(site.state, "run")[0].complete
    with pytest.raises(SetupError, match="pruned"):
        reconcile(site.state, "run")

    site.write("b.jsonl", [manifest(3)])
    site.run()
    for consumer in ("mailer", "new"):
        assert [it.source_offset for it in relayed(site.state, consumer)] == [3]
        assert Consumer(site.state, consumer).lag().events == 0
    assert reconcile(site.state, "run", deep=True).faults == []
    assert site.run(run_id="again").summary.commit_receipts == 0


def test_what_is_still_needed_is_kept(site):
    for name, line in {"served": manifest(1), "failed": failing(2), "owed": manifest(3), "dead": manifest(4)}.items():
        site.write(f"{name}/a.jsonl", [line])
        site.run(run_id=name, source_uri=f"{site.root}/source/{name}/")
    site.write("dead/b.jsonl", [manifest(5)])
    run_without_checkpointing(site, run_id="dead", source_uri=f"{site.root}/source/dead/")
    for name in ("served", "failed", "dead"):
        relayed(site.state, run_id=name)

    outcomes = {it.run_id: it.kept_because for it in prune(site.state, ANY_AGE, delete=True)}

    assert outcomes == {
        "served": None,
        "failed": "it has open dead letters",
        "owed": "it has events that are not yet delivered to 'mailer'",
        "dead": "it is not finished",
    }
    assert [len(site.rows(name)) for name in ("served", "failed", "owed", "dead")] == [0, 1, 1, 1]


def test_a_prune_that_was_cut_short_is_completed(site, monkeypatch):
    def fail(key):
        raise StoreError("The store has gone away.")

    site.write("a.jsonl", [manifest(1)])
    site.run()
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(site.state, "delete", fail)
        prune(site.state, ANY_AGE, delete=True)

    assert [it.objects for it in prune(site.state, ANY_AGE, delete=True)] == [1]
    assert prune(site.state, ANY_AGE) == []


def test_a_look_at_another_status_hides_no_waiting_event(site):
    site.write("a.jsonl", [manifest(1)])
    site.run()
    relayed(site.state, statuses=["committed"])
    site.write("b.jsonl", [manifest(2)])
    site.run()

    relayed(site.state, statuses=["dead_lettered"])

    assert Consumer(site.state, "mailer").lag().events == 1
    assert reconcile(site.state, "run", consumers=["mailer"]).undelivered == {"mailer": 1}
    assert "not yet delivered" in prune(site.state, ANY_AGE, delete=True)[0].kept_because
    assert [it.job_id for it in relayed(site.state, statuses=["committed"])] == ["inv-2"]
    assert prune(site.state, ANY_AGE)[0].kept_because is None


def test_two_first_relays_at_once_both_leave_their_statuses(state, monkeypatch):
    create = state.create

    def after_the_other(*args, **options):
        monkeypatch.undo()
        relayed(state, statuses=["committed"])
        return create(*args, **options)

    monkeypatch.setattr(state, "create", after_the_other)
    relayed(state, statuses=["dead_lettered"])

    assert Consumer(state, "mailer").statuses == {"committed", "dead_lettered"}


def test_pruned_rows_are_no_lag(site):
    site.write("a.jsonl", map(manifest, range(5)))
    site.run()
    relayed(site.state)
    prune(site.state, ANY_AGE, delete=True)
    site.write("b.jsonl", [manifest(5)])
    site.run()
    Consumer(site.state, "mailer").rewind()

    assert reconcile(site.state, "run", consumers=["new"]).undelivered == {"mailer": 1, "new": 1}
    assert [it.source_offset for it in relayed(site.state)] == [6]
