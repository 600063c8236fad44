"""Faults that show in IR or assembly, and that no run on this host would show."""

from __future__ import annotations

import re
from collections.abc import Iterator

IR_DEFINITION = re.compile(r'^define [^@\n]*@"?([\w.]+)"?\(.*\)[^#\n]*#(\d+)', re.MULTILINE)
IR_FUNCTION = re.compile(r'^define [^@\n]*@"?([\w.]+).*?^}', re.MULTILINE | re.DOTALL)
NARROW_COMPRESS = re.compile(r"@llvm\.experimental\.vector\.compress\.v\d+i(?:8|16)\b")
IR_ATTRIBUTES = re.compile(r"^attributes #(\d+) = (.*)", re.MULTILINE)
FUNCTION = re.compile(r"-- Begin function ([\w.]+)\n.*?-- End function", re.DOTALL)
LIBRARY_CALL = re.compile(r"\b(?:memcpy|memmove|memset|memchr|strlen|wcslen|bcmp|memcmp)\b")
# LLVM's name for each feature, and that of the GNU assembler where it differs.
X86_FEATURES = {
    **{name: name for name in ["sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "sse4a", "avx"]},
    **{name: name for name in ["avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe", "gfni"]},
    **{f"avx512{name}": f"avx512{name}" for name in ["f", "vl", "bw", "dq", "cd", "vbmi", "ifma"]},
    **{f"avx512{n}": f"avx512_{n}" for n in ["vbmi2", "vnni", "bitalg", "vpopcntdq", "bf16"]},
    "avxvnni": "avx_vnni",
    "popcnt": "popcnt",
}


def _attributes_by_function(ir: str) -> dict[str, str]:
    groups = dict(IR_ATTRIBUTES.findall(ir))
    return {name: groups[number] for name, number in IR_DEFINITION.findall(ir)}


def with_feature_limits(assembly: str, ir: str) -> str:
    """Tells the GNU assembler what each function may use. LLVM's own takes any instruction."""
    attributes = _attributes_by_function(ir)

    def limit(function: re.Match[str]) -> str:
        features = set(re.findall(r"\+([\w.]+)", attributes[function[1]]))
        lacking = [X86_FEATURES[name] for name in X86_FEATURES if name not in features]
        directives = "".join(f".arch .no{name}\n" for name in lacking)
        return function[0].replace("\n", f"\n.arch default\n{directives}", 1)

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
