"""What Lanewise cannot compile runs in plain Numba, with one warning that says why."""

import numba
import pytest
from functions import argmin, sample

import lanewise

A = sample(99)


def check_fallback(reason, decorate=lanewise.njit):
    with pytest.warns(lanewise.FallbackWarning, match=f"argmin .* Numba: .*{reason}") as caught:
        ours = decorate(argmin)
        assert ours(A) == ours(A.astype("float32")) == A.argmin()
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [
        ("PATH", "", "cannot run `lanewise`"),
        ("LANEWISE_OPTIONS", "nonsense", "`lanewise opt` failed: .*nonsense"),
    ],
)
def test_tool(monkeypatch, variable, value, reason):
    monkeypatch.setenv(variable, value)
    check_fallback(reason)


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [("LOOP_VECTORIZE", 0, "turns an optimization off"), ("CPU_NAME", "generic", "another CPU")],
)
def test_setting(monkeypatch, setting, value, reason):
    # Numba picks its CPU once, and the other tests need this one.
    numba.njit(lambda: 0)()
    monkeypatch.setattr(numba.config, setting, value)
    check_fallback(reason)


def test_other_version(monkeypatch):
    monkeypatch.setattr(numba, "__version__", "0.61.2")
    check_fallback("found 0.61.2")
    check_fallback("found 0.61.2", lambda function: lanewise.njit(nogil=True)(function))


def test_jit_disabled(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    assert lanewise.njit(argmin) is argmin
