import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from pypdf import PdfReader

from demo.cluster import ROOT, is_alive
from tests.support.servers import wait_until


@pytest.mark.slow
def test_the_demo_survives_its_kill_and_leaves_nothing_running():
    started = set()

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            started.update(demo.children(recursive=True))
        return demo.poll() is not None

    with psutil.Popen([sys.executable, "-m", "demo"], cwd=ROOT, stdout=subprocess.PIPE, text=True) as demo:
        try:
            wait_until(has_ended, "the demo", 1200, 1)
        finally:
            if demo.poll() is None:
                demo.terminate()
        output = demo.stdout.read()

    assert demo.returncode == 0, output
    assert "Try 2 resumed after invoice" in output
    assert "Each of the 1,000 invoices exists once" in output
    assert "INV-2026-" in PdfReader(output.splitlines()[-1].strip()).pages[0].extract_text()
    assert len(started) > 4 and not [process for process in started if is_alive(process)]
