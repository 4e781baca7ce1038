"""A bucket kept as a test fixture. `python -m tests.support.stored_state FOLDER` makes one with today's code.

Make a new fixture for each release that changes what is stored, and never change an old one.
"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from airflow_provider_nextstream.cli import main
from tests.support import servers
from tests.support.gateway import Gateway, s3_error
from tests.support.runs import json_lines

BUCKET = "acme"
STATE = f"--state=s3://{BUCKET}/state/"
_PLACES = [STATE, f"--templates=s3://{BUCKET}/templates/", f"--target=s3://{BUCKET}/target/", "--workers=0"]
INVOICES = ["run", *_PLACES, f"--source=s3://{BUCKET}/invoices/", "--dedupe-scope=billing"]
STATEMENTS = [
    *("run", *_PLACES, f"--source=s3://{BUCKET}/statements/"),
    *("--template=statement.html", "--output-key=statements/{account}.pdf", "--group-by=account"),
]
JULY = "--run-id=billing/2026-07"


def save(bucket, folder):
    stamps = {}
    for key in bucket.etags():
        path = folder / "bucket" / key
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bucket.get(key))
        if metadata := bucket.head(key)["Metadata"]:
            stamps[key] = metadata
    (folder / "stamps.json").write_text(json.dumps(stamps, indent=1) + "\n")


def restore(folder, bucket):
    stamps = json.loads((folder / "stamps.json").read_text())
    for path in filter(Path.is_file, (folder / "bucket").rglob("*")):
        key = path.relative_to(folder / "bucket").as_posix()
        bucket.server.client.put_object(
            Bucket=bucket.name, Key=key, Body=path.read_bytes(), Metadata=stamps.get(key, {})
        )


def _invoice(number, **fields):
    data = {"number": number, "total": 19.9, "name": "Müller Musterbau"}
    return {"job_id": f"inv-{number}", "template": "invoice.html", "output": f"{number}.pdf", "data": data} | fields


def _make_history(bucket, gateway):
    bucket.put("templates/invoice.html", b"<p>Sample invoice {{ number }} for {{ name }}: {{ total }}</p>")
    bucket.put("templates/statement.html", b"<p>Sample statement {{ account }}</p>")
    bucket.put("statements/rows.csv", b"account,amount\nA,1.50\nB,2\nA,3\nC,4\nD,5\nE,6\nF,7\nG,8\nH,9\n")
    for shard in ("0/2", "1/2"):
        assert main([*STATEMENTS, "--run-id=statements", f"--shard={shard}"]) == 0

    keyed = _invoice(2, idempotency_key="2", metadata={"tenant_id": "north"})
    bucket.put(
        "invoices/a.jsonl", json_lines([_invoice(1), keyed, _invoice(3, template="late.html"), b"{", _invoice(1)])
    )
    assert main([*INVOICES, JULY]) == 1
    assert main(["dismiss", STATE, JULY, "--offset=4", "--reason=Not an invoice"]) == 0
    assert main(["relay", STATE, "--consumer=mailer", "--status=committed"]) == 0
    assert main(["reconcile", STATE, JULY]) == 1

    # This attempt checkpoints 4 and 5 without their marks, fails on 6, and publishes 7 with no row.
    def refuse(request, forward):
        if request.writes("/6.pdf"):
            servers.wait_until(lambda: "target/7.pdf" in bucket.etags("target/"), "the last invoice")
        return (
            s3_error(403, "AccessDenied") if request.writes("/6.pdf") or request.writes("/marks/") else forward(request)
        )

    gateway.behave = refuse
    bucket.put("invoices/b.jsonl", json_lines(map(_invoice, range(4, 8))))
    assert main([*INVOICES, JULY]) == 2


def make(folder):
    folder.mkdir(parents=True)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    with servers.moto() as server, Gateway(server) as gateway:
        os.environ.update(servers.aws_environment(gateway.endpoint))
        bucket = server.new_bucket(BUCKET)
        _make_history(bucket, gateway)
        save(bucket, folder)
        with (folder / "ledger.jsonl").open("w") as ledger, redirect_stdout(ledger):
            assert main(["ledger", STATE]) == 0


if __name__ == "__main__":
    make(Path(sys.argv[1]))
