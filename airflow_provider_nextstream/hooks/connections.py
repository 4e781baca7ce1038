"""Connections other than AWS's."""

from base64 import b64decode
from pathlib import Path

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.rendering import SigningKey

# Airflow hides extras whose names hold "private_key", in its logs and its UI.
_INLINE_KEY, _KEY_FILE = "private_key_base64", "private_key_file"


def find_connection(conn_id: str) -> Connection:
    try:
        connection: Connection = Connection.get(conn_id)
    except AirflowNotFoundException:
        raise SetupError(f"There is no Airflow connection {conn_id!r}. Correct its id, or create it.") from None
    return connection


def signing_key_from(conn_id: str | None) -> SigningKey | None:
    """A PKCS#12 bundle from the connection's extra, with the connection's password as its passphrase."""
    if conn_id is None:
        return None
    connection = find_connection(conn_id)
    extra = connection.extra_dejson
    if (_INLINE_KEY in extra) == (_KEY_FILE in extra):
        raise SetupError(f"Give the connection {conn_id!r} one of the extras {_INLINE_KEY} and {_KEY_FILE}.")
    try:
        bundle = b64decode(extra[_INLINE_KEY]) if _INLINE_KEY in extra else Path(extra[_KEY_FILE]).read_bytes()
    except OSError as error:
        raise SetupError(f"The {_KEY_FILE} of the connection {conn_id!r} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise SetupError(f"The {_INLINE_KEY} of the connection {conn_id!r} is not Base64.") from None
    return SigningKey(bundle, connection.password or None)
