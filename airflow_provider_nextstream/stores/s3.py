"""A store under an S3 prefix.

obstore makes the per-document requests, at a sixth of botocore's CPU. botocore lists and reads sources, since it
takes any key that others may have written.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError
from obstore import exceptions
from obstore.store import S3Store as FastClient

from airflow_provider_nextstream.model.errors import ObjectChangedError, SetupError, StoreError, StreamError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.settings import UploadOptions
from airflow_provider_nextstream.stores.protocol import JSON, NO_METADATA, ObjectInfo, StoredObject
from airflow_provider_nextstream.stores.s3_access import S3Access

T = TypeVar("T")

_TRIES = 3
_NOT_FOUND = (FileNotFoundError, exceptions.NotFoundError)
_S3_CODE = re.compile(r"<Code>(\w+(?:\.\w+)?)</Code>")
_UNTRUSTED = re.compile(r"CERTIFICATE_VERIFY_FAILED|InvalidCertificate")  # botocore's words, and obstore's
_PERMISSIONS = "Grant s3:ListBucket, s3:GetObject and s3:PutObject there; the manual gives the least policy."
_CREDENTIALS = "Correct the credentials."
_REMEDIES = {
    "NoSuchBucket": "The bucket does not exist. Create it, or correct its name or the endpoint.",
    "InvalidBucketName": "Correct the bucket's name.",
    "AccessDenied": _PERMISSIONS,
    "AllAccessDisabled": _PERMISSIONS,
    "InvalidAccessKeyId": _CREDENTIALS,
    "SignatureDoesNotMatch": _CREDENTIALS,
    "InvalidToken": _CREDENTIALS,
    "AuthorizationHeaderMalformed": "Set the region in which the bucket lies.",
    "InvalidStorageClass": "Choose a storage class that this endpoint has.",
    "InvalidTag": "Correct the tags.",
    "KMS.NotFoundException": "Correct the KMS key's id.",
    "KMS.DisabledException": "Enable the KMS key.",
    "NotImplemented": "The endpoint refuses conditional writes or an upload option. Use one that supports them.",
}


class S3Store:
    durable = True

    def __init__(self, location: Location, access: S3Access, upload: UploadOptions | None = None) -> None:
        self.location = location.as_folder()
        self._prefix = self.location.path
        self._access = access
        self._upload = upload or UploadOptions()
        self._attributes = {"Storage-Class": self._upload.storage_class} if self._upload.storage_class else {}

    @cached_property
    def _fast(self) -> FastClient:
        return self._access.fast_client(self.location.container, self._upload.kms_key_id)

    def read(self, key: str) -> StoredObject | None:
        def get() -> StoredObject:
            answer = self._fast.get(self._prefix + key)
            version = _unquoted(answer.meta["e_tag"])
            return StoredObject(answer.bytes().to_bytes(), version)

        return self._request("read", key, get)

    def stat(self, key: str) -> ObjectInfo | None:
        def head() -> ObjectInfo:
            answer = self._fast.get(self._prefix + key, options={"head": True})
            return ObjectInfo(key, answer.meta["size"], _unquoted(answer.meta["e_tag"]), answer.attributes)

        return self._request("read", key, head)

    def create(
        self, key: str, data: bytes, *, content_type: str = JSON, metadata: Mapping[str, str] = NO_METADATA
    ) -> str | None:
        return self._put(key, data, "create", content_type, metadata)

    def replace(
        self,
        key: str,
        data: bytes,
        version: str,
        *,
        content_type: str = JSON,
        metadata: Mapping[str, str] = NO_METADATA,
    ) -> str | None:
        return self._put(key, data, {"e_tag": f'"{version}"'}, content_type, metadata)

    def delete(self, key: str) -> None:
        try:
            self._access.client.delete_object(Bucket=self.location.container, Key=self._prefix + key)
        except (BotoCoreError, ClientError) as error:
            raise self._explain("delete", key, error) from error

    def read_range(self, key: str, version: str, start: int, length: int) -> bytes | None:
        def get() -> bytes | None:
            try:
                answer = self._access.client.get_object(
                    Bucket=self.location.container,
                    Key=self._prefix + key,
                    IfMatch=f'"{version}"',
                    Range=f"bytes={start}-{start + length - 1}",
                )
            except ClientError as error:
                if _code(error) == "NoSuchKey":
                    return None
                if _code(error) in ("PreconditionFailed", "InvalidRange"):
                    raise ObjectChangedError(f"{self.location}{key} was replaced while it was being read.") from None
                raise
            data: bytes = answer["Body"].read()
            return data

        return self._request("read", key, get)

    def list(self, prefix: str = "") -> Iterator[ObjectInfo]:
        pages = self._access.client.get_paginator("list_objects_v2")
        try:
            for page in pages.paginate(Bucket=self.location.container, Prefix=self._prefix + prefix):
                for item in page.get("Contents", ()):
                    key, modified = item["Key"][len(self._prefix) :], item["LastModified"].timestamp()
                    yield ObjectInfo(key, item["Size"], _unquoted(item["ETag"]), modified=modified)
        except (BotoCoreError, ClientError) as error:
            raise self._explain("list", prefix, error) from error

    def _put(self, key: str, data: bytes, mode: Any, content_type: str, metadata: Mapping[str, str]) -> str | None:
        def put() -> str | None:
            try:
                answer = self._fast.put(
                    self._prefix + key,
                    data,
                    mode=mode,
                    attributes={"Content-Type": content_type, **self._attributes, **metadata},
                    tags=self._upload.tags or None,
                    use_multipart=False,
                )
            except (exceptions.AlreadyExistsError, exceptions.PreconditionError):
                return None
            except _NOT_FOUND as error:
                raise self._explain("write", key, error) from error
            return _unquoted(answer["e_tag"])

        return self._request("write", key, put)

    def _request(self, action: str, key: str, send: Callable[[], T]) -> T | None:
        """None where the object is absent.

        Neither client tries again once a connection breaks mid-request. We may, since every write is conditional.
        """
        tries = 0
        while True:
            try:
                return send()
            except _NOT_FOUND:
                return None
            except (exceptions.BaseError, BotoCoreError, ClientError) as error:
                tries += 1
                explained = self._explain(action, key, error)
                if tries == _TRIES or isinstance(explained, SetupError):
                    raise explained from None  # a traceback would show the dump that the message leaves out

    def _explain(self, action: str, key: str, error: Exception) -> StreamError:
        what = f"Cannot {action} {self.location}{key}"
        code = _code(error)
        if "when calling the AssumeRole" in str(error) and "AccessDenied" in str(error):
            return SetupError(f"{what}: the role may not be assumed. Correct its name or its trust policy.")
        if code in _REMEDIES:
            return SetupError(f"{what} ({code}). {_REMEDIES[code]}")
        if isinstance(error, ParamValidationError):
            return SetupError(f"{what}. {_REMEDIES['InvalidBucketName']}")
        if _UNTRUSTED.search(str(error)):
            return SetupError(f"{what}: its certificate is not trusted. Name the CA bundle that signed it.")
        # obstore's message goes on with a dump of the answer, which may echo a session token.
        return StoreError(f"{what}: {code or str(error).splitlines()[0]}")


def _code(error: Exception) -> str | None:
    if isinstance(error, ClientError):
        return str(error.response["Error"].get("Code"))
    if found := _S3_CODE.search(str(error)):
        return found[1]
    # The answer to a HEAD has no body.
    return "AccessDenied" if isinstance(error, exceptions.PermissionDeniedError) else None


def _unquoted(etag: str | None) -> str:
    if not etag:
        raise SetupError("The S3 endpoint gives no ETag, so it cannot serve conditional writes. Use one that does.")
    return etag.strip('"')
