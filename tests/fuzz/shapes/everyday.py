"""Math calls, invariant divisors, cascades, and bodies with many streams."""

from expressions import condition, extremum
from kernel import Kernel
from loops import Loop, loop
from shapes.registry import hazard, ingredient, shape, weight
from statements import accumulator, fold, maybe_predicated, store
from values import (
    F32,
    F64,
    FLOATS,
    I8,
    I16,
    I32,
    I64,
    INTEGERS,
    U8,
    U32,
    U64,
    Type,
    Value,
    arithmetic,
    cast,
    constant,
    value,
)

FUNCTIONS = ("exp", "exp2", "log", "log2", "log1p", "sin", "cos", "tanh", "erf", "atan", "cbrt")


@weight(2)
@hazard
def math_call(k: Kernel) -> None:
    """Results are cut to a few bits, at places that no result on these inputs is near."""
    type_ = k.pick(FLOATS)
    source, output = k.array(type_, (-2, 5)), k.array(I32)
    with loop(k) as i, k.block(f"if ({i.at(source)} > 0)"):
        k.emit("#pragma float_control(precise, off)")
        call = f"{type_.builtin(k.pick(FUNCTIONS))}({i.at(source)})"
        if k.chance(0.2):
            call = f"{type_.builtin(k.pick(['pow', 'atan2']))}({i.at(source)}, 1.25)"
        k.emit(f"{i.at(output)} = (i32)({call} * 16 + 0.37);")


@shape
def rounding_call(k: Kernel) -> None:
    type_ = k.pick(FLOATS)
    scale = k.pick(["0.5", "0.25", "3.5", "4e7", "1e15"])
    source, output = k.array(type_, (-999, 999)), k.array(k.pick([I16, I32, I64]))
    with loop(k) as i, maybe_predicated(k, [i.at(source)]):
        call = type_.builtin(k.pick(["lrint", "lround", "llrint", "llround"]))
        k.emit(f"{i.at(output)} = {call}({i.at(source)} * ({type_}){scale});")


@weight(3)
@shape
def invariant_divisor(k: Kernel) -> None:
    type_ = k.pick(INTEGERS)
    source, divisor = k.array(type_), k.scalar(k.pick([type_, type_, I32, U64, I8]))
    if k.chance(0.4):
        top = 1 << type_.bits - 1
        edges = [0, 1, 2, 3, 7, -1, -2, 255, 256, top - 1, 1 - top]
        divisor = k.scalar_among(divisor.type, edges).unbounded()
    elif type_.bits == 64 and k.chance(0.3):
        divisor = constant(k.pick([3, 10, 1000000007, -7]), type_)
    with loop(k) as i:
        element = k.local(i.at(source))
        with k.block(f"if ({divisor} != 0 && ({divisor} != -1 || {element} >= 0))"):
            for operator in k.pick([["/"], ["%"], ["/", "%"]]):
                k.emit(f"{i.at(k.array(type_))} = {element} {operator} {divisor};")


def _thresholds(k: Kernel, type_: Type) -> list[int]:
    reach = k.pick([20, 120, 250, 30000, 60000, 1 << 30])
    low, high = (
        (-reach, reach) if type_.is_float else (max(type_.low, -reach), min(type_.high, reach))
    )
    return sorted({k.between(k.pick([low, 0]), high) for _ in range(k.between(4, 20))})


def _outcome(k: Kernel, element: Value, result: Type, largest: int) -> Value:
    number = constant(k.between(-largest * result.signed, largest))
    return cast(arithmetic(element, "+", number) if k.chance(0.1) else number, result)


@weight(2)
@ingredient
def cascade(k: Kernel, i: Loop, element: Value) -> None:
    target, largest = i.at(k.array()), k.pick([5, 100, 30000])
    bounds, test = _thresholds(k, element.type), k.pick(["<", "<=", ">", ">="])
    for bound in reversed(bounds) if ">" in test else bounds:
        own = test if k.chance(0.95) else "=="
        outcome = _outcome(k, element, target.type, largest)
        k.emit(f"if ({element} {own} {bound}) {target} = {outcome}; else")
    k.emit(f"{target} = {_outcome(k, element, target.type, largest)};")


@weight(2)
@shape
def byte_switch(k: Kernel) -> None:
    source, output = k.array(k.pick([U8, I8])), k.array(k.pick([U8, U8, I16, I32, F32, F64]))
    first = k.between(-20 * source.type.signed, 90)
    labels = k.rng.sample(range(first, first + k.pick([24, 37])), k.between(4, 24))
    with loop(k) as i:
        element, total = k.local(i.at(source)), k.variable(constant(0, U32))
        with k.block(f"switch ({element})"):
            for label in labels:
                k.emit(f"case {label}:")
                if k.chance(0.6):
                    k.emit(f"{i.at(output)} = {_outcome(k, element, output.type, 100)};")
                    k.emit(f"{total}++;" * k.chance(0.1) + " break;")
            k.emit(f"default: {i.at(output)} = {k.pick([element, 0])};" if k.chance(0.8) else ";")


