"""A run in a local folder or a bucket, with the trivial renderer."""

import json

from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.run.execution import Run
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.writing import put
from tests.support.renderers import TRIVIAL


def manifest(number, **fields):
    return {"job_id": f"inv-{number}", "output": f"{number}.pdf", "data": {"number": number}} | fields


def json_lines(items):
    return b"".join((item if isinstance(item, bytes) else json.dumps(item).encode()) + b"\n" for item in items)


class Site:
    """source/, target/ and state/ under one root, which is a path or an S3 URI."""

    def __init__(self, root, opener=None):
        self.root = str(root).rstrip("/")
        self.opener = opener or StoreOpener()
        self.source, self.templates, self.target, self.state = (
            self.opener.open(f"{self.root}/{name}/") for name in ("source", "templates", "target", "state")
        )

    def write(self, name, items, store=None):
        data = items if isinstance(items, bytes) else json_lines(items)
        put(store or self.source, name, data, replaces=lambda held: True)

    def settings(self, **changes):
        places = {f"{name}_uri": f"{self.root}/{name}/" for name in ("source", "target", "state")}
        return RunSettings(**places | {"run_id": "run", "renderer": TRIVIAL, "workers": 0} | changes)

    def run(self, **changes):
        return Run(self.settings(**changes), self.opener).execute()

    def rows(self, run_id="run"):
        return [row for it in Checkpoints(self.state).all(run_id) for row in Ledger(self.state, it).rows()]

    def dead_letters(self, run_id="run", **options):
        checkpoints = Checkpoints(self.state).all(run_id)
        return [record for it in checkpoints for record in DeadLetters(self.state, it).all(**options)]

    def published(self):
        """Each object's key and version."""
        return {info.key: info.version for info in self.target.list()}
