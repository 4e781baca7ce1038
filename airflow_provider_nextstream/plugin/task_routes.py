"""The tab of one task instance. A request names only the task; where to read comes from what the task recorded."""

from pathlib import PurePosixPath
from typing import Annotated, NamedTuple
from urllib.parse import quote

from airflow.models.log import Log
from airflow.utils.session import create_session
from fastapi import APIRouter, Depends, HTTPException, Request, Response

from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.model.records import CommitReceipt
from airflow_provider_nextstream.outbox.consumers import Consumer, known_consumers
from airflow_provider_nextstream.outbox.dead_letters import dead_letters_csv, dead_letters_of
from airflow_provider_nextstream.outbox.parking import ParkedEvents
from airflow_provider_nextstream.outbox.report import last_report
from airflow_provider_nextstream.plugin import addresses
from airflow_provider_nextstream.plugin.causes import causes_of
from airflow_provider_nextstream.plugin.documents import published_pdf
from airflow_provider_nextstream.plugin.lookup import Place, row_at, search
from airflow_provider_nextstream.plugin.pages import PRIVATE, render
from airflow_provider_nextstream.plugin.paging import Page
from airflow_provider_nextstream.plugin.records import RecordedTask
from airflow_provider_nextstream.plugin.rights import Rights
from airflow_provider_nextstream.plugin.tab import TaskTab
from airflow_provider_nextstream.stores.reading import read_ahead

_CAUSES_A_PAGE = 5
_LETTERS_A_PAGE = 25
_FINDINGS_A_PAGE = 10

router = APIRouter(prefix="/dags/{dag_id}")


def _place(shards: int = 0, shard: int = 0, segment: int = 0, offset: int = 0) -> Place:
    return Place(shards, shard, segment, offset)


LedgerPlace = Annotated[Place, Depends(_place)]


class ConsumerRow(NamedTuple):
    name: str
    lag: int
    parked: int


@router.get("/task")
def task_page(request: Request, tab: TaskTab) -> Response:
    """The frame of the tab. Each part loads by itself, so that a slow one holds up no other."""
    return render(request, "task.html", tab=tab)


@router.get("/progress")
def progress(request: Request, tab: TaskTab) -> Response:
    run = tab.run_if_begun()
    if run is None:
        return render(request, "no_run.html", task=tab.task, all_runs=addresses.list_page())
    return render(request, "progress.html", run=run, overview=run.overview)


@router.get("/attempts")
def attempts(request: Request, tab: TaskTab) -> Response:
    run = tab.run()

    def row(consumer: Consumer) -> ConsumerRow:
        parked = ParkedEvents(run.state, consumer.name).count(run.status.run_id)
        return ConsumerRow(consumer.name, consumer.lag_of(run.status.checkpoints).events, parked)

    consumers = list(read_ahead(row, known_consumers(run.state)))
    return render(request, "attempts.html", run=run, overview=run.overview, consumers=consumers)


@router.get("/dead-letters")
def dead_letters(request: Request, tab: TaskTab, page: int = 1, cause: int | None = None) -> Response:
    """A page of causes, or a page of one cause's letters."""
    run = tab.run()
    causes = causes_of(run.state, run.status)
    if cause is not None and 0 <= cause < len(causes):
        letters = Page(causes[cause].records, page, _LETTERS_A_PAGE)
        back = cause // _CAUSES_A_PAGE + 1
        return render(request, "cause.html", tab=tab, cause=causes[cause], index=cause, page=letters, back=back)
    return render(request, "causes.html", tab=tab, run=run, page=Page(causes, page, _CAUSES_A_PAGE))


@router.get("/dead-letters.csv")
def dead_letters_as_csv(tab: TaskTab) -> Response:
    run = tab.run()
    content = dead_letters_csv(dead_letters_of(run.state, run.status))
    headers = PRIVATE | {"Content-Disposition": 'attachment; filename="dead-letters.csv"'}
    return Response(content, media_type="text/csv", headers=headers)


@router.get("/report")
def reconcile_report(request: Request, tab: TaskTab, page: int = 1) -> Response:
    run = tab.run()
    report = last_report(run.state, run.status.run_id)
    findings = Page(report.findings if report else [], page, _FINDINGS_A_PAGE)
    return render(request, "report.html", tab=tab, run=run, report=report, page=findings)


@router.get("/lookup")
def lookup(request: Request, tab: TaskTab, text: str, start: LedgerPlace) -> Response:
    run = tab.run()
    # A pasted id often brings a space along. One that really starts or ends in a space is still found by its key.
    step = search(run.state, run.status, text.strip(), start)
    may_open = tab.rights.may_open_documents(run)
    return render(request, "matches.html", tab=tab, run=run, text=text, step=step, may_open=may_open)


@router.get("/pdf")
def document(tab: TaskTab, place: LedgerPlace) -> Response:
    run = tab.run()
    if not tab.rights.may_open_documents(run):
        raise HTTPException(403, "To open a document, you need the right to edit this DAG's task instances.")
    checkpoint, row = row_at(run.state, run.status, place) or (None, None)
    if checkpoint is None or row is None or row.receipt is None:
        raise HTTPException(404, "The ledger has no receipt there.")
    target = run.target_of(checkpoint)
    content = published_pdf(target, row.receipt) if target else None
    if content is None:
        raise HTTPException(
            404,
            "This run's target does not hold the document as NextStream published it. "
            "It may have been replaced or deleted since; reconciling the run tells which.",
        )
    _audit(tab.rights, run.task, row.receipt)
    name = quote(PurePosixPath(row.receipt.target).name, safe="")
    headers = PRIVATE | {"Content-Disposition": f"inline; filename*=UTF-8''{name}"}
    return Response(content, media_type="application/pdf", headers=headers)


def _audit(rights: Rights, task: RecordedTask, receipt: CommitReceipt) -> None:
    entry = Log(
        event="nextstream.open_pdf",
        owner=rights.user.get_name(),
        dag_id=task.dag_id,
        run_id=task.dag_run_id,
        task_id=task.task_id,
        extra=to_json({"target": receipt.target, "sha256": receipt.sha256}).decode(),
    )
    with create_session() as session:
        session.add(entry)
