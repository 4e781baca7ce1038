"""What a capable engineer writes in an afternoon: a process pool, boto3 threads, one PUT each, no guarantees."""

import json
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import boto3
from botocore.config import Config

from benchmarks.engines import invoice_pdf

_THREADS = 16


def render(engine, line):
    manifest = json.loads(line)
    return manifest["output"], invoice_pdf(engine, manifest["data"])


def main(engine, bucket, source_key, target_prefix):
    client = boto3.client("s3", config=Config(max_pool_connections=_THREADS))
    lines = client.get_object(Bucket=bucket, Key=source_key)["Body"].read().splitlines()
    with ProcessPoolExecutor() as workers, ThreadPoolExecutor(_THREADS) as uploaders:
        uploads = [
            uploaders.submit(client.put_object, Bucket=bucket, Key=target_prefix + key, Body=pdf)
            for key, pdf in workers.map(partial(render, engine), lines, chunksize=16)
        ]
    for upload in uploads:
        upload.result()


if __name__ == "__main__":
    main(*sys.argv[1:])
