"""A custom renderer that hands the page to WeasyPrint: renderer="weasyprint_receipt:render"."""

from jinja2 import Environment, StrictUndefined
from weasyprint import HTML

from airflow_provider_nextstream.model.manifest import Manifest

TEMPLATE = Environment(autoescape=True, undefined=StrictUndefined).from_string("""
<html lang="en"><title>Receipt {{ number }}</title>
<h1>Receipt {{ number }}</h1>
<div style="columns: 2">
  {% for line in lines %}<p>{{ line.description }}: EUR {{ "{:.2f}".format(line.amount) }}</p>{% endfor %}
</div>
""")


def render(manifest: Manifest) -> bytes:
    # PDF/A cannot be added afterwards, so the function itself delivers it.
    variant = manifest.conformance.lower() if manifest.conformance else None
    return HTML(string=TEMPLATE.render(manifest.data)).write_pdf(pdf_variant=variant)
