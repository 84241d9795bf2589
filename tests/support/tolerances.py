"""Comparison by relative error alone, so that a tiny value must be right too."""

import pytest


def close(value, rel=1e-9):
    return pytest.approx(float(value), rel=rel, abs=0)
