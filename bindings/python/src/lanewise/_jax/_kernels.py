"""Compiles a program's kernels, and keeps those that have a plan."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from lanewise import _tool
from lanewise._fallback import UnsupportedError
from lanewise._jax import _build, _hlo, _llvm, _worth
from lanewise._jax._launches import Launch
from lanewise._jax._xla import Compilation

_NO_PLAN = "no plan is clearly faster than LLVM's code"
# In modelled cycles. A CPU that splits wide vectors in two stays below this.
_LEAST_GAIN_FROM_WIDTH = 1.4
# On shorter rows LLVM's code can lose to the library, so they need a plan.
_SHORTEST_STOCK_ROW = 128


@dataclass(frozen=True)
class Kernel:
    launch: Launch
    verdict: str
    ir: str | None = None
    """If Lanewise looked at it."""
    call: _hlo.CustomCall | None = None
    """If Lanewise took it."""


def compile_kernels(compilation: Compilation, module: _hlo.Module) -> list[Kernel]:
    survey = _worth.survey(compilation.launches, module)
    row_lengths = {launch: n for team in survey.teams for launch, n in team.row_lengths.items()}
    compiler = functools.cache(_tool.current_compiler)

    def compile_one(launch: Launch) -> Kernel:
        if launch in survey.reasons_to_leave:
            return Kernel(launch, survey.reasons_to_leave[launch])
        try:
            ir, aliases = _prepare(launch, compilation, module)
        except UnsupportedError as reason:
            return Kernel(launch, str(reason))
        library = _build.compile_kernel(ir, compiler())
        if launch in row_lengths:
            gains, verdict = _against_library(library, row_lengths[launch])
        else:
            gains, verdict = _against_kernel(library, ir, compiler())
        call = _hlo.CustomCall(_build.register(library), aliases) if gains else None
        return Kernel(launch, verdict, ir, call)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        kernels = {each.launch: each for each in pool.map(compile_one, compilation.launches)}
    for team in survey.teams:
        if obstacle := _obstacle(team, kernels, module, compiler()):
            for launch in team.members:
                if kernels[launch].call:
                    kernels[launch] = replace(kernels[launch], verdict=obstacle, call=None)
    return [kernels[launch] for launch in compilation.launches]


def _against_kernel(library: _build.Library, ir: str, compiler: _tool.Compiler) -> tuple[bool, str]:
    """XLA's own kernel is LLVM's code too, but in vectors no wider than XLA prefers."""
    if library.plans:
        return True, ", ".join(dict.fromkeys(library.plans))
    bits = _llvm.preferred_width(ir)
    if not (bits and library.stock and library.stock.won):
        return False, _NO_PLAN
    if bits >= _cpu_vector_bits() or not (narrow := _stock_at(bits, ir, compiler)):
        return False, f"{_NO_PLAN}, which XLA runs too, in vectors as wide"
    if narrow.is_bound_by_memory:
        return False, f"{_NO_PLAN}, and memory sets its pace, not the width of its vectors"
    if narrow.cycles < _LEAST_GAIN_FROM_WIDTH * library.stock.cycles:
        return False, f"{_NO_PLAN}, which would gain little from vectors of over {bits} bits"
    return True, f"LLVM's code, in wider vectors than XLA's {bits} bits"


def _against_library(library: _build.Library, row_length: int) -> tuple[bool, str]:
    """The library has a cost for each row and each call, which a loop of known length has not."""
    is_long = row_length >= _SHORTEST_STOCK_ROW
    words = [set(plan.split(".")) for plan in library.plans]
    if is_long and any("outer" in each and "rowtree" not in each for each in words):
        return False, "its plan reduces a long row in order, which rounds more than XLA does"
    if library.plans:
        return True, ", ".join(dict.fromkeys(library.plans))
    if is_long and library.stock and library.stock.won:
        return True, "LLVM's code, in place of XLA's library"
    return False, f"{_NO_PLAN}, which can lose to XLA's library on rows of {row_length}"


def _obstacle(
    team: _worth.Team, kernels: dict[Launch, Kernel], module: _hlo.Module, compiler: _tool.Compiler
) -> str | None:
    """Why the team as a whole is no faster than the library."""
    # Several reductions over long rows gain enough by themselves. Otherwise the maps must help.
    lengths = team.row_lengths.values()
    suffice = len(lengths) > 1 and min(lengths) >= _SHORTEST_STOCK_ROW
    for launch in team.row_lengths if suffice else team.members:
        if not kernels[launch].call:
            return (
                f"it beats XLA's library only together with {launch.instruction}, "
                f"which is left: {kernels[launch].verdict}"
            )
    # The library uses AVX-512 wherever there is any. LLVM does not.
    for launch in team.members:
        if _cpu_vector_bits() > 256 and _worth.has_math(launch, module):
            kernel = kernels[launch]
            if not (kernel.call and kernel.ir and _gains_over(256, kernel.ir, compiler)):
                return (
                    "XLA's library computes exp and its like in 512 bits, and Lanewise is no faster"
                )
    return None


def _gains_over(bits: int, ir: str, compiler: _tool.Compiler) -> bool:
    wide, narrow = _build.compile_kernel(ir, compiler).stock, _stock_at(bits, ir, compiler)
    return bool(wide and narrow and narrow.cycles >= _LEAST_GAIN_FROM_WIDTH * wide.cycles)


def _stock_at(bits: int, ir: str, compiler: _tool.Compiler) -> _build.Stock | None:
    return _build.compile_kernel(_llvm.with_width(ir, bits), compiler).stock


@functools.cache
def _cpu_vector_bits() -> int:
    features = set(Path("/proc/cpuinfo").read_text().split())
    return 512 if "avx512f" in features else 256 if "avx" in features else 128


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
