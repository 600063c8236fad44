"""Loops in which one iteration may see another's work."""

from expressions import expression
from kernel import Kernel
from loops import Loop, loop
from shapes.registry import ingredient, shape, weight
from statements import accumulator, fold, maybe_predicated, store
from values import I16, I32, I64, U8, U16, U32, Value, arithmetic, constant, masked


@shape
def recurrence(k: Kernel) -> None:
    source = k.array()
    history = [k.variable(k.scalar(source.type)) for _ in range(k.pick([1, 1, 2, 3]))]
    with loop(k) as i:
        early = k.local(expression(k, source.type, history, 1)) if k.chance(0.3) else history[-1]
        newest = k.local(expression(k, source.type, [i.at(source)], k.between(0, 1)))
        target = i.at(source if k.chance(0.2) else k.array())
        with maybe_predicated(k, [newest, early], 0.15):
            k.assign(target, arithmetic(expression(k, source.type, [newest, *history]), "-", early))
        for older, newer in reversed(list(zip(history, [newest, *history], strict=False))):
            k.assign(older, newer)


@shape
def stencil(k: Kernel) -> None:
    source = k.array()
    with loop(k) as i:
        taps = [i.at(source, offset) for offset in range(k.between(2, 5))]
        total = taps[0]
        for tap in taps[1:]:
            total = arithmetic(total, k.pick("+-"), tap)
        store(k, i.at(k.array()), [total])


@shape
def dependence_distance(k: Kernel) -> None:
    arrays = k.inputs(2)
    offsets: list[int | str] = [0, 0, 0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 32, 33, 64]
    if k.chance(0.2):
        offsets = [0, k.scalar(k.pick([I32, I64]), (0, 20)).text]
    with loop(k) as i:
        for _ in range(k.pick([1, 1, 2, 3])):
            leaves = [i.at(array, k.pick(offsets)) for array in [*arrays, arrays[0]]]
            with maybe_predicated(k, leaves, 0.15):
                store(k, i.at(k.pick(arrays), k.pick(offsets)), leaves)


@shape
def crossed_invariant(k: Kernel) -> None:
    """The loop overwrites an element that every iteration reads."""
    array = k.array()
    with loop(k) as i:
        fixed = array[k.pick([0, 5, k.scalar(I64, (-4, 70))])]
        k.assign(i.at(array), arithmetic(fixed, "+", expression(k, array.type, [i.at(k.array())])))


@shape
def runtime_stride(k: Kernel) -> None:
    stride_type = k.pick([I32, I64])
    inputs = k.inputs(2)
    strides = [k.argument(stride_type, "drawStride()", (-3, 7)) for _ in range(2)]
    with loop(k) as i:
        steps = [i.index.text] + [f"({stride_type}){i.index} * {stride}" for stride in strides]
        leaves = [array[k.pick(steps)] for array in inputs]
        with maybe_predicated(k, leaves, 0.15):
            if k.chance(0.25):
                k.emit(fold(k, accumulator(k, inputs[0].type), leaves))
            else:
                store(k, k.pick([k.array(), inputs[0]])[k.pick(steps[1:])], leaves)


@shape
def indexed(k: Kernel) -> None:
    table, limit = k.array(), k.pick([1, 3, 15, 63, 255])
    with loop(k) as i:

        def position() -> Value:
            if k.chance(0.4):
                return masked(i.at(k.array(k.some_integer_type())), limit)
            type_ = k.pick([U8, I16, U16, I32, I32, U32, I64])
            return i.at(k.array(type_, (-limit if type_.signed else 0, limit)))

        slot, streamed = table[position()], i.at(k.array())
        with maybe_predicated(k, [streamed]):
            kind = k.pick(["gather", "gather", "scatter", "histogram", "both"])
            if kind == "gather":
                store(k, i.at(k.array()), [slot, slot, streamed])
            elif kind == "scatter":
                store(k, slot, [streamed, i.index])
            elif kind == "histogram":
                k.assign(slot, arithmetic(slot, "+", k.pick([constant(1), streamed])))
            else:
                store(k, slot, [table[position()], streamed])


