"""Sinks whose clients come from Airflow's connections."""

from airflow_provider_nextstream.hooks.connections import find_connection
from airflow_provider_nextstream.hooks.nextstream import NextStreamHook
from airflow_provider_nextstream.hooks.places import refuse_relative
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.outbox.sinks.folder import FolderSink
from airflow_provider_nextstream.outbox.sinks.opening import open_sink
from airflow_provider_nextstream.outbox.sinks.protocol import Sink

_WEBHOOK = "webhook:"


def sink_through_hooks(address: str, conn_id: str | None, state_hook: NextStreamHook) -> Sink:
    """With no connection of its own, an AWS sink uses the state's."""
    if address.startswith(_WEBHOOK):
        return _webhook(conn_id, path=address.removeprefix(_WEBHOOK))
    aws = state_hook if conn_id is None else NextStreamHook(conn_id)
    sink = open_sink(address, aws.opener, aws_client=aws.client, webhook=lambda url: _webhook(conn_id, url=url))
    if isinstance(sink, FolderSink):
        refuse_relative("sink", address)
    return sink


def _webhook(conn_id: str | None, *, url: str | None = None, path: str = "") -> Sink:
    """The connection gives the host, headers, proxies and certificates. Its password is the signing secret."""
    from airflow.providers.http.hooks.http import HttpHook

    from airflow_provider_nextstream.outbox.sinks.webhook import WebhookSink

    if conn_id is None:
        raise SetupError("A webhook needs sink_conn_id: an HTTP connection whose password is the signing secret.")
    connection = find_connection(conn_id)
    # With a login, the HTTP hook would send the password along with each request.
    if connection.login or not connection.password:
        raise SetupError(f"Give the connection {conn_id!r} the signing secret as its password, and no login.")
    if not connection.host:
        raise SetupError(f"Give the connection {conn_id!r} the webhook's host, such as https://mail.example.com.")
    hook = HttpHook(http_conn_id=conn_id)
    session = hook.get_conn()
    return WebhookSink(session, url or hook.url_from_endpoint(path), connection.password)
