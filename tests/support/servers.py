"""S3 servers on loopback, with dummy credentials."""

import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import botocore.session

ACCESS_KEY, SECRET_KEY = "dummyaccess", "dummysecret123"


def aws_environment(endpoint):
    return {
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1,localhost",
        "no_proxy": "127.0.0.1,localhost",
    }


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, what, timeout=90, interval=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(interval)
    return value


def answers(url):
    try:
        build_opener(ProxyHandler({})).open(url, timeout=5).close()
    except HTTPError as error:
        return error.code < 500
    except OSError:
        return False
    return True


class S3Server:
    """It can be stopped and started again on the same port."""

    def __init__(self, command, port, environment=None):
        self.port, self.endpoint = port, f"http://127.0.0.1:{port}"
        self._command, self._environment = command, environment or {}

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self._command, env=os.environ | self._environment, **quiet)
        try:
            wait_until(lambda: answers(self.endpoint), "the S3 server")
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def client_for(self, service):
        return botocore.session.get_session().create_client(
            service,
            "us-east-1",
            endpoint_url=self.endpoint,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
        )

    @cached_property
    def client(self):
        return self.client_for("s3")

    def new_bucket(self, name):
        self.client.create_bucket(Bucket=name)
        return Bucket(self, name)


@dataclass
class Bucket:
    server: S3Server
    name: str

    def uri(self, key=""):
        return f"s3://{self.name}/{key}"

    def put(self, key, data):
        self.server.client.put_object(Bucket=self.name, Key=key, Body=data)

    def get(self, key):
        return self.server.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def head(self, key):
        return self.server.client.head_object(Bucket=self.name, Key=key)

    def delete(self, key):
        self.server.client.delete_object(Bucket=self.name, Key=key)

    def etags(self, prefix=""):
        pages = self.server.client.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
        return {item["Key"]: item["ETag"] for page in pages for item in page.get("Contents", ())}


def moto():
    port = free_port()
    return S3Server([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], port)


def minio(folder):
    from tests.support.programs import need_program  # the demo uses this module, and has no pytest

    port = free_port()
    command = [need_program("minio"), "server", str(folder), "--address", f"127.0.0.1:{port}", "--quiet"]
    switches = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    return S3Server(command, port, {"MINIO_ROOT_USER": ACCESS_KEY, "MINIO_ROOT_PASSWORD": SECRET_KEY, **switches})
