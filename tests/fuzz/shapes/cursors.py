"""Loops in which a position moves only in some iterations."""

from expressions import condition
from kernel import Array, Kernel
from loops import Loop, index_type, loop
from shapes.checks import failure
from shapes.registry import ingredient, shape, weight
from statements import store, with_invariant
from values import I64, U32, U64, Value, constant


def _positions(k: Kernel, arrays: list[Array]) -> tuple[list[Value], list[str]]:
    """The element under the cursor in each array, and the variables to advance."""
    if k.chance(0.35):
        pointers = [k.cursor(array) for array in arrays]
        return [a[0].with_text(f"(*{p})") for a, p in zip(arrays, pointers, strict=True)], pointers
    type_ = index_type(k)
    index = k.variable(k.pick([constant(0, type_), constant(0, type_), k.scalar(type_, (0, 3))]))
    return [array[index] for array in arrays], [index.text]


def _compress(k: Kernel, i: Loop, element: Value, outputs: list[Array]) -> None:
    keeps = condition(k, with_invariant(k, [element]))
    slots, cursors = _positions(k, outputs)

    def fill_slots() -> None:
        for slot in slots:
            store(k, slot, [k.pick([element, element, i.index])])

    if k.chance(0.3):
        flag = k.fresh("t")
        k.emit(f"_Bool {flag} = {keeps};")
        fill_slots()
        k.emit(" ".join(f"{cursor} += {flag};" for cursor in cursors))
        return
    with k.block(f"if {keeps}"):
        fill_slots()
        k.emit(" ".join(f"{cursor}++;" for cursor in cursors))
    if len(outputs) == 1 and k.chance(0.15):
        [slot], [cursor] = _positions(k, [k.array()])
        with k.block("else"):
            store(k, slot, [element])
            k.emit(f"{cursor}++;")


@ingredient
def compress(k: Kernel, i: Loop, element: Value) -> None:
    _compress(k, i, element, [k.array() for _ in range(k.pick([1, 1, 1, 2, 3]))])


@shape
def compress_in_place(k: Kernel) -> None:
    """Long enough to fill a buffer of kept elements several times."""
    k.max_count = 5000
    array = k.array()
    with loop(k, plain=k.chance(0.7)) as i:
        _compress(k, i, k.local(i.at(array)), [array])


@weight(2)
@ingredient
def compress_checked(k: Kernel, i: Loop, element: Value) -> None:
    """The output often runs out of room midway."""
    type_ = k.pick([U64, U64, U64, I64, U32])
    cursor = k.variable(k.pick([constant(0, type_), k.scalar(type_, (0, 3))]))
    room = k.argument(type_, "drawBetween(0, count)", None)
    is_full = k.pick([f"{cursor} {test} {room}" for test in (">=", ">=", ">", "==")])
    with k.block(f"if {condition(k, with_invariant(k, [element]))}"):
        k.emit(f"if ({is_full}) {failure(k, i, may_trap=False)}")
        store(k, k.array()[cursor], [element])
        k.emit(f"{cursor}++;")


@weight(2)
@ingredient
def expand(k: Kernel, i: Loop, element: Value) -> None:
    packed, cursors = _positions(k, k.inputs(2))
    target = i.at(k.array())
    with k.block(f"if {condition(k, with_invariant(k, [element]))}"):
        store(k, target, packed)
        k.emit(" ".join(f"{cursor}++;" for cursor in cursors))
    if k.chance(0.5):
        k.emit(f"else {target} = 0;")
