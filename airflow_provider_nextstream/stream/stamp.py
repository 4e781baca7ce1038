"""The stamp: an object's metadata, which says what it is and who wrote it."""

from collections.abc import Mapping
from typing import NamedTuple

from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.identity import digest_of

# One header, not seven: each costs CPU in every request.
_NAME = "nextstream"
_FORMAT = "1"


def writer_id(checkpoint: RunCheckpoint) -> str:
    """A run id that is used again with other state is another writer, whose epochs and positions start afresh."""
    return digest_of(checkpoint.run.name, checkpoint.attempts[0].token)[:32]


def publication_id(*write: object) -> str:
    return digest_of(*write)[:32]


class Origin(NamedTuple):
    """The job behind a write."""

    fingerprint: str = ""
    templates: str = ""
    run: str = ""  # a writer_id
    epoch: int = 0
    position: tuple[int, int] = (0, 0)

    def same_run(self, other: "Origin") -> bool:
        return bool(self.run) and self.run == other.run


class Stamp(NamedTuple):
    sha256: str
    publication_id: str
    origin: Origin

    def as_metadata(self) -> dict[str, str]:
        fingerprint, templates, run, epoch, (part, record) = self.origin
        fields = f"{self.sha256},{self.publication_id},{fingerprint},{templates},{run},{epoch},{part},{record}"
        return {_NAME: f"{_FORMAT},{fields}"}

    @classmethod
    def parse(cls, metadata: Mapping[str, str]) -> "Stamp | None":
        try:
            version, sha256, publication, fingerprint, templates, run, epoch, part, record = metadata[_NAME].split(",")
            origin = Origin(fingerprint, templates, run, int(epoch), (int(part), int(record)))
        except (KeyError, ValueError):
            return None
        return cls(sha256, publication, origin) if version == _FORMAT else None
