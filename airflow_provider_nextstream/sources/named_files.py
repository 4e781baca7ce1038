"""The files that manifests name, in `data_uri` and in attachments."""

import os

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.reading import open_pinned


class NamedFiles:
    def __init__(self, store: ObjectStore, settings: RunSettings) -> None:
        self._store, self._root = store, str(store.location)
        # Where the source is one file, its folder may also hold the state and other people's documents.
        places = (Location.parse(uri).as_folder() for uri in (settings.target_uri, settings.state_uri))
        self._closed = tuple(map(str, places))

    def read(self, uri: str) -> bytes:
        key = uri.removeprefix(self._root).removeprefix("./")
        if fault_in_key(key, self._store.location.path) or not self._may_read(self._root + key):
            raise _unavailable("lies outside the source's folder, or in the target or the state")
        try:
            info = self._store.stat(key)
            if info is None:
                raise FileNotFoundError(key)
            if info.size > limits.MAX_FETCHED_BYTES:
                message = f"A named file is larger than {limits.MAX_FETCHED_BYTES // limits.MIB} MiB."
                raise DocumentError(ErrorCode.LIMIT_EXCEEDED, message)
            with open_pinned(self._store, info) as stream:
                return stream.read()
        except FileNotFoundError:
            raise _unavailable("is not under the source's folder") from None
        except SetupError:
            # Without the right to list, S3 answers for an absent object as for a forbidden one.
            raise _unavailable("is absent, or this run has no permission to read it") from None

    def _may_read(self, address: str) -> bool:
        if self._store.location.scheme == "file":
            address = os.path.realpath(address)
        return address.startswith(self._root) and not address.startswith(self._closed)


def _unavailable(fault: str) -> DocumentError:
    return DocumentError(ErrorCode.DATA_UNAVAILABLE, f"A named file {fault}.")
