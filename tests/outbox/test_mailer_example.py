import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from airflow_provider_nextstream.outbox.consumers import Consumer
from airflow_provider_nextstream.outbox.reconcile import reconcile
from tests.support.runs import manifest

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "examples/mailer.py"


def test_each_customer_is_mailed_once_for_each_publication(site):
    def invoice(name, **fields):
        return manifest(name, metadata={"email": f"{name}@example.com"}, **fields)

    def unreachable(message):
        raise ConnectionError

    mail_invoices, state, sent = runpy.run_path(str(EXAMPLE))["mail_invoices"], f"{site.root}/state/", []
    site.write("a.jsonl", [invoice("ann"), invoice("bad", data={"fail": True}), manifest(3), invoice("bo")])
    site.run()
    with closing(sqlite3.connect(":memory:")) as db:
        with pytest.raises(ConnectionError):
            mail_invoices(state, db, unreachable)
        assert mail_invoices(state, db, sent.append).parked == 1

        site.target.delete("ann.pdf")
        assert reconcile(site.state, "run", repair=True).totals.restored == 1
        Consumer(site.state, "mailer").rewind()
        site.write("b.jsonl", [invoice("bo", data={"corrected": True}, overwrite=True)])
        site.run(run_id="second")
        mail_invoices(state, db, sent.append)

    assert [it["To"] for it in sent] == ["ann@example.com", "bo@example.com", "bo@example.com"]


def test_the_manual_shows_the_example_as_it_is():
    assert EXAMPLE.read_text() in (DOCS / "outbox.md").read_text()
