"""Finds the kernels that XLA runs faster, whatever Lanewise's plan.

Lanewise weighs its plans against LLVM's code for the same kernel. XLA has other advantages.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from lanewise import _hlo
from lanewise._launches import Launch

# An FFI call costs more than XLA's own launch, and a smaller kernel cannot win that back.
_LEAST_ELEMENTS = 8192
# XLA gives longer reductions to its library or splits them into trees.
_LONGEST_REDUCTION = 32
# The library fuses a reduction with the maps around it, as in a softmax. It wins from this length.
_SHORTEST_FUSED_REDUCTION = 16


@dataclass(frozen=True)
class _Reduction:
    elements: int
    length: int
    """Of the elements, those that make one result. Zero if XLA has only a plain loop for it."""


def reasons_to_leave(launches: Sequence[Launch], module: _hlo.Module) -> dict[Launch, str]:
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
    fused = {
        reduction
        for each in reductions.values()
        for reduction in each
        if reduction.length >= _SHORTEST_FUSED_REDUCTION and reduction.elements in map_sizes
    }
    fused_sizes = {reduction.elements for reduction in fused}

    for launch, own in reductions.items():
        if any(reduction.length > _LONGEST_REDUCTION for reduction in own):
            reasons[launch] = f"XLA is better at reducing over {_LONGEST_REDUCTION} elements"
        elif max([written[launch], *(reduction.elements for reduction in own)]) < _LEAST_ELEMENTS:
            reasons[launch] = "it is too small to repay an FFI call"
        elif fused.intersection(own) if own else written[launch] in fused_sizes:
            reasons[launch] = "XLA may fuse it with its neighbours in one library call"
    return reasons


def _reductions(launch: Launch, module: _hlo.Module) -> list[_Reduction]:
    found = []
    for step in module.computations[module.instructions[launch.instruction].callee]:
        if step.opcode not in ("reduce", "reduce-window"):
            continue
        source, (result, *other_results) = module.operands_of(step)[0], step.results
        # XLA's way rounds less and finds more threads, but does not cover argmax and its like.
        needs_neither = source.element.startswith(("s", "u", "pred")) and launch.workgroups[0] > 1
        is_plain = step.opcode != "reduce" or other_results or needs_neither or not result.count
        found.append(_Reduction(source.count, 0 if is_plain else source.count // result.count))
    return found
