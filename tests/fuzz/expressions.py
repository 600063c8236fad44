"""Random expressions that are defined, and have one result, for every input."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kernel import RELAXED_FLOAT_BOUNDS, Kernel
from values import (
    I32,
    Type,
    Value,
    arithmetic,
    cast,
    clamped,
    constant,
    integer_type,
    masked,
    select,
    shifted_right,
    value,
)

Leaves = Sequence[Value]
# Returns a fresh subexpression of the type being built.
Operand = Callable[[], Value]
Production = Callable[[Kernel, Type, Operand], Value]


def expression(k: Kernel, type_: Type, leaves: Leaves, depth: int | None = None) -> Value:
    """A value of `type_` computed from some of `leaves`."""
    if depth is None:
        depth = k.pick([1, 1, 1, 2, 2, 3])
    exact = type_.is_float and k.is_relaxed
    if depth == 0:
        return convert(k, k.pick(leaves), type_)
    below = min(depth - 1, 1) if exact else depth - 1
    operands_made = 0

    def operand() -> Value:
        nonlocal operands_made
        operands_made += 1
        if operands_made > 1 and k.chance(0.2):
            return some_constant(k, type_)
        via = k.some_type() if k.chance(0.15) and not exact else type_
        return convert(k, expression(k, via, leaves, k.between(0, below)), type_)

    productions = EXACT if exact else FLOAT if type_.is_float else INTEGER
    return cast(k.pick(productions)(k, type_, operand), type_)


def condition(k: Kernel, leaves: Leaves) -> str:
    """A parenthesized test of `leaves`."""
    if k.chance(0.15):
        joiner = k.pick(["&&", "||", "&", "|"])
        return f"({condition(k, leaves)} {joiner} {condition(k, leaves)})"
    left = k.pick(leaves)
    if k.chance(0.2):
        left = expression(k, left.type, leaves, 1)
    if not left.type.is_float and k.chance(0.2):
        return f"(({left} & {k.pick([1, 2, 3, 7])}) {k.pick(['==', '!='])} 0)"
    others = [leaf for leaf in leaves if leaf != left]
    if others and k.chance(0.5):
        return _compare(k, left, convert(k, k.pick(others), left.type))
    return _compare(k, left, constant(k.between(0, 4), left.type))


def convert(k: Kernel, source: Value, to: Type) -> Value:
    if to.is_float and k.is_relaxed and not source.type.is_float:
        source = masked(source, 3)
    return cast(source, to)


def some_constant(k: Kernel, type_: Type) -> Value:
    if type_.is_float and k.is_relaxed:
        return constant(k.between(*RELAXED_FLOAT_BOUNDS), type_)
    if type_.is_float:
        number = k.pick(["0.0", "-0.0", "1.0", "-1.0", "0.5", "0.1", "3.0", "255.0"])
        return value(f"(({type_}){number})", type_)
    rare = [type_.low, type_.high, k.between(type_.low, type_.high)]
    return constant(k.pick(rare) if k.chance(0.25) else k.between(0, 17), type_)


def extremum(k: Kernel, left: Value, right: Value, largest: bool) -> Value:
    """The spellings differ on ties and NaNs."""
    operator = (">" if largest else "<") + k.pick(["", "", "="])
    if k.chance(0.5):
        return select(f"{left} {operator} {right}", left, right)
    return select(f"{right} {operator} {left}", right, left)


def absolute_difference(left: Value, right: Value) -> Value:
    """For operands narrower than `int`."""
    difference = arithmetic(left, "-", right)
    largest = max(difference.high, -difference.low)
    return value(f"__builtin_abs({difference})", I32, (0, largest))


def _compare(k: Kernel, left: Value, right: Value) -> str:
    test = f"({left} {k.pick(['<', '<', '>', '>', '<=', '>=', '==', '!='])} {right})"
    return f"(!{test})" if left.type.is_float and k.chance(0.2) else test


def _doubled(type_: Type) -> Type:
    return integer_type(min(64, 2 * type_.bits), type_.signed)


def _arithmetic(k: Kernel, _: Type, operand: Operand) -> Value:
    return arithmetic(operand(), k.pick("++-*"), operand())


def _choice(k: Kernel, _: Type, operand: Operand) -> Value:
    return select(_compare(k, operand(), operand()), operand(), operand())


def _extremum(k: Kernel, _: Type, operand: Operand) -> Value:
    return extremum(k, operand(), operand(), largest=k.chance(0.5))


def _bitwise(k: Kernel, type_: Type, operand: Operand) -> Value:
    left, right = operand(), operand()
    return value(f"({left} {k.pick(['&', '|', '^', '& ~'])} {right})", type_.promoted)


def _shift(k: Kernel, type_: Type, operand: Operand) -> Value:
    source, amount = operand(), k.between(1, type_.bits - 1)
    unsigned = type_.promoted.unsigned
    if k.chance(0.4):
        return shifted_right(source, amount)
    if k.chance(0.5):
        return value(f"(({unsigned}){source} << {amount})", unsigned)
    variable = masked(operand(), type_.bits - 1)
    if k.chance(0.5):
        return value(f"({source} >> {variable})", type_.promoted)
    return value(f"(({unsigned}){source} << {variable})", unsigned)


def _division(k: Kernel, type_: Type, operand: Operand) -> Value:
    dividend, operator = operand(), k.pick("/%")
    if k.chance(0.6):
        return value(f"({dividend} {operator} {k.pick([2, 3, 7, 8, 255])})", type_.promoted)
    divisor = operand()
    quotient = value(f"({dividend} {operator} {divisor})", type_.promoted)
    return select(f"{divisor} > 0", quotient, dividend)


def _guarded_overflow(k: Kernel, type_: Type, operand: Operand) -> Value:
    """The product's `nsw` is true only on the lanes that the test selects."""
    source = cast(operand(), integer_type(type_.promoted.bits, signed=True))
    small = value(source.text, source.type, (-1000, 1000))
    product = arithmetic(small, "*", constant(k.between(2, 100000)))
    return select(f"{source} >= -1000 && {source} <= 1000", product, operand())


