"""A store in a local folder. Writes are atomic and synced."""

import errno
import fcntl
import json
import os
import stat
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256

from airflow_provider_nextstream.model.errors import (
    DocumentError,
    ErrorCode,
    ObjectChangedError,
    SetupError,
    StoreError,
)
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.stores.protocol import JSON, NO_METADATA, ObjectInfo, StoredObject

_PRIVATE = ".nextstream"  # metadata, locks and files being written
_ABSENT = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


class LocalStore:
    durable = True

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.location = Location.parse(os.fspath(folder)).as_folder()
        self._root = str(self.location)
        self._private = f"{self._root}{_PRIVATE}/"

    def read(self, key: str) -> StoredObject | None:
        with self._explained(key), suppress(*_ABSENT), open(self._root + key, "rb") as file:
            return StoredObject(file.read(), _version(os.fstat(file.fileno())))
        return None

    def read_range(self, key: str, version: str, start: int, length: int) -> bytes | None:
        with self._explained(key), suppress(*_ABSENT), open(self._root + key, "rb") as file:
            file.seek(start)
            data = file.read(length)
            # Looked at after reading, since a file can be rewritten in place.
            if _version(os.fstat(file.fileno())) != version:
                raise ObjectChangedError(f"{self._root}{key} was replaced while it was being read.")
            return data
        return None

    def stat(self, key: str) -> ObjectInfo | None:
        with self._explained(key):
            info = self._describe(key)
            if info is not None:
                with suppress(FileNotFoundError), open(self._metadata_path(key, info.version), "rb") as file:
                    return info._replace(metadata=json.load(file))
            return info

    def list(self, prefix: str = "") -> Iterator[ObjectInfo]:
        with self._explained(prefix):
            yield from self._walk(prefix[: prefix.rfind("/") + 1], prefix, frozenset())

    def create(
        self, key: str, data: bytes, *, content_type: str = JSON, metadata: Mapping[str, str] = NO_METADATA
    ) -> str | None:
        with self._explained(key):
            path = self._writable_path(key)
            if os.path.exists(path):
                return None
            with self._staged(key, data, metadata) as (staged, version):
                try:
                    os.link(staged, path)
                except FileExistsError:
                    return None
            _sync_folder(os.path.dirname(path))
            return version

    def replace(
        self,
        key: str,
        data: bytes,
        version: str,
        *,
        content_type: str = JSON,
        metadata: Mapping[str, str] = NO_METADATA,
    ) -> str | None:
        with self._explained(key):
            path = self._writable_path(key)
            with self._staged(key, data, metadata) as (staged, new_version), self._locked():
                held = self._describe(key)
                if held is None or held.version != version:
                    return None
                os.replace(staged, path)
            _sync_folder(os.path.dirname(path))
            _remove(self._metadata_path(key, version))
            return new_version

    def delete(self, key: str) -> None:
        with self._explained(key):
            if held := self._describe(key):
                with self._locked():
                    _remove(self._root + key)
                _remove(self._metadata_path(key, held.version))

    def _describe(self, key: str) -> ObjectInfo | None:
        try:
            status = os.stat(self._root + key)
        except _ABSENT:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        return ObjectInfo(key, status.st_size, _version(status), modified=status.st_mtime)

    def _walk(self, folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[ObjectInfo]:
        real = os.path.realpath(self._root + folder)
        if real in ancestors:  # a link back up the tree
            return
        with suppress(*_ABSENT), os.scandir(real) as entries:
            for entry in entries:
                key = folder + entry.name
                if entry.name == _PRIVATE or not key.startswith(prefix):
                    continue
                if entry.is_dir():
                    yield from self._walk(key + "/", prefix, ancestors | {real})
                elif info := self._describe(key):
                    yield info

    def _writable_path(self, key: str) -> str:
        """Make the key's folders, following no link on the way."""
        *folders, name = key.split("/")
        if _PRIVATE in (*folders, name):
            raise _unsafe(f"uses the reserved name {_PRIVATE}")
        _make_folder(self._private)
        path = self._root
        for folder in folders:
            path += folder
            _make_folder(path)
            if not stat.S_ISDIR(os.lstat(path).st_mode):
                raise _unsafe("passes through a symbolic link or a file")
            path += "/"
        path += name
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(os.lstat(path).st_mode):
                raise _unsafe("names a symbolic link or a folder")
        return path

    @contextmanager
    def _staged(self, key: str, data: bytes, metadata: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """A synced file ready to move into place. Its metadata is written first, under its coming version."""
        staged = f"{self._private}{uuid.uuid4().hex}.part"
        try:
            version = _write_synced(staged, data)
            if metadata:
                path = self._metadata_path(key, version)
                _make_folder(os.path.dirname(path))
                _write_synced(path, json.dumps(dict(metadata)).encode())
                _sync_folder(os.path.dirname(path))
            yield staged, version
        finally:
            _remove(staged)

    def _metadata_path(self, key: str, version: str) -> str:
        name = sha256(os.fsencode(f"{version}/{key}")).hexdigest()
        return f"{self._private}{name[:2]}/{name}"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        _make_folder(self._private)
        with open(self._private + "lock", "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextmanager
    def _explained(self, key: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"{self._root}{key}: {error.strerror}."
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise StoreError(f"{where} Free some space, then run again.") from error
            if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR):
                raise SetupError(f"{where} Choose a folder that this user may read and write.") from error
            raise StoreError(where) from error


def _version(status: os.stat_result) -> str:
    return f"{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ino:x}"


def _write_synced(path: str, data: bytes) -> str:
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        # The kernel's own timestamp is coarse and inodes are reused, so two writes could share a version.
        now = time.time_ns()
        os.utime(file.fileno(), ns=(now, now))
        os.fsync(file.fileno())
        return _version(os.fstat(file.fileno()))


def _make_folder(path: str) -> None:
    if not os.path.lexists(path):
        parent = os.path.dirname(path.rstrip("/"))
        _make_folder(parent)
        with suppress(FileExistsError):
            os.mkdir(path)
        _sync_folder(parent)


def _sync_folder(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _unsafe(fault: str) -> DocumentError:
    return DocumentError(ErrorCode.OUTPUT_KEY_UNSAFE, f"The output key {fault}.")
