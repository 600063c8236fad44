"""`lanewise.njit` takes what `numba.njit` takes, and leaves the rest of Numba alone."""

import pickle
import re
import subprocess
import sys

import numba
import pytest
from checks import both, check, plans
from functions import argmin, find, row_peaks, sample
from numba.core.compiler import Compiler

import lanewise

A = sample(99)


def run(program, *args, **keywords):
    subprocess.run([sys.executable, "-Werror", "-c", program, *args], check=True, **keywords)


def machine_code(function):
    """Without its symbols, which are numbered."""
    (text,) = function.inspect_asm().values()
    return re.findall(r"^\t(\w+)", text, re.M)


@pytest.mark.parametrize(
    "options",
    [
        {"fastmath": True, "nogil": True, "error_model": "numpy"},
        {"boundscheck": True, "locals": {"at": numba.int32}},
        {"debug": True},
    ],
)
def test_options(options):
    check(argmin, A, **options)


def test_signatures():
    ours = lanewise.njit(["intp(f4[::1])", numba.intp(numba.float64[::1])])(argmin)
    assert len(ours.signatures) == 2
    assert plans(ours)
    assert ours(A) == A.argmin()
    with pytest.raises(TypeError, match="No matching definition"):
        ours(A.astype(int))


def test_pipeline_class():
    class Noting(Compiler):
        def define_pipelines(self):
            seen.append(self.state.func_id.func_name)
            return super().define_pipelines()

    seen = []
    assert plans(check(argmin, A, pipeline_class=Noting))
    assert seen == ["argmin", "argmin"]


def test_errors_are_numbas():
    with pytest.raises(numba.TypingError):
        lanewise.njit(argmin)(1.0)
    with pytest.raises(TypeError, match="already jitted"):
        lanewise.njit(lanewise.njit(argmin))


def test_no_gain_keeps_numbas_code(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "disable=all")
    ours, theirs = both(argmin)
    assert ours(A) == theirs(A)
    assert machine_code(ours) == machine_code(theirs)


def test_other_functions_are_untouched():
    ours = check(argmin, A)
    theirs = numba.njit(argmin)
    theirs(A)
    assert machine_code(ours) != machine_code(theirs)
    assert type(theirs.overloads[theirs.signatures[0]].library).__name__ == "JITCodeLibrary"


def test_pickle():
    program = """
import numpy, pickle, sys
function = pickle.load(sys.stdin.buffer)
assert function(numpy.arange(99.0), 70) == 70
assert function.overloads[function.signatures[0]].library.outcome.plans
"""

    def search(a, wanted):
        for i in range(len(a)):
            if a[i] == wanted:
                return i
        return -1

    run(program, input=pickle.dumps(lanewise.njit(search)))


def test_import_needs_neither_host():
    run("""
import sys
from lanewise import *
assert not {"jax", "numba", "numpy"} & set(sys.modules)
sys.modules.update(jax=None, numba=None)
for decorator, host in ((jit, "jax"), (njit, "numba")):
    try:
        decorator(abs)
    except ModuleNotFoundError as error:
        assert f"needs {host}" in str(error)
    else:
        raise AssertionError
""")


def test_explain():
    ours = lanewise.njit(find)
    text = lanewise.explain(ours, A, wanted=3.0)
    assert text.startswith("find runs as Lanewise's code: exit.")
    assert "\nloop in find\n  vectorized with plan" in text
    assert not ours.signatures
    assert lanewise.explain(numba.njit(find), A, 3.0) == text
    assert lanewise.explain(lanewise.njit("intp(f8[::1], f8)")(find), A, 3) == text


def test_explain_other_outcomes(monkeypatch):
    assert "loop in a prange\n" in lanewise.explain(
        lanewise.njit(parallel=True)(row_peaks), sample(3, 3)
    )
    assert "keeps Numba's code" in lanewise.explain(lanewise.njit(lambda x, y=2: x + y), 1)
    monkeypatch.setenv("PATH", "")
    assert "runs in plain Numba: cannot run" in lanewise.explain(lanewise.njit(argmin), A)