@weight(2)
@shape
def many_streams(k: Kernel) -> None:
    """A row of an alignment, in which one score is carried."""
    type_ = k.pick([I32, I32, I16, U32, I64])
    bounds = k.pick([None, (0, 99)])
    inputs = [k.array(k.pick([type_] * 5 + [U8]), bounds) for _ in range(k.between(3, 9))]
    outputs = [k.array(type_) for _ in range(k.between(1, 3))]
    score, largest = k.variable(k.scalar(type_)), k.chance(0.5)
    with loop(k, plain=k.chance(0.6)) as i:
        leaves = [cast(leaf, type_) for leaf in i.each(inputs)]
        before = i.at(outputs[0]) if k.chance(0.5) else score
        extended = k.local(cast(arithmetic(before, k.pick(["+", "-"]), leaves[0]), type_))
        k.assign(score, extremum(k, extended, leaves[1], largest))
        if k.chance(0.3):
            k.assign(score, arithmetic(score, "+", leaves[2]))
        k.assign(i.at(outputs[0], 1), score)
        for output in outputs[1:]:
            with maybe_predicated(k, [i.index], odds=0.2):
                store(k, i.at(output), leaves)


@ingredient
def composed_scan(k: Kernel, i: Loop, element: Value) -> None:
    type_ = k.some_integer_type()
    state, term = k.variable(k.scalar(type_)), cast(element, type_)
    factor = k.pick([constant(3), k.scalar(type_), term])
    grown = arithmetic(arithmetic(state, "*", factor) if k.chance(0.5) else state, "+", term)
    if k.chance(0.6):
        grown = value(f"({condition(k, [element])} ? {grown} : {k.pick([0, term])})", grown.type)
    k.assign(state, grown)
    k.assign(i.at(k.array()), state)


@shape
def least_and_greatest(k: Kernel) -> None:
    """Two elements at a time and by pointers, as std::minmax_element has it."""
    k.max_count = 3000
    source = k.array()
    least, greatest = k.cursor(source), k.cursor(source)
    with loop(k, plain=True) as i:
        first, second = (f"&{i.at(source, offset, 2)}" for offset in (0, 1))
        for header, low, high in (
            (f"if (*{second} < *{first})", second, first),
            ("else", first, second),
        ):
            with k.block(header):
                k.emit(f"if (*{low} < *{least}) {least} = {low};")
                k.emit(f"if (!(*{high} < *{greatest})) {greatest} = {high};")


@shape
def extrema_by_sign(k: Kernel) -> None:
    """As Julia has them. The second looks for a NaN only in the first."""
    type_ = k.pick(FLOATS)
    source, start = k.array(type_), k.scalar(type_)
    low, high = k.variable(start), k.variable(start)
    with loop(k) as i:
        x = k.local(i.at(source))
        gap = k.local(arithmetic(low, "-", x))
        unordered = k.local(value(f"__builtin_isunordered({low}, {x})", I32))
        k.emit(f"{low} = {unordered} ? {gap} : __builtin_signbit({gap}) ? {low} : {x};")
        if k.chance(0.7):
            larger = f"__builtin_signbit({high} - {x}) ? {x} : {high}"
            k.emit(f"{high} = {unordered} ? {gap} : {larger};")


@shape
def broadcast_operand(k: Kernel) -> None:
    """An operand of one element stands still. Arithmetic hides that from unswitching."""
    source, is_single = k.array(), k.scalar_among(I32, [0, 0, 1])
    with loop(k) as i:
        element = k.local(source[f"(i64){i.index} & -(i64)!{is_single}"])
        if k.chance(0.5):
            k.emit(f"if {condition(k, [element])} break;")
        store(k, i.at(k.array()), [element])


@weight(2)
@shape
def end_test(k: Kernel) -> None:
    """A branch that goes the other way only in the first or the last few iterations."""
    source, count = k.array(), k.count(k.pick([I32, I64, U32, U64]))
    bound = k.pick([f"{count} - {k.between(1, 5)}", k.between(0, 4)])
    with loop(k, count) as i:
        element = k.local(i.at(source))
        store(k, i.at(k.array()), [element])
        with k.block(f"if ({i.index} {k.pick(['<', '<=', '>', '>=', '==', '!='])} {bound})"):
            store(k, i.at(k.array()), [element, i.at(source, 1)])
        if k.chance(0.4):
            with k.block("else"):
                k.emit(fold(k, accumulator(k, element.type), [element, i.at(k.array())]))
