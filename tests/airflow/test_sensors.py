import asyncio
import json
from pydoc import locate

import pytest
from airflow.sdk.exceptions import AirflowFailException, AirflowRescheduleException, AirflowSensorTimeout, TaskDeferred

from airflow_provider_nextstream.model.errors import StoreError
from airflow_provider_nextstream.operators import NextStreamRelayOperator, NextStreamRunOperator
from airflow_provider_nextstream.sensors import NextStreamOutboxSensor, NextStreamSourceSensor
from airflow_provider_nextstream.triggers import NextStreamSourceTrigger
from tests.support.runs import Site, manifest

ONE_POKE = {"timeout": 0, "poke_interval": 0.01}
MODES = [{}, {"mode": "reschedule"}, {"deferrable": True}]


def deferred(run, task):
    """The trigger as the triggerer would rebuild it."""
    with pytest.raises(TaskDeferred) as caught:
        run.execute(task)
    path, arguments = caught.value.trigger.serialize()
    return locate(path)(**json.loads(json.dumps(arguments)))


def event_after(trigger, change):
    """The trigger's event, which must not come before the change."""

    async def wait():
        event = asyncio.ensure_future(anext(trigger.run()))
        await asyncio.sleep(0.1)
        assert not event.done()
        await asyncio.to_thread(change)
        return (await asyncio.wait_for(event, 60)).payload

    return asyncio.run(wait())


def first_event(task):
    async def wait():
        return (await anext(task.make_trigger({}).run())).payload

    return asyncio.run(wait())


def test_poking_rescheduling_and_deferring_give_the_same_answer(run, site):
    def sensor(**arguments):
        return run.add(
            NextStreamOutboxSensor, consumer="mailer", state_uri=f"{site.root}/state", **ONE_POKE | arguments
        )

    with pytest.raises(AirflowSensorTimeout):
        run.execute(sensor())
    with pytest.raises(AirflowRescheduleException):
        run.execute(sensor(mode="reschedule", timeout=60))
    waiting = sensor(deferrable=True)
    trigger = deferred(run, waiting)
    assert waiting.execute_complete({}, event_after(trigger, site.run))["run_ids"] == ["run"]

    answer = {"consumer": "mailer", "events": 3, "run_ids": ["run"]}
    assert trigger.check() == run.execute(sensor()) == run.execute(sensor(deferrable=True)) == answer
    assert run.execute(sensor(mode="reschedule")) == answer

    run.execute(run.add(NextStreamRelayOperator, consumer="mailer", state_uri=f"{site.root}/state", sink=repr))
    assert trigger.check() is None
    with pytest.raises(AirflowSensorTimeout):
        run.execute(sensor())


@pytest.mark.parametrize("run_id", [None, "invoices-{{ ds }}"])
def test_it_can_wait_for_a_task_that_has_not_started(run, site, run_id):
    site.run(target_uri=f"{site.root}/another")
    render = run.add_render(site, run_id=run_id)
    trigger = deferred(run, run.add(NextStreamOutboxSensor, consumer="a", run_task_id="render", deferrable=True))

    summary = run.execute(render)
    assert trigger.check()["run_ids"] == [summary["run_id"]]


def test_only_the_chosen_statuses_count(run, site):
    def poke():
        arguments = {"consumer": "alerts", "statuses": "dead_lettered", "state_uri": f"{site.root}/state"}
        return run.execute(run.add(NextStreamOutboxSensor, **arguments, **ONE_POKE))

    site.run()
    with pytest.raises(AirflowSensorTimeout):
        poke()
    site.write("b.jsonl", [manifest(4, output="/4.pdf")])
    site.run()
    assert poke()["events"] == 1


@pytest.mark.parametrize("in_s3", [False, True])
def test_the_source_sensor_waits_for_the_marker_itself(run, s3, tmp_path, in_s3):
    site = Site(s3.uri() if in_s3 else tmp_path)
    task = run.add(NextStreamSourceSensor, source_uri=f"{site.root}/source/{{{{ ds }}}}", deferrable=True, **ONE_POKE)
    trigger = deferred(run, task)
    for near_miss in ("2026-07-31/_SUCCESS.tmp", "2026-07-31/part/_SUCCESS", "2026-07-31-old/_SUCCESS"):
        site.write(near_miss, b"")

    event = event_after(trigger, lambda: site.write("2026-07-31/_SUCCESS", b""))
    assert task.execute_complete({}, event) == {"marker": f"{site.root}/source/2026-07-31/_SUCCESS"}


@pytest.mark.parametrize("mode", MODES)
def test_a_mistake_fails_the_task_in_every_mode_even_under_soft_fail(run, s3, mode):
    task = run.add(NextStreamSourceSensor, source_uri="s3://mistyped-bucket/a/", soft_fail=True, **mode)
    with pytest.raises(AirflowFailException, match="does not exist"):
        run.execute(task)

    with pytest.raises(AirflowFailException, match="does not exist"):
        task.resume_execution("execute_complete", {"event": first_event(task)}, {})


@pytest.mark.parametrize("mode", MODES)
def test_a_passing_fault_is_retried_in_every_mode_even_under_soft_fail(run, monkeypatch, mode):
    def unreachable(trigger):
        raise StoreError("S3 is away")

    monkeypatch.setattr(NextStreamSourceTrigger, "check", unreachable)
    task = run.add(NextStreamSourceSensor, source_uri="s3://acme/a/", soft_fail=True, **mode)
    with pytest.raises(StoreError, match="away"):
        run.execute(task)
    with pytest.raises(StoreError, match="away"):
        task.resume_execution("execute_complete", {"event": first_event(task)}, {})


def test_it_does_not_wait_for_a_run_that_will_never_come(run):
    places = {"source_uri": "s3://acme/a/", "state_uri": "s3://acme/state/"}
    NextStreamRunOperator.partial(task_id="render", dag=run.dag, **places).expand(target_uri=["s3://b/", "s3://c/"])
    run.add(NextStreamSourceSensor, "exported", source_uri="s3://acme/a/")
    for named, message in (("render", "is mapped"), ("exported", "makes no run")):
        with pytest.raises(AirflowFailException, match=message):
            run.execute(run.add(NextStreamOutboxSensor, consumer="a", run_task_id=named, soft_fail=True))
