"""Where a task may write."""

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.location import Location


def refuse_relative(argument: str, uri: str) -> None:
    """With `s3://` forgotten, a task would succeed in writing to a folder that goes away with its worker."""
    if Location.parse(uri).scheme == "file" and not uri.lower().startswith(("/", "~", "file://")):
        raise SetupError(
            f"{argument} is {uri!r}, a path under whichever folder the worker happens to be in. "
            "Give s3://bucket/prefix/ or an absolute path."
        )
