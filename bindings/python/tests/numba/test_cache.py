"""The disk cache gives back code only while all that decided it is the same."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import functions
import numba
import pytest
from checks import plans
from functions import argmin, sample

import lanewise

A = sample(99)


@pytest.fixture(autouse=True)
def own_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    numba.config.reload_config()


def is_hit(host=lanewise):
    function = host.njit(cache=True)(argmin)
    assert function(A) == A.argmin()
    return bool(function.stats.cache_hits)


def test_apart_from_numbas():
    assert [is_hit(host) for host in (numba, lanewise, numba, lanewise)] == [0, 0, 1, 1]


def test_options(monkeypatch):
    for options, expected in (("", False), ("force=v2", False), ("strict", False), ("", True)):
        monkeypatch.setenv("LANEWISE_OPTIONS", options)
        assert is_hit() == expected


def test_file_that_an_option_names(monkeypatch, tmp_path):
    file = tmp_path / "plans.json"
    file.write_text('{"version": 1, "plans": []}')
    monkeypatch.setenv("LANEWISE_OPTIONS", f"plans={file}")
    assert [is_hit(), is_hit()] == [False, True]
    file.write_text('{"plans": [], "version": 1}')
    assert not is_hit()


def test_other_build(monkeypatch, tmp_path):
    tool = Path(shutil.which("lanewise")).resolve()
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").symlink_to(tool.parent.parent / "lib")
    copy = Path(shutil.copy(tool, tmp_path / "bin"))
    monkeypatch.setenv("PATH", str(copy.parent), prepend=os.pathsep)
    monkeypatch.setenv("LANEWISE_OPTIONS", "")
    assert [is_hit(), is_hit()] == [False, True]
    copy.write_bytes(tool.read_bytes() + b"rebuilt")
    assert not is_hit()


def test_fallback_is_not_kept(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        for expected in (False, True):
            with pytest.warns(lanewise.FallbackWarning, match="cannot run"):
                assert is_hit() == expected
    assert not is_hit()


def test_cached_callee():
    is_hit()
    callee = lanewise.njit(cache=True)(argmin)
    caller = lanewise.njit(lambda a: callee(a))
    assert caller(A) == A.argmin()
    assert callee.stats.cache_hits
    assert plans(caller)


def test_other_process(monkeypatch):
    program = """
import sys, warnings
import lanewise, numba, numpy
from functions import find, sample

def peaks(a):
    out = numpy.empty(len(a))
    for i in numba.prange(len(a)):
        out[i] = numpy.exp(a[i]).max()
    return out.argmax()

a = sample(9, 99)
if sys.argv[2:]:
    warnings.simplefilter("ignore", lanewise.FallbackWarning)
search = lanewise.njit(cache=True)(find)
assert search(a[0], a[0, 70]) == 70
assert bool(search.stats.cache_hits) == (sys.argv[1] == "hit")
if not sys.argv[2:]:
    parallel = lanewise.njit(cache=True, parallel=True, fastmath=True)(peaks)
    assert parallel(a) == a.max(1).argmax()
    assert bool(parallel.stats.cache_hits) == (sys.argv[1] == "hit")
"""
    path = Path(os.environ["NUMBA_CACHE_DIR"]).with_name("program.py")
    path.write_text(program)
    monkeypatch.setenv("PYTHONPATH", str(Path(functions.__file__).parent), prepend=os.pathsep)
    command = [sys.executable, "-B", "-Werror", path]
    subprocess.run([*command, "miss"], check=True)
    subprocess.run([*command, "hit"], check=True)
    other_cpu = os.environ | {"NUMBA_CPU_NAME": "generic"}
    subprocess.run([*command, "miss", "falls back"], env=other_cpu, check=True)
