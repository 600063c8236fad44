import os

import pytest

# A second device for the test of sharding, and the same workgroups on every machine.
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"
os.environ["PJRT_NPROC"] = "2"


@pytest.fixture(autouse=True)
def force_plans(monkeypatch):
    """Whether a plan pays depends on the CPU, so the tests take one wherever one is legal."""
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=v4")
