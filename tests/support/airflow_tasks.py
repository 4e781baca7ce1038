"""Calling operators directly, with just enough of a task instance around them. Real Airflow is in demo/cluster.py."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from types import SimpleNamespace

from airflow.sdk import DAG

from airflow_provider_nextstream.operators import NextStreamRunOperator
from tests.support.renderers import TRIVIAL


@dataclass
class DirectRun:
    """One run of a DAG whose tasks the test executes by hand."""

    dag: DAG = field(default_factory=lambda: DAG("billing"))
    run_id: str = "manual__2026-07-31T00:00:00+00:00"
    xcoms: dict = field(default_factory=dict)  # by task id, key and map index
    outlet_events: dict = field(default_factory=lambda: defaultdict(lambda: SimpleNamespace(extra={})))

    def add(self, kind, task_id="task", **arguments):
        self.dag.task_dict.pop(task_id, None)
        self.dag.task_group.children.pop(task_id, None)
        self.dag.task_group.used_group_ids.discard(task_id)
        return kind(task_id=task_id, dag=self.dag, **arguments)

    def add_render(self, site, task_id="render", **arguments):
        places = {f"{name}_uri": f"{site.root}/{name}/" for name in ("source", "target", "state")}
        return self.add(NextStreamRunOperator, task_id, **places | {"renderer": TRIVIAL, "workers": 0} | arguments)

    def render(self, site, task_id="render", **arguments):
        return self.execute(self.add_render(site, task_id, **arguments))

    def execute(self, task, map_index=-1, mapped=1, **variables):
        """Render the task's fields and execute it, as one of `mapped` instances."""
        ti = _TaskInstance(self, self.dag.dag_id, task.task_id, self.run_id, map_index, mapped)
        context = {"ti": ti, "task": task, "ds": "2026-07-31", "outlet_events": self.outlet_events} | variables
        task.render_template_fields(context)
        return json.loads(json.dumps(task.execute(context)))

    def xcom(self, task_id, key="return_value", map_index=-1):
        return self.xcoms[task_id, key, map_index]

    def default_id(self, task_id="render"):
        return f"{self.dag.dag_id}/{task_id}/{self.run_id}"


@dataclass
class _TaskInstance:
    run: DirectRun
    dag_id: str
    task_id: str
    run_id: str
    map_index: int
    mapped: int

    def xcom_push(self, key, value):
        self.run.xcoms[self.task_id, key, self.map_index] = json.loads(json.dumps(value))

    def get_first_reschedule_date(self, context):
        return None

    def xcom_pull(self, task_ids, key, map_indexes=None):
        if map_indexes is not None:
            return self.run.xcoms.get((task_ids, key, map_indexes))
        values = [value for place, value in self.run.xcoms.items() if place[:2] == (task_ids, key)]
        return values if len(values) > 1 else next(iter(values), None)

    def get_ti_count(self, dag_id, task_ids, run_ids, states):
        return 0 if states else self.mapped
