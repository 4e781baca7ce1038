"""A renderer that costs nothing, and misbehaves as its data asks. Workers import this, so it stays light."""

import os
import signal
import time

from tests.support.tiny_pdf import tiny_pdf

TRIVIAL = "tests.support.renderers:trivial"


def trivial(manifest):
    data = manifest.data if isinstance(manifest.data, dict) else {}
    if data.get("sleep"):
        time.sleep(float(data["sleep"]))
    if data.get("fail") or os.path.exists(data.get("fail_while", "")):
        raise ValueError("a secret from the document")
    if data.get("die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if data.get("allocate_mb"):
        bytearray(data["allocate_mb"] << 20)
    return tiny_pdf(ascii(manifest.data))


def blank(manifest):
    return tiny_pdf("")
