"""Every error NextStream raises. The class tells the caller what to do next."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """Why one document became a dead letter."""

    MANIFEST_INVALID = "SPEC-MANIFEST-INVALID"
    OUTPUT_KEY_UNSAFE = "SPEC-OUTPUT-KEY-UNSAFE"
    DATA_UNAVAILABLE = "SPEC-DATA-UNAVAILABLE"
    SOURCE_UNREADABLE = "SPEC-SOURCE-UNREADABLE"
    SOURCE_MISSING = "SPEC-SOURCE-MISSING"
    LIMIT_EXCEEDED = "SPEC-LIMIT-EXCEEDED"
    RENDER_EXCEPTION = "SPEC-RENDER-EXCEPTION"
    ENGINE_TIMEOUT = "SPEC-ENGINE-TIMEOUT"
    ENGINE_CRASH = "SPEC-ENGINE-CRASH"
    COMMIT_CONFLICT = "SPEC-COMMIT-409"
    COMMIT_DIGEST_MISMATCH = "SPEC-COMMIT-422"


REMEDIES: dict[str, str] = {
    ErrorCode.MANIFEST_INVALID: "Correct the line in the source file, then run again.",
    ErrorCode.OUTPUT_KEY_UNSAFE: "Give the document a plain relative key inside the target, then run again.",
    ErrorCode.DATA_UNAVAILABLE: "Put the named file under the source's folder, or correct its digest, then run again.",
    ErrorCode.SOURCE_UNREADABLE: "Export the file again under the same name, then run again.",
    ErrorCode.SOURCE_MISSING: "Put the file back and run again, or dismiss this dead letter.",
    ErrorCode.LIMIT_EXCEEDED: "Make the document smaller or split it, then run again.",
    ErrorCode.RENDER_EXCEPTION: "Correct the template or the data, or add a font, then run again.",
    ErrorCode.ENGINE_TIMEOUT: "Simplify the document or raise document_timeout, then run again.",
    ErrorCode.ENGINE_CRASH: "Simplify the document or raise document_memory_mb, then run again.",
    ErrorCode.COMMIT_CONFLICT: "Another document has this key. Choose another key, or set overwrite to replace it.",
    ErrorCode.COMMIT_DIGEST_MISMATCH: "The bytes changed between rendering and upload. Run again.",
}


class StreamError(Exception):
    """The base of all NextStream errors."""


class SetupError(StreamError):
    """A setting, permission or template is wrong. Running again unchanged cannot help."""


class StateCorruptError(SetupError):
    """A stored record cannot be read. Nothing is restarted from zero on its account."""


class DocumentError(StreamError):
    """One document cannot be published. It becomes a dead letter and the run goes on.

    The message reaches events and logs, so it holds no document content and no secret.
    """

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class StoreError(StreamError):
    """A store failed in a way that may pass. A write that raised this may have landed."""


class ObjectChangedError(StoreError):
    """An object was replaced while it was being read. The next attempt pins the new version."""


class RenderEngineError(StreamError):
    """The engine itself misbehaved, whichever document it had. Run again."""


class StreamProcessorError(StreamError):
    """The attempt stopped early and its finished work is checkpointed. Run again with the same run id."""


class RunInterruptedError(StreamProcessorError):
    """The attempt was asked to stop."""


class FencedError(StreamError):
    """A newer attempt has taken this run over. Leave the run to it."""


class RunAbortedError(StreamError):
    """Too many dead letters in a row. Mend their cause, then run again with the same run id."""
