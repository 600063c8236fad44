"""Loops that fold their elements into a few values."""

from expressions import condition, expression
from kernel import Kernel
from loops import index_type, loop
from shapes.registry import shape
from statements import accumulator, accumulator_type, fold, maybe_predicated, store, with_invariant
from values import I8, I16, I32, U8, U16, constant, value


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
def narrow_sum(k: Kernel) -> None:
    """Long enough to overflow partial sums that are kept in narrow lanes."""
    k.max_count = 20000
    type_ = k.main_type = k.pick([U8, U8, I8, I16, U16])
    inputs = [k.array(type_), k.array(k.pick([type_, type_, type_.unsigned, I8]))]
    with loop(k, step=1) as i:
        leaves = i.each(inputs)
        if k.chance(0.3):
            leaves = [value(condition(k, leaves), I32, (0, 1))]
        k.emit(fold(k, accumulator(k, I32), leaves, ["sum", "dot", "distance"]))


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


@shape
def arg_extremum(k: Kernel) -> None:
    source = k.array()
    with loop(k) as i:
        key = k.local(expression(k, source.type, [i.at(source)], k.pick([0, 0, 1])))
        for operator in k.rng.sample("<>", k.pick([1, 1, 2])):
            best = k.variable(k.scalar(source.type))
            with k.block(f"if ({key} {operator}{k.pick(['', '', '='])} {best})"):
                k.assign(best, key)
                k.assign(k.variable(constant(0, index_type(k))), i.index)
                if k.chance(0.2):
                    store(k, k.variable(constant(0, k.some_type())), [i.at(k.array())])


@shape
def scan(k: Kernel) -> None:
    k.maybe_relax_floats()
    inputs = k.inputs(2)
    total = accumulator(k, inputs[0].type)
    with loop(k) as i:
        output = f"{i.at(k.array(total.type))} = {total};"
        for statement in k.maybe_shuffled([fold(k, total, i.each(inputs)), output]):
            k.emit(statement)
