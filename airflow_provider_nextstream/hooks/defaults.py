"""The [nextstream] section of Airflow's configuration."""

from airflow.sdk import conf

from airflow_provider_nextstream.model.errors import SetupError

AWS_DEFAULT = "aws_default"
# The default of every aws_conn_id. None is taken: as in the Amazon provider, it means "no connection".
CONFIGURED = ""


def configured_conn_id() -> str:
    return conf.get("nextstream", "aws_conn_id", fallback=None) or AWS_DEFAULT


def configured_state_uri() -> str | None:
    return conf.get("nextstream", "state_uri", fallback=None) or None


def state_uri_or_default(given: str | None) -> str:
    state_uri = configured_state_uri() if given is None else given
    if state_uri is None:
        raise SetupError("Give state_uri, or set state_uri in the [nextstream] section of Airflow's configuration.")
    return state_uri