@weight(4)
@shape
def statement_order(k: Kernel) -> None:
    """A later statement must run first, if a vector is to do several iterations."""
    first, second, other = k.array(), k.array(), k.array()
    distance = k.pick([1, 1, 1, 2, 3, 5, 9])
    with loop(k, step=1) as i:
        now, ahead = (0, distance) if i.step > 0 else (distance, 0)
        if k.chance(0.4):  # Reads what the next statement wrote earlier.
            early, late = i.at(second, now), i.at(other)
            targets = [i.at(first), i.at(second, ahead)]
        elif k.chance(0.6):  # Reads what the first statement will overwrite.
            early, late = i.at(other), i.at(first, ahead)
            targets = [i.at(first, now), i.at(second)]
        else:  # Writes what the first statement will overwrite.
            early, late = i.at(other), i.at(second)
            targets = [i.at(first, now), i.at(first, ahead)]
        for target, needed in zip(targets, [early, late], strict=True):
            with maybe_predicated(k, [i.at(other)], 0.1):
                term = expression(k, needed.type, [i.at(other)], k.between(0, 1))
                store(k, target, [arithmetic(needed, k.pick("+-"), term)])


@weight(2)
@shape
def lag_without_cycle(k: Kernel) -> None:
    """What an earlier iteration stored is read, but does not feed that store."""
    lagging, output, inputs = k.array(), k.array(), k.inputs(2)
    distance = k.pick([1, 1, 1, 2, 3, 4, 7])
    with loop(k, step=1) as i:
        old, new = (0, distance) if i.step > 0 else (distance, 0)
        leaves = i.each(inputs)
        k.assign(i.at(output), arithmetic(i.at(lagging, old), k.pick("+-"), leaves[0]))
        store(k, i.at(lagging, new), leaves)


@shape
def crossing(k: Kernel) -> None:
    """Two indices move through one array, in opposite directions or at two speeds."""
    k.max_count = 1500
    array, count = k.array(), k.count(k.pick([I32, I64]))
    with loop(k, count, plain=True) as i:
        mirrored = f"{count} - {k.between(0, 2)} - {i.index}"
        other = array[k.pick([mirrored, mirrored, f"2 * {i.index}", f"{count} / 2"])]
        read, written = k.maybe_shuffled([other, i.at(array)])
        if k.chance(0.25):
            held = k.local(written)
            k.assign(written, read)
            k.assign(read, held)
        else:
            k.assign(written, arithmetic(read, "+", i.at(k.array())))


@weight(2)
@ingredient
def repeated_stores(k: Kernel, i: Loop, element: Value) -> None:
    """To one element or to neighbours, with other accesses in between."""
    target, apart = k.array(), k.pick([0, 0, 1])
    for number in range(2 if apart else k.between(2, 3)):
        with maybe_predicated(k, [element], 0.85):
            leaves = k.pick([[element], [element], [i.at(k.array())], [i.at(target, apart)]])
            store(k, i.at(target, apart * number), leaves)


@shape
def neighbour_swaps(k: Kernel) -> None:
    keys = k.array()
    with loop(k, step=1) as i:
        left, right = k.local(i.at(keys)), k.local(i.at(keys, 1))
        with k.block(f"if ({left} {k.pick('<>')} {right})"):
            k.assign(i.at(keys), right)
            k.assign(i.at(keys, 1), left)


@shape
def column_walk(k: Kernel) -> None:
    """Accesses to one array that are whole run-time strides and a few elements apart."""
    array, stride = k.array(), k.argument(I64, "drawStride()", (-3, 7))
    sign = k.pick(["", "-"])
    with loop(k) as i:

        def somewhere() -> Value:
            rows, elements = k.pick([0, 0, 1, 2, 3, 8]), k.pick([0, 1, 1, 1, 2])
            return array[f"({sign}(i64){i.index} + {rows}) * {stride} + {elements - 1}"]

        leaves = [somewhere() for _ in range(k.between(1, 3))]
        for _ in range(k.pick([1, 1, 2])):
            with maybe_predicated(k, leaves, 0.15):
                store(k, somewhere(), leaves)
