"""Finds the kernels that XLA runs faster, whatever Lanewise's plan.

Lanewise weighs its plans against LLVM's code for the same kernel. XLA has other advantages. The
chief one is its library, which takes long reductions together with the maps around them.
"""

import math
import os
import platform
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from lanewise._jax import _hlo
from lanewise._jax._launches import Launch

# An FFI call costs more than XLA's own launch, and a smaller kernel cannot win that back.
_LEAST_ELEMENTS = 8192
# XLA gives longer reductions to its library or splits them into trees.
_LONGEST_REDUCTION = 32
# From this length, the library is good at a reduction with maps around it, as in a softmax.
_SHORTEST_FUSED_REDUCTION = 16
# Up to this length, a sum in the lanes of a few vectors rounds about as little as a tree.
_LONGEST_ROW = 4096
# Each of a team's kernels passes over the whole array, which is cheap only while a cache holds it.
_MOST_MEBIBYTES = 8
# Threads share out the arithmetic of `exp`, which brings that limit nearer.
_MOST_MEBIBYTES_WITH_THREADED_MATH = 2
# With one reduction, the library makes no more passes. Only wider vectors and cheaper calls gain.
_MOST_MEBIBYTES_WITH_ONE_REDUCTION = 1
# What repays one more of the library's threads.
_BYTES_A_THREAD = 1 << 20

_BYTES = {"f32": 4, "f64": 8}
_MOVES = {"concatenate", "copy", "dynamic-slice", "gather", "pad", "reverse", "slice", "transpose"}
_MATH = {"erf", "exponential", "exponential-minus-one", "log", "log-plus-one", "logistic", "tanh"}


@dataclass(frozen=True)
class Team:
    """Reductions and maps over arrays of one size: the kernels of a softmax, a norm or their like.

    To take one would split what the library fuses, so Lanewise takes all reductions or nothing.
    """

    row_lengths: dict[Launch, int] = field(default_factory=dict)
    maps: list[Launch] = field(default_factory=list)

    @property
    def members(self) -> list[Launch]:
        return [*self.row_lengths, *self.maps]


@dataclass(frozen=True)
class Survey:
    reasons_to_leave: dict[Launch, str]
    teams: list[Team]
    """Those that may beat the library."""


@dataclass(frozen=True)
class _Reduction:
    source: _hlo.Array
    length: int
    """Of the elements, those that make one result. Zero if XLA has only a plain loop for it."""
    is_along_rows: bool


def survey(launches: Sequence[Launch], module: _hlo.Module) -> Survey:
    reasons: dict[Launch, str] = {}
    written: dict[Launch, int] = {}
    for launch in launches:
        instruction = module.instructions[launch.instruction]
        if instruction.opcode == "fusion":
            written[launch] = instruction.results[0].count
        else:
            reasons[launch] = f"XLA has its own code for a {instruction.opcode}"

    reductions = {launch: _reductions(launch, module) for launch in written}
    map_sizes = {size for launch, size in written.items() if not reductions[launch]}
    teams: dict[int, Team] = defaultdict(Team)
    for launch, own in reductions.items():
        for each in own:
            if each.length >= _SHORTEST_FUSED_REDUCTION and each.source.count in map_sizes:
                teams[each.source.count].row_lengths[launch] = each.length
            elif each.length > _LONGEST_REDUCTION:
                reasons[launch] = (
                    f"it reduces over {_LONGEST_REDUCTION} elements outside a softmax or a norm, "
                    "which is left to XLA's library"
                )
    for launch, own in reductions.items():
        if max([written[launch], *(each.source.count for each in own)]) < _LEAST_ELEMENTS:
            reasons[launch] = "it is too small to repay an FFI call"
        elif not own and written[launch] in teams:
            teams[written[launch]].maps.append(launch)

    hopeful = []
    for team in teams.values():
        with_math = any(has_math(launch, module) for launch in team.members)
        obstacles = (
            reasons.get(launch) or _library_advantage(launch, reduction, team, with_math)
            for launch in team.row_lengths
            for reduction in reductions[launch]
        )
        if obstacle := next(filter(None, obstacles), None):
            reasons |= dict.fromkeys(team.members, obstacle)
        else:
            hopeful.append(team)
    return Survey(reasons, hopeful)


def has_math(launch: Launch, module: _hlo.Module) -> bool:
    """Whether arithmetic sets the kernel's pace, as that of `exp` does."""
    return any(step.opcode in _MATH for step in _steps(launch, module))


def _library_advantage(
    launch: Launch, reduction: _Reduction, team: Team, with_math: bool
) -> str | None:
    source = reduction.source
    if platform.machine() != "x86_64" or source.element not in _BYTES:
        return "Lanewise competes with XLA's library only on x86-64, in float32 and float64"
    if with_math and source.element == "f64":
        return "XLA's library is faster at exp and its like in float64"
    if not reduction.is_along_rows:
        return "Lanewise competes with XLA's library only on rows that are contiguous"
    if reduction.length > _LONGEST_ROW:
        return f"its rows have over {_LONGEST_ROW} elements, where XLA's sums may round less"
    size = source.count * _BYTES[source.element]
    workgroups = math.prod(launch.workgroups)
    if len(team.row_lengths) == 1:
        most = _MOST_MEBIBYTES_WITH_ONE_REDUCTION
    elif with_math and workgroups > 1:
        most = _MOST_MEBIBYTES_WITH_THREADED_MATH
    else:
        most = _MOST_MEBIBYTES
    if size > most << 20:
        return (
            f"its array has over {most} MiB, where moving it sets the pace "
            "and Lanewise is not reliably faster than XLA's library"
        )
    if min(_threads(), size // _BYTES_A_THREAD) > workgroups:
        return "XLA's library can use more threads for it than its kernels can"
    return None


def _threads() -> int:
    """As XLA sizes its pool."""
    for name in ("PJRT_NPROC", "NPROC"):
        if (count := os.environ.get(name, "")).isdecimal():
            return int(count)
    return len(os.sched_getaffinity(0))


def _steps(launch: Launch, module: _hlo.Module) -> list[_hlo.Instruction]:
    return module.computations[module.instructions[launch.instruction].callee]


def _reductions(launch: Launch, module: _hlo.Module) -> list[_Reduction]:
    found = []
    steps = _steps(launch, module)
    for step in steps:
        if step.opcode not in ("reduce", "reduce-window"):
            continue
        source, (result, *other_results) = module.operands_of(step)[0], step.results
        # XLA's way rounds less and finds more threads, but does not cover argmax and its like.
        needs_neither = source.element.startswith(("s", "u", "pred")) and launch.workgroups[0] > 1
        if step.opcode != "reduce" or other_results or needs_neither or not result.count:
            found.append(_Reduction(source, 0, is_along_rows=False))
            continue
        moves = any(
            each.opcode in _MOVES and each.results[0].count > result.count for each in steps
        )
        axes = re.findall(r"dimensions=\{(.*?)\}", step.rest)[0]
        is_along_rows = not moves and axes == ",".join(map(str, source.minor_to_major[:1]))
        found.append(_Reduction(source, source.count // result.count, is_along_rows))
    return found
