"""Loops whose iterations are independent."""

from expressions import expression, some_constant
from kernel import Kernel
from loops import index_type, loop
from semirings import Semiring
from shapes.registry import shape
from statements import accumulator, branches, fold, maybe_predicated, store, with_invariant
from values import FLOATS, U8, U16, U32, U64, Value, arithmetic, cast, constant, masked, value


@shape
def elementwise(k: Kernel) -> None:
    inputs = k.inputs()
    with loop(k) as i:
        leaves = with_invariant(k, i.each(inputs))
        for _ in range(k.pick([1, 1, 2])):
            store(k, i.at(k.pick(inputs) if k.chance(0.3) else k.array()), leaves)


@shape
def fill(k: Kernel) -> None:
    with loop(k) as i:
        target = i.at(k.array())
        k.assign(target, k.pick([k.scalar, lambda t: some_constant(k, t)])(target.type))


@shape
def opposite_directions(k: Kernel) -> None:
    count, source = k.count(index_type(k)), k.array()
    with loop(k, count, plain=True) as i:
        mirrored = f"{count} - 1 - {i.index}"
        target = source if k.chance(0.2) else k.array()
        leaves = [source[mirrored], i.at(k.array())]
        with maybe_predicated(k, leaves):
            store(k, target[k.pick([mirrored, i.index.text])], leaves)


@shape
def predicated(k: Kernel) -> None:
    tested, guarded, outputs = k.inputs(2), k.inputs(2), k.inputs(2)
    with loop(k) as i:
        tests = i.each(tested) + [i.index] * k.chance(0.2)
        leaves = with_invariant(k, i.each(guarded) + tests[: k.between(0, 1)])
        if k.chance(0.15):
            leaves.append(k.array()[0])  # Invariant, but unreadable if never used.
        branches(k, tests, lambda: store(k, i.at(k.pick(outputs)), leaves), k.between(1, 3))


@shape
def merged_branches(k: Kernel) -> None:
    tested, guarded = k.inputs(2), k.inputs(2)
    with loop(k) as i:
        merged = k.local(k.pick(i.each(tested))).unbounded()
        leaves = [merged, *i.each(guarded)]
        branches(k, i.each(tested), lambda: store(k, merged, leaves), k.between(1, 3))
        store(k, i.at(k.array()), [merged])


@shape
def chosen_array(k: Kernel) -> None:
    """Which array is read goes by the data, and the others may end before the element."""
    type_, tested = k.main_type, k.inputs(2)
    with loop(k) as i:
        chosen = i.at(k.array(type_))
        for test in i.each(tested)[: k.between(1, 2)]:
            other = i.at(k.array(type_))
            chosen = value(f"({test} > 0 ? {other} : {chosen})", type_.promoted)
        store(k, i.at(k.array()), [k.local(chosen)])


@shape
def chosen_destination(k: Kernel) -> None:
    """Which array is written goes by the data, and so may what a later iteration reads."""
    type_, tested = k.main_type, k.inputs(2)
    arrays = [k.array(type_) for _ in range(2)]
    with loop(k) as i:
        near = [i.at(k.pick(arrays), k.between(0, 2)) for _ in range(4)]
        chosen = f"&{i.at(arrays[0])}"
        for test, other in zip(i.each(tested)[: k.between(1, 2)], near, strict=False):
            chosen = f"({test} > 0 ? &{other} : {chosen})"
        sources = [near[3]] if k.chance(0.5) else i.each(tested)
        store(k, near[0].with_text(f"(*{chosen})"), sources)


@shape
def branches_in_any_order(k: Kernel) -> None:
    """Both branches store to most of the same places, and LLVM sinks their last stores."""
    type_, tested, inputs = k.main_type, k.inputs(2), k.inputs(2)
    target, places = k.array(type_), k.between(2, 4)
    scale, apart = k.pick([(places, 1), (places, 1), (1, 64), (1, 2)])
    with loop(k) as i:
        elements = [i.at(target, place * apart, scale) for place in range(places)]
        for opening in (f"if ({i.at(tested[0])} > 0)", "else"):
            with k.block(opening):
                for element in k.rng.sample(elements, places - k.chance(0.2)):
                    store(k, element, [*i.each(inputs), *[k.pick(elements)] * k.chance(0.15)])


