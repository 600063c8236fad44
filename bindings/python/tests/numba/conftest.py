import os

import pytest

os.environ["NUMBA_NRT_STATS"] = "1"
os.environ["NUMBA_NUM_THREADS"] = "2"


@pytest.fixture(autouse=True)
def force_plans(monkeypatch):
    """Whether a plan pays depends on the CPU, so the tests take one wherever one is legal."""
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=v4")
