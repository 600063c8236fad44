"""Kernels as C source: the file under test, and the harness that calls it."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from kernel import Array, FloatMode, Kernel
from loops import LOOP_PRAGMA
from shapes import SHAPES, WEIGHTS
from values import FLOATS, INTEGERS

TYPEDEFS = [f"typedef {type_.spelling} {type_};" for type_ in INTEGERS + FLOATS]
CALLER_PARAMETERS = "void *function, void **arrays, i64 count, struct Results *results"
RESULT_PARAMETERS = {"integers": "u64 *restrict integers", "floats": "f64 *restrict floats"}


def some_shape(rng: Random, shapes: Sequence[str]) -> str:
    return rng.choices(shapes, [WEIGHTS.get(name, 1) for name in shapes])[0]


def make_kernel(
    name: str, shape: str, rng: Random, strict_aliasing: bool, null_is_valid: bool = False
) -> Kernel:
    kernel = Kernel(name, shape, rng, strict_aliasing, null_is_valid)
    SHAPES[shape](kernel)
    return kernel


def generate(
    rng: Random,
    shapes: Sequence[str],
    count: int,
    strict_aliasing: bool,
    null_is_valid: bool = False,
) -> list[Kernel]:
    kernels = []
    for number in range(count):
        shape = some_shape(rng, shapes)
        name = f"k{number}_{shape}"
        kernels.append(
            make_kernel(name, shape, Random(rng.random()), strict_aliasing, null_is_valid)
        )
    return kernels


def kernels_source(kernels: Sequence[Kernel]) -> tuple[str, dict[int, str]]:
    """The source, and the name of the kernel that owns each line."""
    lines, owners = list(TYPEDEFS), {}
    if any(kernel.attributes for kernel in kernels):
        lines += ["#ifndef ATTRIBUTES", "#define ATTRIBUTES __attribute__", "#endif"]
    for kernel in kernels:
        for line in ["", *kernel.declarations, *_definition(kernel)]:
            lines.append(line)
            owners[len(lines)] = kernel.name
    return "\n".join(lines) + "\n", owners


def harness_source(kernels: Sequence[Kernel]) -> str:
    """Compiles the kernels again, under other names, as the reference."""
    lines = ['#include "driver.h"', "#define TEMPORARY(Type) &(Type){0}"]
    lines.append("#define ATTRIBUTES(...)")
    lines += ["#define __builtin_memset tracedMemset", "#define __builtin_memcpy tracedMemcpy"]
    lines.append("#define __builtin_trap() (expectTrap(), __builtin_trap())")
    lines += [f"#define {kernel.name} reference_{kernel.name}" for kernel in kernels]
    lines.append('#include "kernels.c"')
    for kernel in kernels:
        lines += _caller(kernel) + _description(kernel)
    table = ", ".join(f"&about_{kernel.name}" for kernel in kernels)
    lines.append(f"const struct Kernel *const Kernels[] = {{{table}}};")
    lines.append(f"const int KernelCount = {len(kernels)};")
    return "\n".join(lines) + "\n"


def lto_sources(kernels: Sequence[Kernel]) -> dict[str, str]:
    """The kernels under other names, and a file of callers that the linker inlines them into."""
    callees = [f"#define {k.name} {k.name}_callee" for k in kernels] + ['#include "kernels.c"']
    callers = list(TYPEDEFS)
    for k in kernels:
        declared = ", ".join(
            f"void *{name}" if "*" in declaration else declaration
            for name, declaration in parameters(k).items()
        )
        callers.append(f"i64 {k.name}_callee({declared});")
        callers.append(f"i64 {k.name}({declared}) {{ {_forwarding(k, 'callee')} }}")
    return {"callees.c": "\n".join(callees) + "\n", "callers.c": "\n".join(callers) + "\n"}


def _forwarding(k: Kernel, suffix: str) -> str:
    return f"return {k.name}_{suffix}({', '.join(parameters(k))});"


def parameters(k: Kernel) -> dict[str, str]:
    return k.parameters | RESULT_PARAMETERS if k.kept else k.parameters


def _definition(k: Kernel) -> list[str]:
    body = [line for line in k.body if k.allows_loop_pragmas or LOOP_PRAGMA not in line]
    returned = next((kept for kept in k.kept if not kept.type.is_float), None)
    stores = [
        f"{'floats' if kept.type.is_float else 'integers'}[{number}] = {kept};"
        for number, kept in enumerate(k.kept)
        if kept != returned
    ]
    statements = [k.float_mode.value, *k.prologue, *body, *k.epilogue, *stores]
    statements.append(f"return {returned or 0};")
    declared = ", ".join(parameters(k).values())
    attributes = f"ATTRIBUTES(({', '.join(k.attributes)})) " * bool(k.attributes)
    signature = f"{attributes}i64 {k.name}({declared}) {{"
    lines = [*(f"  {line}" for line in statements if line.strip()), "}"]
    if not k.is_inlined:
        return [signature, *lines]
    inlined = f"static inline __attribute__((always_inline)) i64 {k.name}_body({declared}) {{"
    return [inlined, *lines, signature, f"  {_forwarding(k, 'body')}", "}"]


def preparation(k: Kernel) -> list[str]:
    """Declares each argument, given `arrays`, `count` and `results`."""
    return [
        "u64 *integers = results->Integers;",
        "f64 *floats = results->Floats;",
        *(f"{array.element} *{array} = arrays[{n}];" for n, array in enumerate(k.arrays)),
        *k.before_call,
    ]


def _caller(k: Kernel) -> list[str]:
    statements = [
        *preparation(k),
        f"results->Returned = ((__typeof__(&{k.name}))function)({', '.join(parameters(k))});",
        *k.after_call,
    ]
    return [
        f"\n#undef {k.name}",
        f"__typeof__(reference_{k.name}) {k.name};",
        f"static void call_{k.name}({CALLER_PARAMETERS}) {{",
        *(f"  {statement}" for statement in statements),
        "}",
    ]


def _description(k: Kernel) -> list[str]:
    ignores_sign_of_zero = int(k.float_mode == FloatMode.FAST)
    return [
        f'_Static_assert({len(k.arrays)} <= MaxArrays && {len(k.kept)} <= MaxKept, "too big");',
        f"static const struct Kernel about_{k.name} = {{",
        f'  "{k.name}", call_{k.name}, reference_{k.name}, {k.name},',
        f"  {k.max_count}, {ignores_sign_of_zero}, {int(k.checks_float_flags)},",
        f"  {array_descriptions(k)}}};",
    ]


def array_descriptions(k: Kernel) -> str:
    """Initializes a count, and a pointer to that many of `struct Array`."""
    each = "".join(f"\n    {_array_description(k, array)}," for array in k.arrays)
    return f"{len(k.arrays)}, (const struct Array[]){{{each}}}"


def _array_description(k: Kernel, array: Array) -> str:
    low, high = array.bounds or (0, 0)
    partners = sum(1 << n for n, other in enumerate(k.arrays) if _may_overlap(k, array, other))
    fields = ", ".join(
        f"{{{f'offsetof({array.element}, f{n})' if array.is_record else 0}, "
        f"{type_.size}, {int(type_.is_float)}}}"
        for n, type_ in enumerate(array.fields)
    )
    return (
        f'{{"{array}", sizeof({array.element}), _Alignof({array.element}), '
        f"{int(bool(array.bounds))}, {low}, {high}, {partners}, {len(array.fields)}, {{{fields}}}}}"
    )


def _may_overlap(k: Kernel, first: Array, second: Array) -> bool:
    if first == second or not (first.may_overlap and second.may_overlap):
        return False
    if first.element == second.element:
        return True
    # Reading a float as another type would expose a NaN's unspecified bits.
    if any(array.is_record or array.type.is_float for array in (first, second)):
        return False
    widths = {first.type.bits, second.type.bits}
    return not k.strict_aliasing or len(widths) == 1 or 8 in widths
