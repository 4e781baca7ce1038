import inspect
import logging
from base64 import b64encode

import pytest
from airflow.sdk import DAG, Asset
from airflow.sdk.exceptions import AirflowFailException

from airflow_provider_nextstream.model.branding import Branding
from airflow_provider_nextstream.model.errors import RunInterruptedError, StreamProcessorError
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.settings import RunSettings, UploadOptions
from airflow_provider_nextstream.operators import NextStreamRunOperator, run_settings
from airflow_provider_nextstream.run.execution import stored_settings
from tests.support.airflow_tasks import DirectRun
from tests.support.runs import manifest


def test_it_publishes_and_records_where(run, site):
    summary = run.render(site)

    assert sorted(site.published()) == ["0.pdf", "1.pdf", "2.pdf"]
    assert summary["run_id"] == "billing/render/manual__2026-07-31T00:00:00+00:00"
    assert summary["commit_receipts"] == summary["totals"]["committed"] == 3
    assert run.xcom("render", "nextstream") == {
        "operator": "run",
        "state_uri": f"{site.root}/state",
        "aws_conn_id": "aws_default",
        "run_id": summary["run_id"],
        "target_uri": f"{site.root}/target/",
        "shard": None,
    }


def test_with_a_run_id_it_needs_no_task_instance(run, site):
    assert run.add_render(site, run_id="july").execute({})["commit_receipts"] == 3


def test_every_setting_is_an_argument():
    arguments = {
        name for kind in NextStreamRunOperator.__mro__[:2] for name in inspect.signature(kind.__init__).parameters
    }
    settings = {name for kind in (RunSettings, RowSettings, UploadOptions) for name in kind.__struct_fields__}
    assert settings - arguments == {"rows", "upload", "dag_id"}


def test_arguments_reach_the_run(run, site):
    tuning = {"window_size": 2, "checkpoint_interval_jobs": 7, "document_timeout": 5.5, "document_memory_mb": 900}
    delivery = {"max_dead_letters": 4, "abort_after_failures": 9, "emit_skipped_completions": True}
    run.render(site, run_id="{{ ds }}", overwrite="{{ 1 > 2 }}", expected_count="{{ 1 + 2 }}", **tuning, **delivery)

    [stored] = stored_settings(site.state, "2026-07-31")
    assert {name: getattr(stored, name) for name in tuning | delivery} == tuning | delivery
    assert (stored.overwrite, stored.expected_count) == (False, 3)
    assert (stored.dag_id, stored.dedupe_scope) == ("billing", "billing/render")


def test_native_rendering_leaves_text_as_text(site):
    run = DirectRun(DAG("billing", render_template_as_native_obj=True))
    assert run.render(site, run_id="{{ 202607 }}", dedupe_scope="{{ 7 }}")["run_id"] == "202607"


@pytest.mark.parametrize(("cpus", "given", "workers"), [(64, None, 4), (2, None, 2), (2, 16, 16), (64, 0, 0)])
def test_workers_default_to_at_most_four(monkeypatch, cpus, given, workers):
    monkeypatch.setattr(run_settings, "usable_cpus", lambda: cpus)
    places = {"source_uri": "a", "target_uri": "/b", "state_uri": "c", "run_id": "d"}
    assert run_settings.run_settings(places | {"workers": given}).workers == workers


def test_two_dags_may_use_one_key(site):
    for dag_id in ("invoices", "reminders"):
        site.write(f"{dag_id}.jsonl", [manifest(1, output=f"{dag_id}.pdf", idempotency_key="1001")])
        DirectRun(DAG(dag_id)).render(site, source_uri=f"{site.root}/source/{dag_id}.jsonl")
    assert sorted(site.published()) == ["invoices.pdf", "reminders.pdf"]


def test_the_state_defaults_from_the_configuration(run, site, monkeypatch):
    with pytest.raises(AirflowFailException, match=r"state_uri in the \[nextstream\] section"):
        run.render(site, state_uri=None)
    monkeypatch.setenv("AIRFLOW__NEXTSTREAM__STATE_URI", f"{site.root}/state")
    run.render(site, state_uri=None)
    assert len(site.rows(run.default_id())) == 3


def test_a_dead_letter_fails_the_finished_task_for_good(run, site, caplog, monkeypatch):
    monkeypatch.setattr(NextStreamRunOperator, "log", logging.getLogger("task"))
    site.write("0.jsonl", [b"{broken"])
    with caplog.at_level(logging.INFO), pytest.raises(AirflowFailException, match="1 dead letter is open"):
        run.render(site)

    assert len(site.published()) == 3
    assert run.xcom("render")["totals"]["open_dead_letters"] == 1
    assert "3 committed, 0 skipped, 1 open dead letter" in caplog.text
    assert "0.jsonl:1" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source_uri": "ftp://host/a"}, "not a location"),
        ({"renderer": "no.such:function"}, "no.such"),
        ({"expected_count": 4}, "4 were expected"),
        ({"expected_count": "many"}, "expected_count"),
        ({"check_only": "perhaps"}, "check_only"),
        ({"group_by": "invoice_no"}, "Give output_key"),
        ({"run_id": "{{ '' }}"}, "run_id must be text"),
        ({"signing_conn_id": "mistyped"}, "no Airflow connection 'mistyped'"),
        ({"target_uri": "acme/invoices/"}, "target_uri is 'acme/invoices/', a path under"),
        ({"state_uri": "{{ none }}"}, "state_uri is 'None', a path under"),
        ({"watermark": "{{ none }}"}, "watermark is the text 'None'"),
        ({"run_id": "{{ none }}"}, "run_id is the text 'None'"),
        ({"dedupe_scope": "{{ none }}"}, "dedupe_scope is the text 'None'"),
        ({"output_key": "{job_id}.pdf", "password": "{{ var.value.pdf_password }}"}, "password takes no Jinja"),
    ],
)
def test_mistakes_are_not_retried(run, site, arguments, message, monkeypatch):
    monkeypatch.chdir(site.root)
    with pytest.raises(AirflowFailException, match=message):
        run.render(site, **arguments)


