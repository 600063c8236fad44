"""A kernel is compiled again when anything that decides its code has changed, and only then."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from checks import ROWS, check, row_energy, sample

import lanewise
from lanewise._jax import _build


def kernel():
    return re.search(r"@lanewise_\w+", check(row_energy, sample(*ROWS)).as_text())[0]


def test_plan_file(monkeypatch, tmp_path):
    kernels = []
    compile_kernel = _build.compile_kernel
    monkeypatch.setattr(
        _build, "compile_kernel", lambda ir, how: kernels.append(ir) or compile_kernel(ir, how)
    )
    kernel()
    (tmp_path / "kernel.ll").write_text(kernels[0])
    command = ["lanewise", "explain", tmp_path / "kernel.ll", "--format=json"]
    regions = json.loads(subprocess.check_output(command))["regions"]
    plans = tmp_path / "my plans.json"

    def pin(plan):
        entries = [
            {"function": it["function"], "fingerprint": it["fingerprint"], "plan": plan}
            for it in regions
        ]
        plans.write_text(json.dumps({"version": 1, "plans": entries}))

    monkeypatch.setenv("LANEWISE_OPTIONS", f'plans="{plans}"')
    pin("v4.x1")
    first = kernel()
    pin("v4.x2")
    assert kernel() != first

    pin("v4.x1")
    compilations = compile_kernel.cache_info().misses
    assert kernel() == first
    assert compile_kernel.cache_info().misses == compilations

    plans.unlink()
    with pytest.warns(lanewise.FallbackWarning, match="my plans.json.*No such file"):
        lanewise.jit(row_energy)(sample(*ROWS))


def test_other_build(monkeypatch, tmp_path):
    tool = Path(shutil.which("lanewise")).resolve()
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").symlink_to(tool.parent.parent / "lib")
    copy = Path(shutil.copy(tool, tmp_path / "bin"))
    monkeypatch.setenv("PATH", str(copy.parent), prepend=os.pathsep)
    kernel()
    compilations = _build.compile_kernel.cache_info().misses
    copy.write_bytes(tool.read_bytes() + b"rebuilt")
    kernel()
    assert _build.compile_kernel.cache_info().misses == compilations + 1


def test_odd_temporary_folder(tmp_path):
    program = """
import lanewise, numpy
x = numpy.ones((1301, 7), "float32")
assert (lanewise.jit(lambda x: (x * x).sum(-1))(x) == 7).all()
"""
    folder = tmp_path / "a%20b, c"
    folder.mkdir()
    environment = os.environ | {"TMPDIR": str(folder)}
    subprocess.run([sys.executable, "-Werror", "-c", program], env=environment, check=True)
