"""Searches that run long, since the caller plants what ends them."""

from kernel import Array, Kernel
from loops import Loop, index_type, loop
from shapes.registry import ingredient, shape, weight
from statements import store
from values import I64, U8, Value, constant, value

# Arrays hold only ordinary values, apart from the planted ones.
ORDINARY = (1, 99)
PAGES_OF_BYTES = 9000


def _plant(k: Kernel, array: Array, field: str = "", scale: int = 1) -> None:
    """Puts a zero among the first `count` records, in most runs."""
    where = k.fresh("x")
    k.before_call.append(f"i64 {where} = drawBetween(0, count * {scale} * 5 / 4);")
    k.before_call.append(f"if ({where} < count * {scale}) {array}[{where}]{field} = 0;")


def _is_zero(k: Kernel, element: Value) -> str:
    zero = k.pick([constant(0, element.type), k.scalar(element.type, (0, 0))])
    return k.pick([f"{element} == {zero}", f"{element} <= {zero}", f"!({element} > {zero})"])


def _leave(k: Kernel, position: Value, live: Value) -> None:
    if k.chance(0.3):
        k.assign(k.variable(constant(1, live.type)), live)
    if k.chance(0.5):
        k.emit(f"return (i64){position} * 8 + {k.between(0, 7)};")
    else:
        k.assign(k.variable(constant(-1, I64)), position)
        k.emit("break;")


@ingredient
def late_exit(k: Kernel, i: Loop, element: Value) -> None:
    for _ in range(k.pick([1, 1, 2, 3])):
        if k.chance(0.3):
            fields = [k.some_type() for _ in range(k.between(2, 5))]
            records, number = k.record_array(fields, ORDINARY), k.between(0, len(fields) - 1)
            _plant(k, records, f".f{number}")
            tested = i.field(records, number)
        else:
            array = k.array(None, ORDINARY)
            _plant(k, array)
            tested = i.at(array, k.pick([0, 0, 0, 1, 3]))
        with k.block(f"if ({_is_zero(k, tested)})"):
            _leave(k, i.index, element)


@weight(2)
@shape
def unrolled_search(k: Kernel) -> None:
    k.max_count = k.pick([300, 1500])
    array, factor = k.array(None, ORDINARY), k.pick([2, 3, 4, 4, 4, 8])
    _plant(k, array, scale=factor)
    test = _is_zero(k, value("ELEMENT", array.type))
    with loop(k, k.count(I64), plain=True) as i:
        for member in range(factor):
            element = i.at(array, member, factor)
            position = value(f"({i.index} * {factor} + {member})", I64)
            k.emit(f"if ({test.replace('ELEMENT', element.text)}) return {position} + 1;")


@weight(2)
@shape
def long_sentinel(k: Kernel) -> None:
    """No count: only the terminator, which is the last byte before a guard page, ends it."""
    type_ = k.pick([U8, k.main_type])
    k.max_count = PAGES_OF_BYTES // type_.size
    position = k.variable(constant(0, index_type(k)))
    sign = "-" if position.type.signed and k.chance(0.3) else "+"
    kind = k.pick(["length", "length", "compare", "either", "copy"])
    text = k.array(type_, (7, 7) if kind == "compare" else ORDINARY)
    k.before_call.append(f"{text}[{sign}count] = 0;")

    def current(array: Array) -> Value:
        if k.chance(0.7):
            return array[position]
        pointer = k.cursor(array)
        steps.append(f"{pointer}{sign * 2}")
        return array[0].with_text(f"(*{pointer})")

    steps = [f"{position}{sign * 2}"]
    element = current(text)
    test = f"{element} != 0"
    if kind in ("compare", "either"):
        other = k.array(type_ if k.chance(0.7) else None, (7, 7))
        # Touching it further on moves its page boundaries away from the text's.
        k.before_call.append(f"{other}[{sign}drawBetween(0, count + 70)] = 0;")
        wanted = element if kind == "compare" else 7
        test = " && ".join(k.maybe_shuffled([test, f"{current(other)} == {wanted}"]))
    target = current(k.array(disjoint=True)) if kind == "copy" else None
    with k.block(f"for (; {test}; {', '.join(steps)})"):
        if target:
            store(k, target, [element])
