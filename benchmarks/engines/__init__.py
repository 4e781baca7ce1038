"""CPU and file size per document: NextStream beside other PDF engines, on the same designs, fonts and data."""

from benchmarks.engines.documents import invoice
from benchmarks.engines.measuring import PEERS, invoice_pdf, rows
from benchmarks.engines.workspace import template_files

__all__ = ["PEERS", "invoice", "invoice_pdf", "rows", "template_files"]
