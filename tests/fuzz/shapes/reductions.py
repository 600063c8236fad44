"""Loops that fold their elements into a few values."""

from expressions import condition
from kernel import Kernel
from loops import loop
from shapes.registry import shape
from statements import accumulator, accumulator_type, fold, maybe_predicated, store, with_invariant
from values import constant


@shape
def reduction(k: Kernel) -> None:
    k.maybe_relax_floats()
    inputs = k.inputs()
    with loop(k) as i:
        leaves = with_invariant(k, i.each(inputs))
        for _ in range(k.pick([1, 1, 2, 3])):
            with maybe_predicated(k, leaves):
                k.emit(fold(k, accumulator(k, k.pick(inputs).type), leaves))
        if k.chance(0.25):
            store(k, i.at(k.array()), leaves)


@shape
def reduction_in_memory(k: Kernel) -> None:
    k.maybe_relax_floats()
    inputs = k.inputs(2)
    out = k.array(accumulator_type(k, inputs[0].type))[0]
    with loop(k) as i, maybe_predicated(k, i.each(inputs)):
        total = out if k.chance(0.5) else accumulator(k, inputs[0].type)
        k.emit(fold(k, total, i.each(inputs)))
        if total != out:
            k.assign(out, total)


@shape
def state_in_memory(k: Kernel) -> None:
    """Other stores come between a variable's store and its next load, and may reach it."""
    inputs = k.inputs(2)
    state = k.array(k.some_integer_type())
    with loop(k) as i:
        for _ in range(k.between(1, 3)):
            k.emit(fold(k, state[k.between(0, 2)], i.each(inputs)))
            seen = [state[k.between(0, 2)]] if k.chance(0.3) else []
            k.assign(i.at(k.array()), k.pick([*i.each(inputs), *seen]))


@shape
def any_of(k: Kernel) -> None:
    inputs, type_ = k.inputs(2), k.some_integer_type()
    found = k.variable(k.pick([constant(0, type_), k.scalar(type_)]))
    with loop(k) as i, k.block(f"if {condition(k, with_invariant(k, i.each(inputs)))}"):
        k.assign(found, k.pick([constant(1, type_), k.scalar(type_)]))


@shape
def last_match(k: Kernel) -> None:
    inputs = k.inputs(2)
    with loop(k) as i, k.block(f"if {condition(k, with_invariant(k, i.each(inputs)))}"):
        if k.chance(0.8):
            k.assign(k.variable(k.pick([constant(-1), k.scalar(i.index.type)])), i.index)
        if not k.kept or k.chance(0.3):
            store(k, k.variable(k.scalar(k.some_type())), i.each(inputs))
