"""Publishing one document, once."""

import hashlib
import uuid
from collections.abc import Callable

from airflow_provider_nextstream.model.clock import SYSTEM_CLOCK, Clock
from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, FencedError, StreamError
from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.manifest import OutputLocation
from airflow_provider_nextstream.model.records import CommitReceipt
from airflow_provider_nextstream.stores.protocol import ObjectInfo, ObjectStore
from airflow_provider_nextstream.stores.reading import open_pinned
from airflow_provider_nextstream.stores.writing import MAX_RACES, too_many_races
from airflow_provider_nextstream.stream.stamp import Origin, Stamp, publication_id

PDF = "application/pdf"
_NO_ORIGIN = Origin()


class OvertakenError(StreamError):
    """A later line of the same run has already written this target."""


class ObjectStorageCommitter:
    """`reserved` is the state's location, where no document may go."""

    def __init__(self, store: ObjectStore, *, reserved: Location | None = None, clock: Clock = SYSTEM_CLOCK) -> None:
        self.store = store
        self._clock = clock
        self._root = str(store.location)
        inside = reserved is not None and store.location.contains(reserved)
        self._reserved = reserved.as_folder().path.removeprefix(store.location.path) if reserved and inside else None

    @property
    def durable(self) -> bool:
        return self.store.durable

    def key_for(self, target: str | OutputLocation) -> str:
        """The target's key within the store, checked without any store call."""
        home = self.store.location
        if isinstance(target, str):
            key = target
        elif target.scheme != home.scheme:
            raise _unsafe(f"has a scheme other than the target's, '{home.scheme}'")
        elif target.container != home.container or not target.key.startswith(home.path):
            raise _unsafe(f"lies outside the target, {home}")
        else:
            key = target.key.removeprefix(home.path)
        if fault := fault_in_key(key, home.path):
            raise _unsafe(fault)
        if self._reserved is not None and f"{key}/".startswith(self._reserved):
            raise _unsafe("lies inside the state prefix")
        return key

    def uri_for(self, key: str) -> str:
        return self._root + key

    def commit(
        self,
        job_id: str,
        target: str | OutputLocation,
        data: bytes,
        sha256: str,
        overwrite: bool = False,
        *,
        origin: Origin = _NO_ORIGIN,
        publication: str | None = None,
        check_not_fenced: Callable[[], None] = lambda: None,
    ) -> CommitReceipt:
        """Create the object, accept it as it stands, or replace it; a conflict is a DocumentError.

        `publication` keeps an earlier id, for a document that is being restored rather than issued.
        """
        key = self.key_for(target)
        if hashlib.sha256(data).hexdigest() != sha256:
            raise DocumentError(ErrorCode.COMMIT_DIGEST_MISMATCH, "The bytes do not match their digest.")
        publication = publication or publication_id(self._root, key, sha256, origin if origin.run else uuid.uuid4())
        mine = Stamp(sha256, publication, origin)
        metadata = mine.as_metadata()
        for _ in range(MAX_RACES):
            if version := self.store.create(key, data, content_type=PDF, metadata=metadata):
                return self._receipt(job_id, ObjectInfo(key, len(data), version), mine, reused=False)
            held = self.store.stat(key)
            theirs = held and (Stamp.parse(held.metadata) or self._stamp_by_hashing(held))
            if held is None or theirs is None:
                continue
            if theirs.sha256 == sha256 or _answers(theirs, origin, overwrite):
                # Finding my own stamp means that my write landed and its answer was lost.
                return self._receipt(job_id, held, theirs, reused=theirs != mine)
            _check_may_replace(theirs.origin, origin, overwrite)
            # Asked after the stat, so that whatever is written after a takeover fails the condition below.
            check_not_fenced()
            if version := self.store.replace(key, data, held.version, content_type=PDF, metadata=metadata):
                return self._receipt(job_id, ObjectInfo(key, len(data), version), mine, reused=False)
        raise too_many_races(self.store, key)

    def adopt(
        self, job_id: str, key: str, origin: Origin, overwrite: bool, *, last_resort: bool = False
    ) -> CommitReceipt | None:
        """A receipt for the object as it stands, if it is what this job asks for. Nothing is written.

        As a last resort, for a job whose files can no longer be fetched, what this very line published will do.
        """
        held = self.store.stat(key)
        stamp = held and Stamp.parse(held.metadata)
        if held is None or stamp is None:
            return None
        same_line = origin.same_run(stamp.origin) and origin.position == stamp.origin.position
        if last_resort and same_line and not origin.fingerprint:
            origin = origin._replace(fingerprint=stamp.origin.fingerprint)
        if _answers(stamp, origin, overwrite):
            return self._receipt(job_id, held, stamp, reused=True)
        return None

    def hash_object(self, held: ObjectInfo) -> str | None:
        """The SHA-256 of the stored bytes, or None if the object has gone."""
        try:
            return hashlib.file_digest(open_pinned(self.store, held), "sha256").hexdigest()
        except FileNotFoundError:
            return None

    def _stamp_by_hashing(self, held: ObjectInfo) -> Stamp | None:
        digest = self.hash_object(held)
        return Stamp(digest, publication_id(self._root, held.key, digest), _NO_ORIGIN) if digest else None

    def _receipt(self, job_id: str, held: ObjectInfo, stamp: Stamp, *, reused: bool) -> CommitReceipt:
        return CommitReceipt(
            job_id=job_id,
            target=self._root + held.key,
            sha256=stamp.sha256,
            bytes_written=held.size,
            idempotent_reuse=reused,
            committed_at=self._clock.now(),
            etag=held.version,
            publication_id=stamp.publication_id,
            templates=stamp.origin.templates or None,
        )


def _answers(stamp: Stamp, origin: Origin, overwrite: bool) -> bool:
    """Whether the object was made from this request, though its bytes may differ from today's."""
    same_request = bool(origin.fingerprint) and stamp.origin.fingerprint == origin.fingerprint
    return same_request and (not overwrite or stamp.origin.templates == origin.templates)


def _check_may_replace(theirs: Origin, mine: Origin, overwrite: bool) -> None:
    if not overwrite:
        raise DocumentError(ErrorCode.COMMIT_CONFLICT, "The target already holds a different document.")
    if mine.same_run(theirs):
        if theirs.epoch > mine.epoch:
            raise FencedError(f"Attempt {theirs.epoch} has taken this run over from attempt {mine.epoch}.")
        if theirs.position > mine.position:
            raise OvertakenError


def _unsafe(fault: str) -> DocumentError:
    return DocumentError(ErrorCode.OUTPUT_KEY_UNSAFE, f"The output key {fault}.")
