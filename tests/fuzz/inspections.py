"""Usage: inspections.py [KERNEL...]. Finds faults that no run on this host would show.

Reads optimized.ll and subject.s, and writes limited.s, which assembles only if each function
keeps to its features. The kernels that are named may call no library. This is a program so
that a reproducer can run it.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

IR_DEFINITION = re.compile(r'^define [^@\n]*@"?([\w.]+)"?\(.*\)[^#\n]*#(\d+)', re.MULTILINE)
IR_FUNCTION = re.compile(r'^define [^@\n]*@"?([\w.]+).*?^}', re.MULTILINE | re.DOTALL)
NARROW_COMPRESS = re.compile(r"@llvm\.experimental\.vector\.compress\.v\d+i(?:8|16)\b")
IR_ATTRIBUTES = re.compile(r"^attributes #(\d+) = (.*)", re.MULTILINE)
FUNCTION = re.compile(r"-- Begin function ([\w.]+)\n.*?-- End function", re.DOTALL)
LIBRARY_CALL = re.compile(r"\b(?:memcpy|memmove|memset|memchr|strlen|wcslen|bcmp|memcmp)\b")
# LLVM's name for each feature, and that of the assembler.
X86_FEATURES = {
    **{name: name for name in ["sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "sse4a", "avx"]},
    **{name: name for name in ["avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe", "gfni"]},
    **{f"avx512{name}": f"avx512{name}" for name in ["f", "vl", "bw", "dq", "cd", "vbmi", "ifma"]},
    **{f"avx512{n}": f"avx512_{n}" for n in ["vbmi2", "vnni", "bitalg", "vpopcntdq", "bf16"]},
    "avxvnni": "avx_vnni",
    "popcnt": "popcnt",
}
# Those that an attribute may add.
AARCH64_FEATURES = {"neon": "simd", "fullfp16": "fp16"} | {
    name: name for name in ["dotprod", "i8mm", "sve", "sve2"]
}


def _attributes_by_function(ir: str) -> dict[str, str]:
    groups = dict(IR_ATTRIBUTES.findall(ir))
    return {name: groups[number] for name, number in IR_DEFINITION.findall(ir)}


def _x86_directives(features: set[str]) -> list[str]:
    lacking = [X86_FEATURES[name] for name in X86_FEATURES if name not in features]
    return [".arch default", *(f".arch .no{name}" for name in lacking)]


def _aarch64_directives(features: set[str]) -> list[str]:
    """The command line gives the rest."""
    ordered = sorted(AARCH64_FEATURES.items(), key=lambda names: names[0] in features)
    return [f".arch_extension {'no' * (ours not in features)}{theirs}" for ours, theirs in ordered]


def with_feature_limits(assembly: str, ir: str, is_aarch64: bool) -> str:
    """Tells the assembler what each function may use. For x86, only GNU's obeys."""
    attributes = _attributes_by_function(ir)

    def limit(function: re.Match[str]) -> str:
        if function[1] not in attributes:  # The back end has outlined it.
            return function[0]
        features = set(re.findall(r"\+([\w.]+)", attributes[function[1]]))
        directives = (_aarch64_directives if is_aarch64 else _x86_directives)(features)
        return function[0].replace("\n", "\n".join(["", *directives, ""]), 1)

    return FUNCTION.sub(limit, assembly)


def emulated_compresses(ir: str) -> Iterator[str]:
    """Each x86 function with a compress that the back end must emulate, and then gets wrong."""
    attributes = _attributes_by_function(ir)
    for function in IR_FUNCTION.finditer(ir):
        if NARROW_COMPRESS.search(function[0]) and "+avx512vbmi2" not in attributes[function[1]]:
            yield function[1]


def library_calls(assembly: str) -> Iterator[tuple[str, str]]:
    """Each function that calls one of the C library's loops, and the one it calls."""
    for function in FUNCTION.finditer(assembly):
        code = re.sub(r"(#|//) ?[%@A-Za-z].*", "", function[0])
        if call := LIBRARY_CALL.search(code):
            yield function[1], call[0]


def main() -> None:
    # The assembly's comments quote any byte.
    ir, assembly = (Path(name).read_text("latin-1") for name in ("optimized.ll", "subject.s"))
    is_aarch64 = 'target triple = "aarch64' in ir
    for function in [] if is_aarch64 else emulated_compresses(ir):
        sys.exit(f"{function} compresses bytes or words without VBMI2")
    for function, callee in library_calls(assembly):
        if function.startswith(tuple(sys.argv[1:])):
            sys.exit(f"{function} calls {callee}, but may use no library")
    # After an entry block with no source line, LLVM 22 names a file 1 that it has not declared.
    assembly = re.sub(r"(?m)^\t\.loc\t1 0 0 .*\n", "", assembly)
    Path("limited.s").write_text(with_feature_limits(assembly, ir, is_aarch64), "latin-1")


if __name__ == "__main__":
    main()
