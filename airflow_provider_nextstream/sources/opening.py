"""From a run's settings to its source."""

from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.sources.files import FileSource, locate
from airflow_provider_nextstream.stores.opener import StoreOpener


def open_source(settings: RunSettings, opener: StoreOpener) -> FileSource:
    location = Location.parse(settings.source_uri)
    parent = opener.open(location.split()[0])
    if name := locate(location, parent):
        return FileSource(parent, settings, name)
    return FileSource(opener.open(location), settings)
