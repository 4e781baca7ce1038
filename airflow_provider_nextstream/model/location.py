"""Where something is kept: an S3 prefix or object, or a local path."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from airflow_provider_nextstream.model.errors import SetupError

_URI = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/]*)/?(.*)", re.DOTALL)
# pathlib makes s3:/bucket of s3://bucket.
_MISTYPED_S3 = re.compile(r"\s*(s3[an]?(:|//)|arn:)", re.IGNORECASE)
_BUCKET = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,254}")
# S3 takes these literally, and the clients that we use would not agree on what they name.
_BAD_PREFIX = re.compile(r"\A/|//|(?<![^/])\.\.?(?![^/])|[\x00-\x1f\x7f]")
_S3_SCHEMES = ("s3", "s3a", "s3n")


class Location(NamedTuple):
    scheme: str
    container: str  # the bucket; empty for a local path
    path: str  # with no leading slash; a folder's ends in one, unless it is empty

    @classmethod
    def parse(cls, uri: str) -> "Location":
        if not uri.strip():
            raise SetupError("A location is empty. Give s3://bucket/prefix/ or a local path.")
        match = _URI.fullmatch(uri)
        if match is None:
            if _MISTYPED_S3.match(uri):
                raise SetupError(f"{uri!r} would be a local path. For S3 write s3://bucket/prefix/, with two slashes.")
            return cls._local(uri)
        scheme, container, path = match[1].lower(), match[2], match[3]
        if scheme == "file" and container in ("", "localhost"):
            return cls._local("/" + unquote(path))
        if scheme in _S3_SCHEMES and _BUCKET.fullmatch(container):
            if fault := _BAD_PREFIX.search(path):
                raise SetupError(f"{uri!r} has {fault[0]!r} in it. Give s3://bucket/prefix/ with plain folder names.")
            return cls("s3", container, path)
        raise SetupError(f"{uri!r} is not a location that NextStream reads. Give s3://bucket/prefix/ or a local path.")

    @classmethod
    def _local(cls, path: str) -> "Location":
        try:
            return cls("file", "", Path(path).expanduser().resolve().as_posix().lstrip("/"))
        except (RuntimeError, ValueError) as error:  # an unknown ~user, a loop of links, or a null byte
            raise SetupError(f"{path!r} is not a usable path: {error}") from None

    def as_folder(self) -> "Location":
        return self if not self.path or self.path.endswith("/") else self._replace(path=self.path + "/")

    def split(self) -> tuple["Location", str]:
        """The folder that holds this location, and its name there."""
        folder, slash, name = self.path.rpartition("/")
        return self._replace(path=folder + slash), name

    def contains(self, other: "Location") -> bool:
        return self[:2] == other[:2] and other.as_folder().path.startswith(self.as_folder().path)

    def __str__(self) -> str:
        return f"/{self.path}" if self.scheme == "file" else f"{self.scheme}://{self.container}/{self.path}"
