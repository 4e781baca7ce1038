"""From a run's settings to its source."""

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.sources import listing
from airflow_provider_nextstream.sources.files import FileSource
from airflow_provider_nextstream.sources.groups import GroupedSource
from airflow_provider_nextstream.sources.pinning import ALONE, OtherShards
from airflow_provider_nextstream.stores.opener import StoreOpener


def open_source(settings: RunSettings, opener: StoreOpener, others: OtherShards = ALONE) -> FileSource:
    kind = GroupedSource if settings.rows and settings.rows.group_by else FileSource
    location = Location.parse(settings.source_uri)
    if _is_one_file(location, opener):
        folder, name = location.split()
        return kind(opener.open(folder), settings, name, others)
    return kind(opener.open(location), settings, others=others)


def _is_one_file(location: Location, opener: StoreOpener) -> bool:
    """A policy may cover only the object or only the prefix, so a refusal here means "not that one"."""
    folder, name = location.split()
    if not name:
        return False
    try:
        info = opener.open(folder).stat(name)
    except SetupError:
        info = None
    if info and info.size:
        return True
    if info is None and listing.extension_of(name) not in listing.JSON + listing.TABLES:
        return False
    # An empty object may be a folder's marker, and Spark makes folders with names like export.csv.
    try:
        return not any(opener.open(location).list())
    except SetupError:
        return True