def test_an_aborted_run_is_not_retried(run, site):
    site.write("0.jsonl", [b"{broken"] * 3)
    with pytest.raises(AirflowFailException, match="in a row"):
        run.render(site, abort_after_failures=2)


def test_a_passing_fault_is_left_to_retry(run, site):
    def failing_hook(*outcome):
        raise TimeoutError

    with pytest.raises(StreamProcessorError):
        run.render(site, on_outcome=failing_hook)
    assert run.render(site)["totals"]["committed"] == 3


def test_on_kill_checkpoints_raises_and_keeps_the_summary(run, site):
    site.write("b.jsonl", [manifest(number, data={"sleep": 0.005}) for number in range(3, 400)])
    task = run.add_render(site, emitter=lambda event: task.on_kill(), checkpoint_interval_jobs=1, window_size=1)
    with pytest.raises(RunInterruptedError):
        run.execute(task)

    assert 0 < run.xcom("render")["final_committed_offset"] == len(site.rows(run.default_id())) < 400


def test_check_only_writes_nothing(run, site):
    assert run.render(site, check_only=True)["documents"] == 3

    site.write("b.jsonl", [manifest(4, outptu="x")])
    with pytest.raises(AirflowFailException, match="1 failed"):
        run.render(site, check_only=True)
    assert run.xcom("render")["findings"][0]["source_line"] == 1
    assert not site.published() and not list(site.state.list())


def test_rows_become_documents(run, site):
    site.write("rows.csv", b"invoice_no;item\n007;tea\n008;jam\n007;milk\n")
    rows = {"output_key": "{{ ds }}/{invoice_no}.pdf", "group_by": ["invoice_no"], "metadata": {"no": "{invoice_no}"}}
    run.render(site, source_uri=f"{site.root}/source/rows.csv", **rows)

    assert sorted(site.published()) == ["2026-07-31/007.pdf", "2026-07-31/008.pdf"]
    assert sorted(row.metadata["no"] for row in site.rows(run.default_id())) == ["007", "008"]


@pytest.mark.parametrize(
    ("arguments", "watermark"),
    [
        ({"watermark": "DRAFT"}, "DRAFT"),
        ({"watermark": "{{ '' }}"}, None),
        ({"branding": Branding(None, "paid")}, None),
        ({"branding": Branding(None, "paid"), "watermark": "COPY"}, "COPY"),
        ({"branding": lambda: Branding("EVALUATION", "expired"), "watermark": "."}, "EVALUATION"),
    ],
)
def test_a_licence_outranks_the_watermark(run, site, arguments, watermark):
    run.render(site, **arguments)
    assert stored_settings(site.state, run.default_id())[0].watermark == watermark


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({}, "one of the extras"),
        ({"private_key_base64": "abcde"}, "not Base64"),
        ({"private_key_file": "/no/such.p12"}, "cannot be read"),
        ({"private_key_base64": b64encode(b"no bundle").decode()}, "signing key"),
    ],
)
def test_an_unusable_signing_connection_stops_the_task_before_any_work(run, site, connect, extra, message):
    connect("signing", conn_type="generic", extra=extra)
    with pytest.raises(AirflowFailException, match=message):
        run.render(site, signing_conn_id="signing")
    assert not site.published()


def test_the_asset_event_carries_the_counts(run, site):
    invoices = Asset("invoices")
    run.render(site, outlets=[invoices])
    extra = run.outlet_events[invoices].extra
    assert (extra["run_id"], extra["committed"], extra["open_dead_letters"]) == (run.default_id(), 3, 0)


def test_lineage_names_source_templates_and_target(run, site):
    task = run.add_render(site, source_uri="s3://acme/manifests/", template_uri="/srv/forms", target_uri="s3://out")
    found = task.get_openlineage_facets_on_start()
    assert [(it.namespace, it.name) for it in found.inputs] == [("s3://acme", "manifests"), ("file", "/srv/forms")]
    assert [(it.namespace, it.name) for it in found.outputs] == [("s3://out", "/")]


def test_shards_share_one_run_and_other_mapped_tasks_do_not(run, site):
    for index in range(2):
        run.execute(run.add_render(site, shards=2, shard=index), map_index=index, mapped=2)
    assert sorted(row.job_id for row in site.rows(run.default_id())) == ["inv-0", "inv-1", "inv-2"]

    assert run.execute(run.add_render(site), map_index=5, mapped=6)["run_id"] == f"{run.default_id()}/5"


@pytest.mark.parametrize(
    ("shards", "shard", "map_index", "mapped", "message"),
    [
        (16, 0, 0, 12, "mapped tasks is 12"),
        (2, 0, -1, 1, "mapped tasks is 1\\."),
        (2, 0, 1, 2, "Mapped task 1 was given shard 0"),
        (2, None, 0, 2, "go together"),
        (None, 0, 0, 2, "go together"),
    ],
)
def test_a_mapping_that_would_leave_lines_out_fails_at_once(run, site, shards, shard, map_index, mapped, message):
    with pytest.raises(AirflowFailException, match=message):
        run.execute(run.add_render(site, shards=shards, shard=shard), map_index=map_index, mapped=mapped)
    assert not site.published()
