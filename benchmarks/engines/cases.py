"""What is measured."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from airflow_provider_nextstream.starters import STARTERS
from benchmarks.engines import documents
from benchmarks.engines.documents import Data

MakePdf = Callable[[Data], bytes]
LOCALE = "en-IE"


@dataclass(frozen=True)
class Case:
    key: str
    work: str
    design: str  # "table", "prose", or a starter's name
    make_data: Callable[[Random], Data]
    times_faster: int  # the target, against the fastest peer
    language: str = "en"
    archival: bool = False

    @property
    def is_starter(self) -> bool:
        return self.design in STARTERS


CASES = {
    case.key: case
    for case in (
        Case("invoice", "Invoice, 20 rows", "table", documents.invoice, 3),
        Case("statement", "Statement, 300 rows", "table", partial(documents.invoice, rows=300, kind="Statement"), 3),
        Case("letter", "Letter, one page", "prose", documents.letter, 3),
        Case("starter-invoice", "Starter invoice, with QR code", "invoice", documents.starter_invoice, 2),
        Case("starter-statement", "Starter statement, 60 rows", "statement", documents.starter_statement, 2),
        Case("starter-letter", "Starter letter", "letter", documents.starter_letter, 2),
        Case("arabic", "Arabic invoice", "table", partial(documents.invoice, language="ar"), 2, language="ar"),
        Case("chinese", "Chinese invoice", "table", partial(documents.invoice, language="zh"), 2, language="zh"),
        Case("pdfa", "PDF/A-2b invoice", "table", documents.invoice, 2, archival=True),
    )
}
