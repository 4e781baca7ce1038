"""Pinning the template folder: read once for an attempt, so that every worker renders from the same files."""

import os
from collections.abc import Mapping
from hashlib import sha256

from airflow_provider_nextstream.model import limits
from airflow_provider_nextstream.model.errors import ObjectChangedError, SetupError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.stores.protocol import ObjectInfo, ObjectStore
from airflow_provider_nextstream.stores.reading import PinnedObject, read_ahead


def template_files(store: ObjectStore) -> list[ObjectInfo]:
    files: list[ObjectInfo] = []
    size = 0
    for info in store.list():
        if is_template_file(store, info.key):
            files.append(info)
            size += info.size
        if len(files) > limits.MAX_TEMPLATE_FILES or size > limits.MAX_TEMPLATE_FOLDER_BYTES:
            raise SetupError(
                f"{store.location} holds more than {limits.MAX_TEMPLATE_FILES} files or "
                f"{limits.MAX_TEMPLATE_FOLDER_BYTES // limits.MIB} MiB. Give the templates a folder of their own."
            )
    return files


def load_templates(store: ObjectStore) -> dict[str, bytes]:
    files = template_files(store)
    if not files:
        raise SetupError(f"{store.location} holds no templates. Name their folder; 'nextstream init' makes one.")

    def read(info: ObjectInfo) -> tuple[str, bytes]:
        try:
            return info.key, PinnedObject(store, info.key, info.version, info.size).readall()
        except FileNotFoundError:
            raise ObjectChangedError(f"{store.location}{info.key} vanished while it was being read.") from None

    return dict(read_ahead(read, sorted(files)))


def templates_digest(templates: Mapping[str, bytes], renderer: str | None) -> str:
    return digest_of({name: sha256(content).hexdigest() for name, content in templates.items()}, renderer)[:32]


def is_template_file(store: ObjectStore, key: str) -> bool:
    if any(not name or name.startswith(".") or name == "__pycache__" for name in key.split("/")):
        return False
    # A link may stay inside the folder, as those of a Kubernetes ConfigMap do, but must not lead out of it.
    root = str(store.location)
    return store.location.scheme != "file" or os.path.realpath(root + key).startswith(root)
