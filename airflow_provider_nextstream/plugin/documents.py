"""Reading a published PDF back, and nothing else that the same credentials could reach."""

from hashlib import sha256

from airflow_provider_nextstream.model.keys import fault_in_key
from airflow_provider_nextstream.model.records import CommitReceipt
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stream.stamp import Stamp


def published_pdf(target: ObjectStore, receipt: CommitReceipt) -> bytes | None:
    """The receipt's very bytes, if they lie inside the target under NextStream's stamp.

    A ledger can be forged by whoever points a task at state of their own making. Demanding the digest means that
    they can name only a document which they already have. All refusals look alike, so they learn nothing else.
    """
    root = str(target.location)
    key = receipt.target.removeprefix(root)
    if not receipt.target.startswith(root) or fault_in_key(key):
        return None
    info = target.stat(key)
    stamp = Stamp.parse(info.metadata) if info else None
    if info is None or stamp is None or (stamp.sha256, info.size) != (receipt.sha256, receipt.bytes_written):
        return None
    held = target.read(key)
    return held.data if held and sha256(held.data).hexdigest() == receipt.sha256 else None
