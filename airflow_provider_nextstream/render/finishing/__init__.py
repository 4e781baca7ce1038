"""What is done to a PDF after it is drawn."""

from airflow_provider_nextstream.render.finishing.finisher import Finisher

__all__ = ["Finisher"]
