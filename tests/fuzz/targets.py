"""The CPUs to compile for, and how an x86-64 host can run each one's code."""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

LLVM_TOOLS = Path(os.environ.get("LANEWISE_LLVM_BIN") or "/usr/lib/llvm-22/bin")
CLANG, LLC, LLD, LLVM_LINK = (
    str(LLVM_TOOLS / name) for name in ("clang", "llc", "ld.lld", "llvm-link")
)
AARCH64_TRIPLE = "aarch64-linux-gnu"
ISA_MACRO = re.compile(r"__(?:S?SSE|AVX|FMA|BMI|GFNI|F16C|LZCNT|POPCNT|MOVBE)\w*__")


@dataclass(frozen=True)
class Target:
    name: str
    cpu_flags: tuple[str, ...]
    is_aarch64: bool = False
    sve_bits: int = 128
    # Without its vector registers, a CPU passes floats in a way that the driver does not.
    has_usual_abi: bool = True
    # If loops get copies for higher levels, the highest one that the run may take.
    dispatches_to: str | None = None

    @property
    def triple_flags(self) -> list[str]:
        return [f"--target={AARCH64_TRIPLE}"] if self.is_aarch64 else []

    @property
    def emulator(self) -> list[str]:
        cpu = f"max,sve-default-vector-length={self.sve_bits // 8}"
        return ["qemu-aarch64", "-cpu", cpu] if self.is_aarch64 else []

    @property
    def is_available(self) -> bool:
        tools = ["qemu-aarch64", f"{AARCH64_TRIPLE}-gcc"] if self.is_aarch64 else []
        return all(shutil.which(tool) for tool in tools)

    @property
    def is_known(self) -> bool:
        command = [CLANG, *self.triple_flags, *self.cpu_flags, "-E", "-xc", "/dev/null"]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    @property
    def needs_retargeting(self) -> bool:
        """Whether the host lacks some of the target's instructions."""
        return not self.is_aarch64 and not _isa(self.cpu_flags) <= _isa(("-march=native",))


@functools.cache
def _isa(flags: tuple[str, ...]) -> frozenset[str]:
    command = [CLANG, *flags, "-dM", "-E", "-xc", "/dev/null"]
    return frozenset(ISA_MACRO.findall(subprocess.check_output(command, text=True)))


@functools.cache
def llvm_major() -> int:
    return int(subprocess.check_output([CLANG, "-dumpversion"], text=True).split(".")[0])


def _sve(cpu_flag: str, bits: int) -> Target:
    flags = (cpu_flag, f"-msve-vector-bits={bits}")
    return Target(f"sve{bits}", flags, is_aarch64=True, sve_bits=bits)


TARGETS = {
    target.name: target
    for target in [
        Target("x86-64-v3", ("-march=x86-64-v3",)),
        Target("znver4", ("-march=znver4",)),
        Target("x86-64", ("-march=x86-64",)),
        Target("aarch64", ("-march=armv8-a",), is_aarch64=True),
        Target("dispatch", ("-march=x86-64",), dispatches_to="x86-64-v4"),
        Target("znver3", ("-march=znver3",)),
        Target("skylake-avx512", ("-march=skylake-avx512", "-mprefer-vector-width=512")),
        Target("x86-64-v2", ("-march=x86-64-v2",)),
        Target("znver5", ("-march=znver5",)),
        Target("neoverse-v2", ("-mcpu=neoverse-v2",), is_aarch64=True),
        _sve("-mcpu=neoverse-v1", 256),
        _sve("-march=armv9-a", 512),
    ]
}
# Features that usually come together, taken apart.
SUBSETS = {
    target.name: target
    for target in [
        Target("no-sse2", ("-march=x86-64", "-mno-sse2"), has_usual_abi=False),
        Target("ssse3", ("-march=x86-64", "-mssse3")),
        Target("sse4.1", ("-march=x86-64", "-msse4.1")),
        Target("avx", ("-march=x86-64-v2", "-mavx")),
        Target("avx2-alone", ("-march=x86-64", "-mavx2", "-mno-popcnt")),
        Target("znver3-no-avx2", ("-march=znver3", "-mno-avx2")),
        Target("no-bmi2", ("-march=x86-64-v3", "-mno-bmi2", "-mno-fma")),
        Target("avxvnni", ("-march=x86-64-v3", "-mavxvnni", "-mgfni")),
        Target("avx512f", ("-march=x86-64-v3", "-mavx512f")),
        Target("no-avx512bw", ("-march=x86-64-v4", "-mno-avx512bw")),
        Target("no-avx512dq", ("-march=znver4", "-mno-avx512dq")),
        Target("no-avx512vl", ("-march=znver4", "-mno-avx512vl")),
        Target("vbmi", ("-march=x86-64-v4", "-mavx512vbmi")),
        Target("vbmi2", ("-march=x86-64-v4", "-mavx512vbmi2")),
        Target("dispatch-v3", ("-march=x86-64",), dispatches_to="x86-64-v3"),
        Target("dispatch-none", ("-march=x86-64",), dispatches_to="baseline"),
        Target("dispatch-from-avx", ("-march=x86-64-v2", "-mavx"), dispatches_to="x86-64-v4"),
        Target("dispatch-dotprod", ("-march=armv8-a",), is_aarch64=True, dispatches_to="dotprod"),
        Target("no-neon", ("-march=armv8-a+nosimd",), is_aarch64=True),
        Target("dotprod", ("-march=armv8.2-a+dotprod",), is_aarch64=True),
        Target("sve", ("-march=armv8.2-a+sve",), is_aarch64=True),
    ]
}
