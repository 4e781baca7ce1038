"""From HTML to drawn pages.

The document is laid out once, as one column of unlimited height (the galley), which is then cut into pages.
"""

from airflow_provider_nextstream.render.layout.typesetter import Typesetter

__all__ = ["Typesetter"]
