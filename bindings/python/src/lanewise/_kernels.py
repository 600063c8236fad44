"""Compiles a program's kernels, and keeps those that have a plan."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from lanewise import _hlo, _llvm, _tool
from lanewise._fallback import UnsupportedError
from lanewise._launches import Launch
from lanewise._worth import reasons_to_leave
from lanewise._xla import Compilation


@dataclass(frozen=True)
class Kernel:
    launch: Launch
    verdict: str
    ir: str | None = None
    """If Lanewise looked at it."""
    call: _hlo.CustomCall | None = None
    """If Lanewise took it."""


def compile_kernels(compilation: Compilation, module: _hlo.Module) -> list[Kernel]:
    reasons = reasons_to_leave(compilation.launches, module)
    compiler = functools.cache(_tool.current_compiler)

    def compile_one(launch: Launch) -> Kernel:
        if launch in reasons:
            return Kernel(launch, reasons[launch])
        try:
            ir, aliases = _prepare(launch, compilation, module)
        except UnsupportedError as reason:
            return Kernel(launch, str(reason))
        library = _tool.compile_kernel(ir, compiler())
        if not library.plans:
            return Kernel(launch, "no plan is clearly faster than LLVM's code", ir)
        call = _hlo.CustomCall(_tool.register(library), aliases)
        return Kernel(launch, ", ".join(dict.fromkeys(library.plans)), ir, call)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(compile_one, compilation.launches))


def _prepare(
    launch: Launch, compilation: Compilation, module: _hlo.Module
) -> tuple[str, dict[int, int]]:
    """Returns the IR for Lanewise, and the operand that each result overwrites."""
    fusion = module.instructions[launch.instruction]
    workgroups, *other_axes = launch.workgroups
    if launch.kernel not in compilation.ir_by_kernel:
        raise UnsupportedError("XLA did not dump its IR")
    buffers = launch.operands + launch.results
    arrays = module.operands_of(fusion) + fusion.results
    if len(arrays) != len(buffers) or other_axes != [1, 1]:
        raise UnsupportedError("XLA launches it in an unknown way")

    # What XLA updates in place stays so, and the kernel reaches it by one pointer: the result's.
    slots = list(range(len(buffers)))
    aliases: dict[int, int] = {}
    for operand, buffer in enumerate(launch.operands):
        if buffer.size and buffer in launch.results:
            result = launch.results.index(buffer)
            slots[operand] = len(launch.operands) + result
            if arrays[operand] != arrays[slots[operand]]:
                raise UnsupportedError("it overwrites an array with one of another shape")
            aliases.setdefault(result, operand)
    ir, sizes = compilation.ir_by_kernel[launch.kernel], [buffer.size for buffer in buffers]
    return _llvm.handler_module(ir, launch.kernel, sizes, slots, workgroups), aliases
