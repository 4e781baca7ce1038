"""The demo's bucket: what goes into it, and the proof of what came out."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from airflow_provider_nextstream.starters import starter_files
from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.stores.opener import StoreOpener
from demo.cluster import aws_connection
from tests.support.servers import Bucket

Manifests = Sequence[dict[str, Any]]

_LINES_A_FILE = 250


class Billing:
    """A bucket laid out as the DAGs in dags/ expect, with the starter templates and the mailer's queue."""

    def __init__(self, bucket: Bucket) -> None:
        self.bucket = bucket
        self.state = StoreOpener().open(bucket.uri("nextstream/"))
        # With versions kept, an invoice that was written twice would show.
        bucket.server.client.put_bucket_versioning(Bucket=bucket.name, VersioningConfiguration={"Status": "Enabled"})
        for name, content in starter_files().items():
            bucket.put(f"templates/{name}", content)
        self.sqs = bucket.server.client_for("sqs")
        self.queue_url = self.sqs.create_queue(QueueName=f"{bucket.name}-mail")["QueueUrl"]

    def airflow_environment(self) -> dict[str, str]:
        return {
            "AIRFLOW_CONN_AWS_DEFAULT": aws_connection(self.bucket.server.endpoint),
            "AIRFLOW_VAR_BILLING_ROOT": f"s3://{self.bucket.name}",
            "AIRFLOW_VAR_MAIL_QUEUE": self.queue_url,
        }

    def export(self, folder: str, manifests: Manifests) -> None:
        for start in range(0, len(manifests), _LINES_A_FILE):
            lines = "".join(f"{json.dumps(manifest)}\n" for manifest in manifests[start : start + _LINES_A_FILE])
            self.bucket.put(f"{folder}/part-{start // _LINES_A_FILE:04}.jsonl", lines.encode())
        self.bucket.put(f"{folder}/_SUCCESS", b"")

    def checkpointed(self, run_id: str) -> int:
        return sum(checkpoint.committed_offset for checkpoint in Checkpoints(self.state).all(run_id))

    def discrepancies(self, run_id: str, manifests: Manifests) -> list[str]:
        """Empty if each manifest has one object, written once, and one ledger row, which says committed."""
        pages = self.bucket.server.client.get_paginator("list_object_versions")
        writes = Counter(
            version["Key"].removeprefix("invoices/")
            for page in pages.paginate(Bucket=self.bucket.name, Prefix="invoices/")
            for version in page.get("Versions", ())
        )
        checkpoints = Checkpoints(self.state).all(run_id)
        rows = Counter((row.job_id, row.status.value) for it in checkpoints for row in Ledger(self.state, it).rows())
        found = [
            f"{it['output']} was written {writes[it['output']]} times" for it in manifests if writes[it["output"]] != 1
        ]
        if rows != Counter((manifest["job_id"], "committed") for manifest in manifests):
            found.append("the ledger does not hold exactly one committed row for each manifest")
        return found

    def download(self, manifests: Manifests, folder: Path) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / Path(manifest["output"]).name for manifest in manifests]
        for path, manifest in zip(paths, manifests, strict=True):
            path.write_bytes(self.bucket.get(f"invoices/{manifest['output']}"))
        return paths
