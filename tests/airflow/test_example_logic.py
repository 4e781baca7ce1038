"""What the example DAGs decide, seen without starting Airflow."""

import re
import runpy
from datetime import UTC, datetime, timedelta

import pytest
from airflow.sdk import DAG, Asset

from airflow_provider_nextstream.outbox.pruning import prune
from airflow_provider_nextstream.outbox.reconcile import reconcile
from demo.cluster import ROOT
from tests.support.ledgers import SteppedClock, write_attempt
from tests.support.runs import manifest

EXAMPLES = {path.stem: path.read_text() for path in sorted((ROOT / "dags").glob("*.py"))}
EXAMPLES["manual"] = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/operators.md").read_text(), re.S | re.M)[0]


@pytest.fixture
def example(monkeypatch, tmp_path):
    def load(name):
        dags, enter = [], DAG.__enter__
        monkeypatch.setattr(DAG, "__enter__", lambda dag: dags.append(dag) or enter(dag))
        path = tmp_path / f"{name}.py"
        path.write_text(EXAMPLES[name])
        runpy.run_path(str(path))
        return dags[0]

    return load


def fails_the_dag_run(task):
    """Airflow looks only at the last tasks, and these two rules pass a failure on."""
    heirs = [it for it in task.downstream_list if it.trigger_rule in ("all_success", "none_failed")]
    return not task.downstream_list or any(map(fails_the_dag_run, heirs))


@pytest.mark.parametrize("name", EXAMPLES)
def test_any_failed_task_fails_the_dag_run(example, name):
    assert [task.task_id for task in example(name).tasks if not fails_the_dag_run(task)] == []


@pytest.mark.parametrize("name", ["nightly_invoices", "sharded_invoices", "invoices_from_export"])
def test_a_failed_render_still_starts_the_mail(example, name):
    heirs = example(name).get_task("render").downstream_list
    assert any(Asset("invoices") in it.outlets and it.trigger_rule in ("one_failed", "all_done") for it in heirs)


def test_each_ended_run_is_reconciled_after_each_change_whatever_became_of_its_events(example, site):
    task = example("reconcile_outbox").get_task("runs_due")
    assert task.trigger_rule == "none_failed"

    def due():
        return task.python_callable(f"{site.root}/state")

    site.run()
    assert due() == ["run"]
    reconcile(site.state, "run")
    assert due() == []
    site.write("b.jsonl", [manifest(4)])
    site.run()
    assert due() == ["run"]
    prune(site.state, timedelta(0), delete=True)
    assert due() == []

    for run_id, age in (("going", timedelta(hours=1)), ("abandoned", timedelta(days=2))):
        clock = SteppedClock()
        clock.moment = datetime.now(UTC) - age
        write_attempt(site.state, site.settings(run_id=run_id), clock, until=1, total=2)
    assert due() == ["abandoned"]