def _clamp(k: Kernel, type_: Type, operand: Operand) -> Value:
    low = k.between(max(type_.low, -20), 5)
    return clamped(operand(), low, k.between(low + 1, 127))


def _saturating(k: Kernel, type_: Type, operand: Operand) -> Value:
    if type_.bits == 64:
        name = k.pick(["add", "sub"])
        return value(f"__builtin_elementwise_{name}_sat({operand()}, {operand()})", type_)
    wide = integer_type(max(32, 2 * type_.bits), signed=True)
    return clamped(
        arithmetic(cast(operand(), wide), k.pick("+-"), operand()), type_.low, type_.high
    )


def _average(k: Kernel, type_: Type, operand: Operand) -> Value:
    total = arithmetic(cast(operand(), _doubled(type_)), "+", operand())
    return shifted_right(arithmetic(total, "+", constant(k.between(0, 1))), 1)


def _multiply_high(k: Kernel, type_: Type, operand: Operand) -> Value:
    if type_.bits == 64:
        wide = "__int128" if type_.signed else "unsigned __int128"
        return value(f"(({type_})(({wide}){operand()} * {operand()} >> 64))", type_)
    product = arithmetic(cast(operand(), _doubled(type_)), "*", operand())
    return shifted_right(product, type_.bits - k.between(0, 1))


def _absolute(_: Kernel, type_: Type, operand: Operand) -> Value:
    source = operand()
    if type_.bits < 32:
        return absolute_difference(source, operand())
    return select(f"{source} < 0", arithmetic(constant(0, type_), "-", source), source)


def _bit_builtin(k: Kernel, type_: Type, operand: Operand) -> Value:
    source, bits = cast(operand(), type_.unsigned), type_.bits
    counts = [f"popcountg({source})", f"clzg({source}, {bits})", f"ctzg({source}, {bits})"]
    if k.chance(0.6):
        return value(f"__builtin_{k.pick([counts[0], *counts])}", I32, (0, bits))
    permutations = [f"rotateleft{bits}({source}, {k.between(1, bits - 1)})"]
    permutations.append(f"bswap{bits}({source})" if bits > 8 else f"bitreverse8({source})")
    return value(f"__builtin_{k.pick(permutations)}", type_.unsigned)


def _truth_value(k: Kernel, _: Type, operand: Operand) -> Value:
    return value(_compare(k, operand(), operand()), I32, (0, 1))


def _sign_change(k: Kernel, type_: Type, operand: Operand) -> Value:
    return value(f"({k.pick(['-', type_.builtin('fabs')])}({operand()}))", type_)


def _float_division(_: Kernel, type_: Type, operand: Operand) -> Value:
    return value(f"({operand()} / {operand()})", type_)


def _math_builtin(k: Kernel, type_: Type, operand: Operand) -> Value:
    name = k.pick(["sqrt", "sqrt", "fma", "fma", "floor", "ceil", "trunc", "rint", "round"])
    arguments = [operand().text for _ in range(3 if name == "fma" else 1)]
    return value(f"{type_.builtin(name)}({', '.join(arguments)})", type_)


def _float_extremum(k: Kernel, type_: Type, operand: Operand) -> Value:
    # fmin(0.0, -0.0) may return either; adding zero hides which.
    call = f"{type_.builtin(k.pick(['fmin', 'fmax']))}({operand()}, {operand()})"
    return value(f"({call} + ({type_})0)", type_)


EXACT: list[Production] = [*[_arithmetic] * 5, _choice, _extremum, _sign_change]
FLOAT: list[Production] = [*EXACT, _float_division, _math_builtin, _float_extremum]
INTEGER: list[Production] = [
    *[_arithmetic] * 7,
    *[_bitwise, _shift, _extremum] * 2,
    _choice,
    _division,
    _guarded_overflow,
    _clamp,
    _saturating,
    _average,
    _multiply_high,
    _absolute,
    _bit_builtin,
    _truth_value,
]
