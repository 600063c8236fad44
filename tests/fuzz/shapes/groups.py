"""Loops that handle several neighbouring elements in an iteration."""

import re
from collections.abc import Callable, Sequence

from expressions import expression, some_constant
from kernel import Kernel
from loops import index_type, loop
from shapes.registry import shape, weight
from statements import (
    SMALL_START,
    accumulator,
    accumulator_type,
    fold,
    maybe_predicated,
    store,
    with_invariant,
)
from values import I64, INTEGERS, U8, Value, arithmetic, cast, constant, value

# Stand in a statement's text for the member's number and its own constant.
MEMBER, CHANNEL_CONSTANT = "@", "$"


def _some_factor(k: Kernel) -> int:
    factor = k.between(2, 5) if k.chance(0.6) else k.between(6, 16)
    k.max_count = 600 if factor < 6 else 140
    return factor


def _some_members(k: Kernel, members: Sequence[Value]) -> list[Value]:
    """All of them, or with gaps anywhere."""
    count = len(members) if k.chance(0.55) else k.between(1, len(members) - 1)
    kept = sorted(k.rng.sample(range(len(members)), count))
    return k.maybe_shuffled([members[number] for number in kept])


def _combine(k: Kernel, members: Sequence[Value]) -> Value:
    total = members[0]
    for member in members[1:]:
        total = arithmetic(total, k.pick("++-"), member)
    return total


def _mix_groups(k: Kernel, group: Callable[[], list[Value]], single: Callable[[], Value]) -> None:
    kind = k.pick(["load", "store", "both", "in place"])
    source = [single(), single()] if kind == "store" else group()
    target = [single()] if kind == "load" else source if kind == "in place" else group()
    leaves = _some_members(k, source)
    if k.chance(0.5):
        leaves = [k.local(leaf) for leaf in leaves]
    with maybe_predicated(k, [single()], 0.15):
        if kind == "load":
            store(k, target[0], [_combine(k, leaves)])
            return
        for member in _some_members(k, target):
            with maybe_predicated(k, leaves, 0.04):
                k.assign(member, expression(k, member.type, leaves, k.between(0, 1)))


@shape
def interleaved(k: Kernel) -> None:
    factor = _some_factor(k)
    with loop(k, step=1) as i:

        def group() -> list[Value]:
            array, size = k.array(), factor if k.chance(0.8) else k.between(2, 4)
            # A shifted group shares elements with the next iteration's.
            span = size + k.chance(0.1)
            return [i.at(array, member, size) for member in range(span)]

        _mix_groups(k, group, lambda: i.at(k.array()))


@shape
def records(k: Kernel) -> None:
    mixed = k.chance(0.6)
    fields = [k.some_type() if mixed else k.main_type for _ in range(_some_factor(k))]
    if mixed:
        fields[k.between(0, len(fields) - 1)] = k.pick(INTEGERS)
    with loop(k) as i:

        def group() -> list[Value]:
            array = k.record_array(fields)
            return [i.field(array, number) for number in range(len(fields))]

        _mix_groups(k, group, lambda: i.at(k.array()))


@shape
def guarded_fields(k: Kernel) -> None:
    """A narrow comparison becomes the masks of a wider group."""
    size, type_ = k.pick([2, 3, 4, 8, 8, 16]), k.pick([U8, U8, k.main_type])
    k.max_count = 140
    table, tested = k.record_array([type_] * size), k.array(k.pick([U8, type_]))
    with loop(k, step=1) as i:
        fields = [i.field(table, number) for number in range(k.pick([1, k.between(1, size)]))]
        with maybe_predicated(k, [i.at(tested)], 1):
            for field in _some_members(k, fields) if len(fields) > 1 else fields:
                k.assign(field, arithmetic(field, "+", k.scalar(type_)))


@weight(2)
@shape
def alike_fields(k: Kernel) -> None:
    """Neighbouring fields get the same operation, and the rest of the record is a gap."""
    size, type_ = k.pick([2, 3, 3, 3, 4, 5, 6]), k.main_type
    used = k.pick([2, size, k.between(2, size)])
    first = k.between(0, size - used)
    source = k.record_array([type_] * size)
    target = source if k.chance(0.5) else k.record_array([type_] * size)
    operator = k.pick("+-*")
    with loop(k, step=1) as i:
        numbers = k.maybe_shuffled(range(first, first + used))
        loaded = [k.local(i.field(source, number)) for number in numbers]
        for number, field in zip(numbers, loaded, strict=True):
            k.assign(i.field(target, number), arithmetic(field, operator, k.scalar(type_)))


