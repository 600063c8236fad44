"""Products and sums that are shifted back into a narrow type, with operands at its ends."""

from grids import axis, some_pitch, some_sizes, sweep
from kernel import Array, Kernel
from loops import loop
from shapes.registry import shape, weight
from statements import maybe_predicated
from values import (
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    Value,
    arithmetic,
    cast,
    clamped,
    constant,
    value,
)

FACTORS = [1, 3, 127, 128, 255, 256, 19077, 32767, 32768, 65535, -1, -128, -32767, -32768]


def _scaled(k: Kernel, leaves: list[Value], depth: int) -> Value:
    if depth == 0:
        return k.pick(leaves)
    wide = k.pick([I32, I32, I32, U32, I64])
    left = cast(_scaled(k, leaves, k.between(0, depth - 1)), wide)
    if operator := k.pick(["*", "*", "+", "+", ""]):
        fixed = k.pick([constant(k.pick(FACTORS)), k.scalar(k.pick([I8, U8, I16, U16]))])
        right = fixed if operator == "*" and k.chance(0.6) else _scaled(k, leaves, depth - 1)
        left = arithmetic(left, operator, right)
    amount = k.pick([1, 1, 8, 15, 16, k.between(1, 15), k.between(1, 31)])
    half = 1 << (amount - 1)
    bias = constant(k.pick([0, 0, half, half, half, half + 1, half - 1, -half]))
    return k.local(value(f"({arithmetic(left, '+', bias)} >> {amount})", left.type))


def _store(k: Kernel, target: Value, leaves: list[Value]) -> None:
    result = _scaled(k, leaves, k.between(1, 2))
    if k.chance(0.3) and result.type.signed:
        result = clamped(result, target.type.low, target.type.high)
    with maybe_predicated(k, leaves, 0.1):
        k.assign(target, result)


def _arrays(k: Kernel) -> tuple[Array, list[Array]]:
    k.main_type = k.pick([U8, I8, I16, I16, U16])
    sources = [k.array(k.pick([k.main_type] * 3 + [U8, I16])) for _ in range(2)]
    return k.array(k.pick([k.main_type, U8, I16])), sources


@weight(2)
@shape
def scaled_values(k: Kernel) -> None:
    out, sources = _arrays(k)
    with loop(k) as i:
        _store(k, i.at(out), i.each(sources))


@shape
def scaled_block(k: Kernel) -> None:
    out, sources = _arrays(k)
    width, height = some_sizes(k, 2, allows_long=False)
    y, x = axis(k, height), axis(k, width)
    pitches = [some_pitch(k, width) for _ in range(2)]
    with sweep(k, y, x):
        leaves = [array[f"{y} * {k.pick(pitches)} + {x}"] for array in sources]
        _store(k, out[f"{y} * {pitches[0]} + {x}"], leaves)


@shape
def growing_dividend(k: Kernel) -> None:
    """Its first values are small, and its later ones too long for a float."""
    type_ = k.pick([I32, U32])
    divisors = k.array(k.pick([type_, U8, I16]), (1, k.pick([3, 100])))
    with loop(k, plain=True) as i:
        index = cast(i.index, type_)
        dividend = arithmetic(index, "*", k.pick([constant(k.between(9, 3000000)), index]))
        k.assign(
            i.at(k.array(type_)), value(f"({dividend} {k.pick('/%')} {i.at(divisors)})", type_)
        )
