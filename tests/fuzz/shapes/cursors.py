"""Loops in which a position moves only in some iterations."""

from expressions import condition
from kernel import Array, Kernel
from loops import Loop, index_type, loop
from shapes.checks import failure
from shapes.registry import ingredient, shape, weight
from statements import store, with_invariant
from values import I32, I64, U32, U64, Value, constant, value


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
    type_ = k.pick([U64, U64, U64, I64, U32, I32])
    cursor = k.variable(k.pick([constant(0, type_), k.scalar(type_, (0, 3))]))
    room = k.argument(type_, "drawBetween(0, count)", None)
    is_full = k.pick([f"{cursor} {test} {room}" for test in (">=", ">=", ">", "==")])
    output = k.array()
    slot = output[cursor]
    if k.chance(0.25):
        cursor = value(k.cursor(output), type_)
        slot = slot.with_text(f"(*{cursor})")
        is_full = f"{cursor} {k.pick(['==', '>='])} {output} + {room}"
    checks = ["", "", ""]
    checks[k.pick([0, 0, 1, 2])] = f"if ({is_full}) {failure(k, i, may_trap=False)}"
    with k.block(f"if {condition(k, with_invariant(k, [element]))}"):
        k.emit(checks[0])
        store(k, slot, [element])
        k.emit(f"{cursor}++; {checks[1]}")
    k.emit(checks[2])


@weight(2)
@shape
def filter_adapter(k: Kernel) -> None:
    """A search for the next element inside a loop over those found, as Rust has it."""
    source, output, count = k.array(), k.array(), k.count(U64)
    position, kept = k.variable(constant(0, U64)), k.variable(constant(0, U64))
    element = k.local(constant(0, source.type)).unbounded()
    with k.block("for (;;)"):
        with k.block("do"):
            k.emit(f"if ({position} == {count}) goto done;")
            k.emit(f"{element} = {source}[{position}++];")
        k.emit(f"while (!{condition(k, [element])});")
        k.emit(f"if ({kept} == {k.argument(U64, 'drawBetween(0, count)', None)}) break;")
        store(k, output[kept], [element])
        k.emit(f"{kept}++;")
    k.emit("done:;")


@weight(2)
@shape
def filter_view(k: Kernel) -> None:
    """A search for the next element after each use, as C++ has it."""
    source, output, count = k.array(), k.array(), k.count(U64)
    kept = k.variable(constant(0, U64))
    tried, used = (k.local(constant(0, source.type)).unbounded() for _ in range(2))
    k.emit(f"__auto_type at = &{source}[0];")
    with k.block(f"for (__auto_type end = at + {count}; at != end;)"):
        k.emit(f"{used} = *at;")
        store(k, output[kept], [used])
        k.emit(f"{kept}++;")
        with k.block("if (++at != end)"):
            with k.block("do"):
                k.emit(f"{tried} = *at;")
                k.emit(f"if {condition(k, [tried])} break;")
            k.emit("while (++at != end);")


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