@shape
def tally(k: Kernel) -> None:
    """Few bins, so that lanes collide; sometimes the bins or their old values are used again."""
    bins, keys, weights = k.array(), k.array(k.some_integer_type()), k.inputs(2)
    with loop(k) as i:
        for _ in range(k.pick([1, 1, 1, 2])):
            key = k.local(masked(i.at(keys, k.between(0, 1)), k.pick([1, 7, 255])))
            element = bins[key]
            old = k.local(element)
            if k.chance(0.3):
                store(k, i.at(k.array()), [old] if k.chance(0.3) else i.each(weights))
            ring = Semiring(k, element.type)
            k.assign(element, ring.add(old, ring.term(i.at(weights[0]), i.at(weights[-1]))))


@shape
def conditional_division(k: Kernel) -> None:
    type_ = k.some_integer_type()
    with loop(k) as i:
        dividend = i.at(k.array(type_))
        divisor = i.at(k.array(type_)) if k.chance(0.7) else k.scalar(type_)
        is_safe = k.pick([f"{divisor} > 0", f"{divisor} != 0 && {divisor} != -1"])
        with k.block(f"if ({is_safe})"):
            quotient = value(f"({dividend} {k.pick('/%')} {divisor})", type_.promoted)
            k.assign(i.at(k.array()), quotient)


def _advance(k: Kernel, induction: Value) -> None:
    type_ = induction.type
    step = k.scalar(type_) if k.chance(0.4) else some_constant(k, type_)
    k.assign(induction, arithmetic(induction, k.pick("++-"), step))


@shape
def inductions(k: Kernel) -> None:
    k.allows_loop_pragmas = False
    counters = [k.variable(k.scalar(k.some_type())) for _ in range(k.between(0, 2))]
    with loop(k) as i:
        leaves = [i.index, *counters] + [i.at(k.array()) for _ in range(k.between(0, 1))]
        advanced_first = k.between(0, len(counters))
        for counter in counters[:advanced_first]:
            _advance(k, counter)
        with maybe_predicated(k, leaves):
            store(k, i.at(k.array()), leaves)
        for counter in counters[advanced_first:]:
            _advance(k, counter)


@shape
def relaxed_float_induction(k: Kernel) -> None:
    type_ = k.main_type = k.pick(FLOATS)
    while not k.is_relaxed:
        k.maybe_relax_floats()
    position = k.variable(k.scalar(type_))
    with loop(k) as i:
        k.assign(i.at(k.array(type_)), arithmetic(position, k.pick("+*"), i.at(k.array(type_))))
        _advance(k, position)


@shape
def last_value(k: Kernel) -> None:
    inputs = k.inputs()
    last = k.variable(constant(7, k.some_type()))
    with loop(k) as i:
        leaves = i.each(inputs) + [i.index] * k.chance(0.3)
        store(k, last, leaves)
        store(k, i.at(k.array()), [last, *leaves])
        if k.chance(0.3):
            with maybe_predicated(k, leaves):
                store(k, k.array()[0], leaves)


@shape
def helper_call(k: Kernel) -> None:
    type_, name = k.some_type(), f"{k.name}_helper"
    result = expression(k, type_, [value("x", type_), value("y", type_)], 2)
    kind = k.pick(["inline", "inline", "__attribute__((noinline, const))"])
    k.declarations.append(
        f"static {kind} {type_} {name}({type_} x, {type_} y) {{ return {result}; }}"
    )
    inputs = k.inputs()
    with loop(k) as i:
        leaves = with_invariant(k, i.each(inputs))
        x, y = cast(k.pick(leaves), type_), cast(k.pick(leaves), type_)
        with maybe_predicated(k, leaves):
            store(k, i.at(k.array()), [value(f"{name}({x}, {y})", type_)])


@shape
def long_chain(k: Kernel) -> None:
    """A polynomial of high degree, which gets vectors of two registers."""
    k.max_count = 300
    type_ = k.main_type = k.pick([U8, U8, U16, U32, U64])
    source, wide = k.array(type_), "u64" if type_ == U64 else "u32"
    with loop(k) as i:
        x = i.at(source)
        total = k.local(x)
        for _ in range(k.between(9, 14)):
            k.emit(f"{total} = ({wide}){total} * {x} + {k.between(1, 99)};")
        if k.chance(0.5):
            store(k, i.at(k.array(type_)), [total.unbounded()])
        else:
            k.emit(fold(k, accumulator(k, type_), [total.unbounded()]))
