"""Outside judges and servers that some tests need."""

import os
import shutil

import pytest


def missing(reason):
    """Skip the test on a developer's machine; fail it in CI, which installs everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def need_program(name):
    return shutil.which(name) or missing(f"{name} is not installed; .ci/run installs it")
