"""What lit runs, and the substitutions and features that tests may use."""

import os
import platform
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats
from lit.TestingConfig import SubstituteCaptures

tests = Path(config.test_source_root)

config.name = "Lanewise"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".cpp", ".rs", ".test"]
config.excludes = ["Inputs", "fuzz", *(path.name for path in tests.rglob("*Test.cpp"))]

# llc, FileCheck, not and split-file come from the LLVM that the plugin is built for.
test_tools = str(Path(config.llvm_tools).parent / "libexec" / "llvm")
config.environment["PATH"] = os.pathsep.join(
    [config.llvm_tools, test_tools, config.environment["PATH"]]
)
config.environment["LANEWISE_OPTIONS"] = "strict"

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


def find_rustc():
    """A rustc whose bitcode LLVM 22 reads. rustup's proxy needs variables that tests lack."""

    def ask(*arguments):
        return subprocess.run(["rustc", *arguments], capture_output=True, text=True).stdout

    if not shutil.which("rustc") or "LLVM version: 22." not in ask("-vV"):
        return None
    return str(Path(ask("--print=sysroot").strip()) / "bin" / "rustc")


rustc = find_rustc()
cpu_flags = set(Path("/proc/cpuinfo").read_text().split())
features = {
    "x86-64": platform.machine() == "x86_64",
    "avx2": {"avx2", "fma", "bmi2"} <= cpu_flags,
    "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= cpu_flags,
    # Code for Zen 4 may use these too, which Skylake lacks.
    "avx512-zen4": {"avx512vbmi", "avx512_vbmi2", "avx512_vnni", "gfni"} <= cpu_flags,
    "rustc": rustc,
    "sanitized": config.sanitized,
    "z3": shutil.which("z3"),
    "flang": shutil.which("flang", path=config.llvm_tools),
    "chromium": shutil.which("chromium"),
    "clang-14": shutil.which("clang-14"),
    "gcc": shutil.which("gcc"),
    "qemu-x86-64": shutil.which("qemu-x86_64"),
    "qemu-aarch64": shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"),
}
config.available_features.update(name for name, present in features.items() if present)
# The wider of the two generic levels that this machine can run.
config.substitutions.append(("%level", "x86-64-v4" if features["avx512"] else "x86-64-v3"))

# A test of a plan takes three steps, each of which may be given more flags:
#   %force(PLAN) or %choose   compiles the test to %t.ll and %t.remarks
#   %check                    runs FileCheck on the remarks followed by the IR
#   %compare                  runs %t.ll against unoptimized code: see Inputs/trial.h
compile_test = (
    "%clang -O2 -fpass-plugin=%plugin -ffp-contract=off -I %inputs -fverify-intermediate-code"
    " -Rpass=lanewise -Rpass-missed=lanewise -fno-caret-diagnostics -fno-discard-value-names"
    " -S -emit-llvm %s -o %t.ll 2> %t.remarks"
)
never = " ".join(
    f"--implicit-check-not={text}" for text in ("lanewise.choose", "lanewise.arm", "'invalid code'")
)
compare = "sh %inputs/compare.sh {} %s %t.ll".format
# AVX-512 code that the back end must split for this machine cannot use target intrinsics.
for_avx512 = r"(?=.*-march=(?:x86-64-v4|znver[45]|\S*avx512))"
portable = [
    (rf"%force\({for_avx512}", "%force(portable-ir,"),
    (f"%choose{for_avx512}", "env LANEWISE_OPTIONS=strict,portable-ir %choose"),
]
config.substitutions[:0] = [
    *([] if features["avx512-zen4"] else portable),
    # force= lets the cost model add these, and a test's code must not depend on that.
    *(
        (rf"%force\((?![^)]*{extra})", f"%force(disable={extra},")
        for extra in ("short", "last", "prefetch")
    ),
    (
        r"%force\(([^)]*,)?([^)]*)\)",
        SubstituteCaptures(rf"env LANEWISE_OPTIONS=strict,\1force=\2 {compile_test}"),
    ),
    ("%choose", compile_test),
    ("%check", f"cat %t.remarks %t.ll | FileCheck %s {never}"),
    ("%rust-path", shlex.quote(f"{Path(rustc or '').parent}:{config.environment['PATH']}")),
    ("%rust", f"sh %inputs/rust.sh {shlex.quote(rustc or 'rustc')} %plugin %s %t"),
    ("%compare-cxx", compare("native") + " -std=c++20 -lstdc++"),
    ("%compare-aarch64", compare("aarch64")),
    ("%compare-avx512", compare("native" if features["avx512-zen4"] else "as-avx2")),
    ("%compare", compare("native")),
]

AARCH64_CPUS = {
    "neon": "-march=armv8-a",
    "sve": "-mcpu=neoverse-v2",
    "sve256": "-mcpu=neoverse-v1 -msve-vector-bits=256",
    "sve512": "-march=armv9-a -msve-vector-bits=512",
}
aarch64 = {name: f"--target=aarch64-linux-gnu {flags}" for name, flags in AARCH64_CPUS.items()}
config.substitutions += [(rf"%{name}\b", flags) for name, flags in aarch64.items()]


def compare_results_only():
    """Runs the tests that compare results, without their checks of plans and code."""
    config.suffixes = [".c", ".cpp"]
    sources = [path for suffix in config.suffixes for path in tests.rglob(f"*{suffix}")]
    texts = {path: path.read_text() for path in sources}
    compared = {path.name for path, text in texts.items() if "%compare" in text}
    if not Path(config.lanewise).exists():
        compared -= {path.name for path, text in texts.items() if "%lanewise" in text}
    config.excludes += {path.name for path in sources} - compared
    config.substitutions.insert(0, ("%check|(not )?(FileCheck|grep)", "true"))
    config.pipefail = False


def retarget(name):
    """The same for an AArch64 CPU."""
    if name not in aarch64 or not features["qemu-aarch64"]:
        lit_config.fatal(f"aarch64 takes one of {', '.join(aarch64)}, and needs qemu-user")
    config.name += f"-{name}"
    config.test_exec_root = str(Path(config.test_exec_root) / name)
    compare_results_only()
    config.suffixes = [".c"]
    config.excludes += ["aarch64", "dispatch", "languages"]
    config.available_features.update(["avx2", "retargeted"])
    config.substitutions[:0] = [
        (r"-march=(x86|znver|skylake|%level)\S*", aarch64[name]),
        (r"-mprefer-vector-width=\d+|-mno-avx512\w+", ""),
        # A vector that reads ahead has few widths to choose from.
        (r"(?<=%force\(exit)[^)]*", ""),
        (r"%compare(-avx512)?(?!-)", "%compare-aarch64"),
    ]


if "aarch64" in lit_config.params:
    retarget(lit_config.params["aarch64"])
elif "results-only" in lit_config.params:
    compare_results_only()
