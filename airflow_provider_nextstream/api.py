"""The public Python names, which the package offers from its top."""

from airflow_provider_nextstream.engine.in_process import InProcessEngine
from airflow_provider_nextstream.engine.pool import WorkerPoolEngine
from airflow_provider_nextstream.engine.protocol import RenderEngine, RenderResult
from airflow_provider_nextstream.model.branding import Branding, with_branding_from_license
from airflow_provider_nextstream.model.checkpoint import RunCheckpoint
from airflow_provider_nextstream.model.errors import (
    DocumentError,
    ErrorCode,
    FencedError,
    RenderEngineError,
    RunAbortedError,
    RunInterruptedError,
    SetupError,
    StateCorruptError,
    StoreError,
    StreamError,
    StreamProcessorError,
)
from airflow_provider_nextstream.model.manifest import Manifest, OutputLocation
from airflow_provider_nextstream.model.records import CommitReceipt, DeadLetterRecord, JobStatus, JobTerminalEvent
from airflow_provider_nextstream.model.rendering import RenderSettings, SigningKey
from airflow_provider_nextstream.model.rows import RowSettings
from airflow_provider_nextstream.model.run_ref import Shard
from airflow_provider_nextstream.model.settings import RunSettings, UploadOptions
from airflow_provider_nextstream.model.summary import ProcessingSummary, Progress
from airflow_provider_nextstream.run.execution import Run
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.keyed import KeyedState, KeySelector
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.state.marks import Marks
from airflow_provider_nextstream.stores.local import LocalStore
from airflow_provider_nextstream.stores.memory import MemoryStore
from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stream.committer import ObjectStorageCommitter
from airflow_provider_nextstream.stream.config import RetryPolicy, StreamProcessorConfig
from airflow_provider_nextstream.stream.processor import DocumentJobStreamProcessor

__all__ = [
    "Branding",
    "Checkpoints",
    "CommitReceipt",
    "DeadLetterRecord",
    "DeadLetters",
    "DocumentError",
    "DocumentJobStreamProcessor",
    "ErrorCode",
    "FencedError",
    "InProcessEngine",
    "JobStatus",
    "JobTerminalEvent",
    "KeySelector",
    "KeyedState",
    "Ledger",
    "LocalStore",
    "Manifest",
    "Marks",
    "MemoryStore",
    "ObjectStorageCommitter",
    "ObjectStore",
    "OutputLocation",
    "ProcessingSummary",
    "Progress",
    "RenderEngine",
    "RenderEngineError",
    "RenderResult",
    "RenderSettings",
    "RetryPolicy",
    "RowSettings",
    "Run",
    "RunAbortedError",
    "RunCheckpoint",
    "RunInterruptedError",
    "RunSettings",
    "SetupError",
    "Shard",
    "SigningKey",
    "StateCorruptError",
    "StoreError",
    "StoreOpener",
    "StreamError",
    "StreamProcessorConfig",
    "StreamProcessorError",
    "UploadOptions",
    "WorkerPoolEngine",
    "with_branding_from_license",
]
