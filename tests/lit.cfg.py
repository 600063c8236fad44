"""What lit runs, and the substitutions and features that tests may use."""

import os
import platform
import shlex
import shutil
from pathlib import Path

import lit.formats

tests = Path(config.test_source_root)

config.name = "Lanewise"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs", "fuzz", *(path.name for path in tests.rglob("*Test.cpp"))]

# llc, FileCheck, not and split-file come from the LLVM that the plugin is built for.
config.environment["PATH"] = os.pathsep.join([config.llvm_tools, config.environment["PATH"]])

plugin = shlex.quote(config.plugin)
llvm_tools = shlex.quote(config.llvm_tools)
config.substitutions += [
    ("%plugin", plugin),
    ("%python", shlex.quote(config.python)),
    ("%lanewise", shlex.quote(config.lanewise)),
    ("%clang", f"{llvm_tools}/clang"),
    ("%opt", f"{llvm_tools}/opt -load-pass-plugin={plugin}"),
    ("%inputs", shlex.quote(str(tests / "Inputs"))),
    ("%build", shlex.quote(config.build)),
]

cpu_flags = set(Path("/proc/cpuinfo").read_text().split())
features = {
    "x86-64": platform.machine() == "x86_64",
    "avx2": {"avx2", "fma", "bmi2"} <= cpu_flags,
    "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= cpu_flags,
    "qemu-aarch64": shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"),
}
config.available_features.update(name for name, present in features.items() if present)
