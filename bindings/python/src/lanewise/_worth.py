"""Finds the kernels that XLA runs faster, whatever Lanewise's plan.

Lanewise weighs its plans against LLVM's code for the same kernel. XLA has other advantages.
"""

from collections.abc import Iterator, Sequence

from lanewise import _hlo
from lanewise._launches import Launch

# An FFI call costs more than XLA's own launch, and a smaller kernel cannot win that back.
_LEAST_ELEMENTS = 8192
# XLA gives longer reductions to its library or splits them into trees.
_LONGEST_REDUCTION = 32


def reasons_to_leave(launches: Sequence[Launch], module: _hlo.Module) -> dict[Launch, str]:
    long_sources = {size for launch in launches for size in _long_reductions(launch, module)}
    reasons = {}
    for launch in launches:
        instruction = module.instructions[launch.instruction]
        if instruction.opcode != "fusion":
            reasons[launch] = f"XLA has its own code for a {instruction.opcode}"
            continue
        reduced = [module.operands_of(step)[0].count for step in _reductions(launch, module)]
        written = instruction.results[0].count
        if any(_long_reductions(launch, module)):
            reasons[launch] = f"XLA is better at reducing over {_LONGEST_REDUCTION} elements"
        elif max([written, *reduced]) < _LEAST_ELEMENTS:
            reasons[launch] = "it is too small to repay an FFI call"
        # As in a softmax, where the library then writes no array in between.
        elif not reduced and written in long_sources:
            reasons[launch] = "XLA may fuse it with a long reduction of the same size"
    return reasons


def _reductions(launch: Launch, module: _hlo.Module) -> list[_hlo.Instruction]:
    instruction = module.instructions[launch.instruction]
    steps = module.computations[instruction.callee] if instruction.opcode == "fusion" else []
    return [step for step in steps if step.opcode in ("reduce", "reduce-window")]


def _long_reductions(launch: Launch, module: _hlo.Module) -> Iterator[int]:
    """Yields the elements that each reads."""
    for step in _reductions(launch, module):
        source, (result, *other_results) = module.operands_of(step)[0], step.results
        # XLA's way rounds less and finds more threads, but does not cover argmax and its like.
        is_long = step.opcode == "reduce" and source.count > _LONGEST_REDUCTION * result.count
        is_exact = source.element.startswith(("s", "u", "pred"))
        if is_long and not other_results and not (is_exact and launch.workgroups[0] > 1):
            yield source.count
