"""What the processor needs of an engine."""

from collections.abc import Sequence
from typing import Literal, Protocol

import msgspec

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.manifest import Manifest

MAX_BATCH_SIZE = 64


class RenderResult(msgspec.Struct, frozen=True, array_like=True):
    status: Literal["rendered", "failed", "timeout"]
    data: bytes = b""
    sha256: str = ""
    pages: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    error_code: ErrorCode | None = None
    error_message: str | None = None

    @classmethod
    def failed(cls, code: ErrorCode, message: str) -> "RenderResult":
        return cls("timeout" if code is ErrorCode.ENGINE_TIMEOUT else "failed", error_code=code, error_message=message)

    @property
    def error(self) -> DocumentError | None:
        if self.status == "rendered":
            return None
        usual = ErrorCode.ENGINE_TIMEOUT if self.status == "timeout" else ErrorCode.RENDER_EXCEPTION
        return DocumentError(self.error_code or usual, self.error_message or "Rendering failed.")

    def __repr__(self) -> str:
        return f"RenderResult({self.status!r}, pages={self.pages}, error_message={self.error_message!r})"


class RenderEngine(Protocol):
    @property
    def max_batch_size(self) -> int: ...

    def is_available(self) -> bool: ...

    def render_batch(self, manifests: Sequence[Manifest]) -> list[RenderResult]:
        """One result for each manifest, in order, with no side effect. Several threads call this at once."""
