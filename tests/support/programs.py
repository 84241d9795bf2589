"""Tests that need an outside program skip without it, except in CI."""

import os

import pytest


def require(present, name):
    if not present:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"This test needs {name}; .ci/run lists the Debian packages.")
