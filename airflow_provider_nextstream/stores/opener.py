"""From a URI to its store."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.settings import UploadOptions
from airflow_provider_nextstream.stores.local import LocalStore
from airflow_provider_nextstream.stores.protocol import ObjectStore

if TYPE_CHECKING:
    from airflow_provider_nextstream.stores.s3_access import S3Access


class StoreOpener:
    """Opens stores that share one way of reaching S3. The S3 libraries load only when a URI needs them."""

    def __init__(self, connect: "Callable[[], S3Access] | None" = None) -> None:
        self._connect = connect

    @cached_property
    def s3_access(self) -> "S3Access":
        from airflow_provider_nextstream.stores.s3_access import S3Access

        return (self._connect or S3Access.from_environment)()

    def open(self, folder: str | Location, upload: UploadOptions | None = None) -> ObjectStore:
        location = Location.parse(folder) if isinstance(folder, str) else folder
        if location.scheme == "file":
            return LocalStore(str(location))
        from airflow_provider_nextstream.stores.s3 import S3Store

        return S3Store(location, self.s3_access, upload)
