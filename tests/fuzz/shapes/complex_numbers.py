"""Pairs whose two halves get related, but different, operations."""

from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from values import F32, F64, I16, I32, Value, arithmetic, constant

Pair = tuple[Value, Value]


def _combine(k: Kernel, left: Pair, right: Pair) -> Pair:
    (a, b), (c, d) = left, right

    def product(first: Value, second: Value) -> Value:
        first, second = k.maybe_shuffled([first, second])
        return arithmetic(first, "*", second)

    kind = k.pick(["*", "*", "*", "* conjugate", "+", "-", "conjugate", "+ rotated"])
    if kind in ("*", "* conjugate"):
        real, imaginary = "-+" if kind == "*" else "+-"
        return (
            arithmetic(product(a, c), real, product(b, d)),
            arithmetic(product(b, c), imaginary, product(a, d)),
        )
    if kind == "conjugate":
        zero = constant(0, b.type)
        return a, b.with_text(f"(-{b})") if b.type.is_float else arithmetic(zero, "-", b)
    if kind == "+ rotated":
        return arithmetic(a, "-", d), arithmetic(b, "+", c)
    return arithmetic(a, kind, c), arithmetic(b, kind, d)


@weight(5)
@shape
def complex_arithmetic(k: Kernel) -> None:
    type_ = k.pick([F32, F32, F32, F64, F64, I32, I16])
    as_records = k.chance(0.5)
    with loop(k, step=1) as i:

        def number() -> Pair:
            if as_records:
                records = k.record_array([type_, type_])
                return i.field(records, 0), i.field(records, 1)
            array = k.array(type_)
            return i.at(array, 0, 2), i.at(array, 1, 2)

        def loaded(pair: Pair) -> Pair:
            return k.local(pair[0]), k.local(pair[1])

        first = number()
        second = (k.scalar(type_), k.scalar(type_)) if k.chance(0.3) else loaded(number())
        result = _combine(k, loaded(first), second)
        target = first if k.chance(0.2) else number()
        if k.chance(0.3):
            result = _combine(k, loaded(result), target)
        for half, computed in zip(target, loaded(result), strict=True):
            k.assign(half, computed)


@weight(2)
@shape
def complex_product(k: Kernel) -> None:
    """C's own product, which calls the library when both halves are NaN."""
    type_ = k.pick([F32, F32, F64])
    bounds = k.pick([None, (-9, 9)])
    with loop(k, step=1) as i:

        def number() -> str:
            array = k.array(type_, bounds)
            return f"__builtin_complex({i.at(array, 0, 2)}, {i.at(array, 1, 2)})"

        fixed = k.chance(0.3)
        factor = f"__builtin_complex({k.scalar(type_)}, {k.scalar(type_)})" if fixed else number()
        product, target = k.fresh("t"), k.array(type_)
        k.emit(f"_Complex {type_.spelling} {product} = {number()} * {factor};")
        for half, part in enumerate(["__real__", "__imag__"]):
            k.emit(f"{i.at(target, half, 2)} = {part} {product};")
