"""Indices that wrap again and again, or jump halfway."""

from kernel import Array, Kernel
from loops import Loop, index_type, loop
from shapes.checks import failure
from shapes.registry import ingredient, shape, weight
from statements import accumulator, fold, maybe_predicated, store
from values import I64, U8, Value, value


def _by_formula(k: Kernel, i: Loop, ring: Array) -> Value:
    type_ = index_type(k)
    head = k.scalar(type_, (0, 300))
    moving = k.pick([f"{head} + ({type_}){i.index}", f"{head} + 9999 - ({type_}){i.index}"])
    size = k.pick([k.scalar_among(type_, [1, 5, 128, 131, 200, 256]), 130, 256])
    mask = k.pick([k.scalar_among(type_, [0, 7, 127, 255, 191]), 127, 255])
    if i.index.low < 0:
        return ring[f"({moving}) & {mask}"]
    return ring[k.pick([f"({moving}) % {size}", f"({moving}) & {mask}", f"(u8)({moving})"])]


def _by_counter(k: Kernel, i: Loop, ring: Array) -> tuple[Value, str]:
    """The element, and the statement that moves on."""
    type_ = k.pick([index_type(k), index_type(k), index_type(k), U8])
    size = k.scalar_among(type_, [3, 128, 131, 200, 255])
    if k.chance(0.2):
        p = k.cursor(ring)
        return ring[0].with_text(f"(*{p})"), f"if (++{p} == {ring} + {size}) {p} = {ring};"
    at = k.variable(value(f"{k.scalar(type_, (0, 250))} % {size}", type_))
    step = k.pick([1, 1, 1, 2])
    if k.chance(0.2):
        length = k.scalar(type_, (100, 255))
        k.emit(f"if ({at} {k.pick(['==', '>='])} {length}) {failure(k, i, may_trap=False)}")
    return ring[at], k.pick(
        [
            f"if (++{at} {k.pick(['==', '>='])} {size}) {at} = 0;",
            f"{at} = ({at} + {step}) % {size};",
            f"{at} = ({at} + {step}) & {k.scalar_among(type_, [3, 127, 255, 191])};",
            f"{at} = {at} + {step} >= {size} ? {at} + {step} - {size} : {at} + {step};",
            f"{at} = {at} == 0 ? {size} - 1 : {at} - 1;",
        ]
    )


def _either_half(k: Kernel, i: Loop, front: Array) -> Value:
    middle = k.argument(I64, "drawBetween(0, count + 2)", None)
    index = f"(i64){i.index}"
    test = f"{index} {k.pick(['<', '<=', '>', '=='])} {middle}"
    if k.chance(0.5):
        return front[f"{test} ? {index} + {k.scalar(I64, (0, 300))} : {index} - {middle}"]
    back = k.array(front.type)
    return front[0].with_text(f"(*({test} ? &{front[index]} : &{back[index]}))")


@weight(3)
@ingredient
def ring_element(k: Kernel, i: Loop, element: Value) -> None:
    ring, advance = k.array(), ""
    kind = k.pick(["formula", "counter", "counter", "half"])
    if kind == "counter":
        slot, advance = _by_counter(k, i, ring)
    else:
        slot = (_by_formula if kind == "formula" else _either_half)(k, i, ring)
    if k.chance(0.2):
        k.emit(advance)
        advance = ""
    for action in k.rng.sample(["read", "write", "fold", "find"], k.pick([1, 1, 2])):
        with maybe_predicated(k, [element], 0.1):
            if action == "read":
                store(k, i.at(k.array()), [slot])
            elif action == "write":
                store(k, slot, [element, slot])
            elif action == "fold":
                k.emit(fold(k, accumulator(k, ring.type), [slot]))
            else:
                k.emit(f"if ({slot} == {k.scalar(ring.type)}) {failure(k, i)}")
    k.emit(advance)


@shape
def long_ring(k: Kernel) -> None:
    k.max_count = 3000
    with loop(k, plain=k.chance(0.7)) as i:
        ring_element(k, i, i.at(k.array()))
