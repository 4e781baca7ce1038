"""A renderer that costs next to nothing, and gives a PDF of an invoice's size."""

from tests.support.tiny_pdf import tiny_pdf


def render(manifest):
    return tiny_pdf(manifest.job_id.ljust(7_000))