def _unrolled(k: Kernel, factor: int, per_channel: bool) -> None:
    inputs = k.inputs(2)
    reduces = k.is_relaxed or k.chance(0.25)
    output = k.pick(inputs) if k.chance(0.3) and not reduces else k.array()
    shared_total = accumulator(k, inputs[0].type) if reduces else None
    steps_by_factor = k.chance(0.5)
    with loop(k, step=factor if steps_by_factor else 1) as i:
        scale = 1 if steps_by_factor else factor
        loads = [i.at(array, MEMBER, scale) for array in inputs]
        loads_first = k.chance(0.4)
        names = [load.with_text(f"{k.fresh('t')}_{MEMBER}") for load in loads]
        leaves = with_invariant(k, names if loads_first else loads)
        target = i.at(output, MEMBER, scale)

        def compute() -> str:
            result = expression(k, target.type, leaves, k.between(1, 2))
            if per_channel:
                result = arithmetic(result, k.pick("+*"), value(CHANNEL_CONSTANT, target.type))
            return f"{target} = {cast(result, target.type)};"

        template = fold(k, shared_total, leaves) if shared_total else compute()
        statements = [template] * factor
        if shared_total and k.chance(0.5):
            totals = [k.variable(constant(1, shared_total.type)) for _ in range(factor)]
            statements = [_renamed(template, shared_total, total) for total in totals]
        elif not shared_total and k.chance(0.25):
            odd_one = k.between(0, factor - 1)
            shifted = template.replace(MEMBER + "]", MEMBER + " + 1]", 1)
            statements[odd_one] = k.pick([compute(), shifted, ""])

        if loads_first:
            for name, load in zip(names, loads, strict=True):
                for member in k.maybe_shuffled(range(factor)):
                    k.emit(f"{name.type} {name} = {load};".replace(MEMBER, str(member)))
        runtime_constants = per_channel and k.chance(0.4)
        for member in k.maybe_shuffled(range(factor)):
            own = k.scalar(target.type) if runtime_constants else some_constant(k, target.type)
            k.emit(
                statements[member].replace(MEMBER, str(member)).replace(CHANNEL_CONSTANT, own.text)
            )
        if k.chance(0.25):
            escaping = leaves[0] if shared_total else k.pick([leaves[0], target])
            text = escaping.text.replace(MEMBER, str(k.between(0, factor - 1)))
            k.assign(k.variable(constant(0, escaping.type)), escaping.with_text(text))


def _renamed(text: str, old: Value, new: Value) -> str:
    return re.sub(rf"\b{old}\b", new.text, text)


@shape
def hand_unrolled(k: Kernel) -> None:
    k.max_count = 300
    if k.chance(0.3):
        k.maybe_relax_floats()
    _unrolled(k, k.between(2, 8), per_channel=False)


@shape
def per_channel_constants(k: Kernel) -> None:
    k.max_count = 300
    _unrolled(k, k.pick([2, 3, 3, 4, 4, 5, 6, 8]), per_channel=True)


@shape
def row_reduction(k: Kernel) -> None:
    k.maybe_relax_floats()
    k.max_count = 70
    width = k.between(2, 13) if k.chance(0.65) else k.between(14, 40)
    pitch = width + k.pick([0, 0, 0, 0, 1, 3])
    matrix = k.array()
    type_ = accumulator_type(k, matrix.type)
    with loop(k, step=1) as row:
        output = row.at(k.array(type_))
        start = k.pick(
            [constant(0, type_), constant(0, type_), k.scalar(type_, SMALL_START), output]
        )
        total = k.local(start)
        with loop(k, constant(width, index_type(k)), plain=True) as column:
            # An int column keeps a negative row index from turning unsigned.
            offset = f"(i32){column.index}"
            leaves = [row.at(matrix, offset, pitch)]
            if k.chance(0.5):
                other = k.array()
                leaves.append(k.pick([other[offset], other[offset], row.at(other, offset, pitch)]))
            k.emit(fold(k, total, leaves))
        k.assign(output, total.unbounded())


@weight(3)
@shape
def unrolled_exactly(k: Kernel) -> None:
    """Every copy is the same, and stands in the order of its elements."""
    k.max_count = 300
    factor, inputs = k.between(2, 8), k.inputs(2)
    with loop(k, k.count(I64), step=factor, plain=True) as i:
        leaves = with_invariant(k, [i.at(array, MEMBER) for array in inputs])
        target = i.at(k.pick([inputs[0], k.array()]), MEMBER)
        result = expression(k, target.type, leaves, k.between(1, 2))
        for member in range(factor):
            k.emit(f"{target} = {result};".replace(MEMBER, str(member)))
