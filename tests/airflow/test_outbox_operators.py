"""The operators that follow a run: relay, reconcile, redrive and announce."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from airflow.sdk import Asset, task_group
from airflow.sdk.exceptions import AirflowFailException

from airflow_provider_nextstream.operators import (
    NextStreamAnnounceOperator,
    NextStreamReconcileOperator,
    NextStreamRedriveOperator,
    NextStreamRelayOperator,
)
from airflow_provider_nextstream.outbox.sinks.protocol import EventRefusedError
from demo.cluster import aws_connection
from tests.support.gateway import Gateway
from tests.support.outbox import SECRET, webhook
from tests.support.runs import manifest


def relay(run, sink, **arguments):
    arguments = {"consumer": "mailer", "run_task_id": "render"} | arguments
    return run.execute(run.add(NextStreamRelayOperator, sink=sink, **arguments))


def follow(run, kind, **arguments):
    return run.execute(run.add(kind, **{"run_task_id": "render"} | arguments))


def test_a_task_id_gives_the_state_and_the_run(run, site):
    run.render(site, run_id="july")
    site.run(run_id="another", target_uri=f"{site.root}/elsewhere")
    events = []

    assert relay(run, events.append)["delivered"] == 3
    assert relay(run, events.append)["delivered"] == 0
    assert {event.run_id for event in events} == {"july"}
    assert run.xcom("task", "nextstream")["run_id"] == "july"
    assert relay(run, events.append, run_task_id=None, state_uri=f"{site.root}/state")["delivered"] == 3


def test_a_task_that_is_mapped_over_sources_is_followed_in_each(run, site):
    for index in range(2):
        run.execute(run.add_render(site, target_uri=f"{site.root}/out-{index}"), map_index=index, mapped=2)
    assert [it["delivered"] for it in relay(run, lambda event: None)["runs"]] == [3, 3]


def test_in_a_mapped_task_group_each_copy_follows_its_own_run(run, site):
    events = []

    @task_group(dag=run.dag)
    def tenant(name):
        run.add_render(site)
        run.add(NextStreamRelayOperator, "mail", consumer="mailer", run_task_id="tenant.render", sink=events.append)

    with run.dag:
        tenant.expand(name=["a", "b"])
    render, mail = run.dag.get_task("tenant.render"), run.dag.get_task("tenant.mail")
    for index in range(2):
        render.target_uri = f"{site.root}/out-{index}"
        run.execute(render, map_index=index, mapped=2)

    assert run.execute(mail, map_index=1, mapped=2)["delivered"] == 3
    assert {event.run_id for event in events} == {f"{run.default_id('tenant.render')}/1"}
    run.xcoms.clear()  # as when the task is tried again
    assert run.execute(mail, map_index=0, mapped=2)["delivered"] == 3


def test_events_are_not_relayed_to_the_workers_own_folder(run, site, monkeypatch):
    monkeypatch.chdir(site.root)
    run.render(site)
    with pytest.raises(AirflowFailException, match="sink is 'acme/events/', a path under"):
        relay(run, "acme/events/")


def test_a_run_must_be_named_once_and_rightly(run, site):
    with pytest.raises(ValueError, match="not both"):
        run.add(NextStreamReconcileOperator, run_id="a", run_task_id="b")
    with pytest.raises(AirflowFailException, match="Name the run"):
        follow(run, NextStreamReconcileOperator, run_task_id=None)
    with pytest.raises(AirflowFailException, match="no task 'render'"):
        follow(run, NextStreamReconcileOperator)
    run.add_render(site)
    with pytest.raises(AirflowFailException, match="There is no run 'billing/render/"):
        follow(run, NextStreamReconcileOperator)


def test_a_refused_event_fails_the_task_until_it_is_parked(run, site):
    def choosy(event):
        if event.job_id == "inv-1":
            raise EventRefusedError("no address")

    run.render(site)
    with pytest.raises(AirflowFailException, match="inv-1"):
        relay(run, choosy)
    assert run.xcom("task")["delivered"] == 1
    assert relay(run, choosy, park=True)["parked"] == 1
    assert relay(run, lambda event: None, parked=True)["delivered"] == 1


def test_a_sinks_own_exception_is_left_to_retry(run, site):
    run.render(site)
    with pytest.raises(ZeroDivisionError):
        relay(run, lambda event: 1 / 0)


def test_a_queue_is_reached_through_its_connection(run, site, moto_server, connect):
    sqs = moto_server.client_for("sqs")
    url = sqs.create_queue(QueueName="operator-mail")["QueueUrl"]
    connect("queues", aws_connection(moto_server.endpoint))
    site.write("b.jsonl", [b"{broken"])
    run.render(site, max_dead_letters=1)

    relay(run, "sqs:{{ 'operator' }}-mail", sink_conn_id="queues", statuses="committed")
    messages = sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10)["Messages"]
    assert sorted(json.loads(it["Body"])["job_id"] for it in messages) == ["inv-0", "inv-1", "inv-2"]


@pytest.mark.parametrize("sink", ["webhook:/events", "{url}/events"])
def test_a_webhook_takes_its_host_headers_and_secret_from_its_connection(run, site, connect, sink):
    run.render(site)
    with webhook() as receiver, Gateway(SimpleNamespace(port=receiver.server_port)) as server:
        connect("mail", conn_type="http", host=server.endpoint, password=SECRET, extra={"X-Tenant": "acme"})
        relay(run, sink.format(url=server.endpoint), sink_conn_id="mail")

    assert [(it.path, it.headers["x-tenant"]) for it in server.requests] == [("/events", "acme")] * 3
    assert not any("authorization" in it.headers for it in server.requests)
    assert [event["job_id"] for event in receiver.events] == ["inv-0", "inv-1", "inv-2"]


@pytest.mark.parametrize(
    ("conn_id", "message"), [(None, "needs sink_conn_id"), ("mial", "no Airflow connection"), ("mail", "no login")]
)
def test_a_webhook_never_goes_unsigned_or_gives_its_secret_away(run, site, connect, conn_id, message):
    connect("mail", conn_type="http", host="http://127.0.0.1:9", login="user", password=SECRET)
    run.render(site)
    with pytest.raises(AirflowFailException, match=message):
        relay(run, "webhook:/events", sink_conn_id=conn_id)


def test_reconcile_fails_on_a_missing_document_and_repairs_it(run, site):
    run.render(site)
    follow(run, NextStreamReconcileOperator, deep=True)
    site.target.delete("1.pdf")

    with pytest.raises(AirflowFailException, match="Missing documents: 1"):
        follow(run, NextStreamReconcileOperator)
    assert run.xcom("task")["ok"] is False
    assert follow(run, NextStreamReconcileOperator, repair=True)["ok"] is True
    assert "1.pdf" in site.published()


def test_reconcile_waits_only_on_the_consumers_that_it_is_given(run, site):
    run.render(site)
    with pytest.raises(AirflowFailException, match="mailer"):
        follow(run, NextStreamReconcileOperator, consumers="mailer")
    relay(run, f"{site.root}/events")
    follow(run, NextStreamReconcileOperator, consumers="mailer")
    assert len(list(Path(site.root, "events").rglob("*.json"))) == 3


def test_reconcile_notices_a_shard_that_never_ran(run, site):
    run.execute(run.add_render(site, shards=2, shard=0), map_index=0, mapped=2)
    with pytest.raises(AirflowFailException, match=r"(?i)shard"):
        follow(run, NextStreamReconcileOperator)


def test_sigterm_breaks_reconcile_off(run, site, monkeypatch):
    run.render(site)
    task = run.add(NextStreamReconcileOperator, run_task_id="render")
    monkeypatch.setattr("airflow_provider_nextstream.outbox.reconcile.reconcile", lambda *a, **k: task.on_kill())
    with pytest.raises(SystemExit, match="told to stop"):
        run.execute(task)
    task.on_kill()  # after an execution_timeout Airflow calls it again, and it must not hide that error


def test_a_sigterm_before_the_work_begins_is_not_forgotten(run, site):
    run.render(site)
    task = run.add(NextStreamReconcileOperator, run_task_id="render")
    task.on_kill()
    with pytest.raises(SystemExit, match="told to stop"):
        run.execute(task)


def test_a_failed_run_is_announced_and_then_redriven(run, site, tmp_path):
    outage = tmp_path / "outage"
    outage.touch()
    site.write("b.jsonl", [manifest(9, data={"fail_while": str(outage)})])
    with pytest.raises(AirflowFailException):
        run.render(site)

    invoices = Asset("invoices")
    follow(run, NextStreamAnnounceOperator, outlets=[invoices])
    assert [run.outlet_events[invoices].extra[it] for it in ("committed", "open_dead_letters")] == [3, 1]

    with pytest.raises(AirflowFailException, match="1 dead letter is open"):
        follow(run, NextStreamRedriveOperator)
    outage.unlink()
    assert follow(run, NextStreamRedriveOperator)["open_dead_letters"] == 0
    assert "9.pdf" in site.published()
