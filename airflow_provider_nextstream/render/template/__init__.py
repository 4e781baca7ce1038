"""A template and its data to HTML: sandboxed, autoescaped Jinja in which an undefined name is an error."""

from airflow_provider_nextstream.render.template.expander import TemplateExpander

__all__ = ["TemplateExpander"]
