"""Narrow data that meets wide invariants, masks, assumptions and interleaved planes."""

from grids import axis, some_pitch, sweep
from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from statements import maybe_predicated
from values import (
    F32,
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
    masked,
    value,
)

# Just inside and just outside each range that a plan may presume.
EDGES = [0, 1, 7, 64, -1, 127, 128, -128, -129, 255, 256, 2047, 2048, -2048, -2049]
WORD_EDGES = [32767, 32768, -32768, -32769, 65535, 65536]


def _invariant(k: Kernel) -> Value:
    """An int whose type says nothing of its size. The kernel may test or assume that."""
    options = [*EDGES[:4], *k.pick([EDGES[4:11], EDGES, WORD_EDGES, [3, 20]])]
    fixed = k.scalar_among(I32, options)
    if k.chance(0.15):
        k.emit(f"__builtin_assume({fixed} >= {min(options)} && {fixed} <= {max(options)});")
    return fixed


def _adjusted(k: Kernel, pixel: Value, fixed: Value, other: Value) -> Value:
    kind = k.pick(["add", "less", "weight", "least", "most", "threshold", "distance"])
    if kind in ("add", "less"):
        return arithmetic(pixel, "+" if kind == "add" else "-", fixed)
    if kind == "weight":
        product = arithmetic(arithmetic(pixel, "*", fixed), "+", k.pick([other, constant(32)]))
        return value(f"({product} >> {k.pick([2, 6, 7, 15, 16, masked(other, 7)])})", I32)
    if kind == "distance":
        return value(f"(__builtin_abs({pixel} - {other}) < {fixed} ? {other} : {pixel})", I32)
    test = f"{pixel} {'<' if kind == 'least' else '>'} {cast(fixed, k.pick([I32, I32, U32]))}"
    return value(f"({test} ? {other if kind == 'threshold' else pixel} : {fixed})", I32)


@weight(3)
@shape
def small_invariants(k: Kernel) -> None:
    type_ = k.main_type = k.pick([U8, U8, U8, I8, I16, U16])
    source, second, out = k.array(type_), k.array(type_), k.array(k.pick([type_, type_, I32]))
    levels = [_invariant(k) for _ in range(k.between(1, 3))]
    offset = k.scalar_among(I32, EDGES)
    with k.block(f"if ({k.pick(['1', '1', f'(u32){levels[0]} <= 200'])})"), loop(k) as i:
        result = cast(i.at(source), I32)
        for fixed in levels:
            result = k.local(_adjusted(k, result, fixed, k.pick([i.at(second), offset])))
            if k.chance(0.6):
                result = k.local(clamped(result, type_.low, type_.high))
        with maybe_predicated(k, [i.at(second)], 0.15):
            k.assign(i.at(out), result)
        if k.chance(0.15):
            k.emit(f"if ({i.at(second)} > {levels[0]}) break;")


@shape
def partly_narrow(k: Kernel) -> None:
    """The first steps fit in words, or the last do."""
    k.main_type = U8
    pixels, wide = [k.array(k.pick([U8, U8, I8])) for _ in range(3)], k.array(I32)
    with loop(k) as i:
        total = constant(k.between(0, 9))
        if ends_narrow := k.chance(0.5):
            total = value(f"({i.at(wide)} >> {k.pick([15, 17, 22, 25])})", I32)
        for pixel in i.each(pixels):
            term = arithmetic(pixel, "*", k.pick([constant(k.between(-60, 130)), pixel]))
            total = arithmetic(total, k.pick("++-"), term)
        total = k.local(value(f"({total} >> {k.between(1, 9)})", I32))
        if ends_narrow:
            k.assign(i.at(k.array(k.pick([U8, I16]))), k.pick([total, clamped(total, 0, 255)]))
        else:
            k.assign(i.at(k.array(k.pick([I32, I64, F32]))), total)


@shape
def assumed_samples(k: Kernel) -> None:
    """Only the elements that the loop assumes to be small are."""
    low, high = k.pick([(0, 1023), (0, 255), (-512, 511), (0, 4095)])
    source, out = k.array(I16, (low, high)), k.array(I16)
    free, earlier = k.array(I16), k.variable(k.scalar(I32, (-30000, 30000)))
    with loop(k) as i:
        sample = k.local(cast(i.at(source), I32))
        k.emit(f"__builtin_assume({sample} >= {low} && {sample} <= {high});")
        other = k.pick([sample, earlier, i.at(free)])
        k.emit(f"{i.at(out)} = ({sample} * {k.between(2, 40)} + {other} * 3) >> {k.between(1, 6)};")
        k.emit(f"{earlier} = {sample};")


@weight(2)
@shape
def masked_pixels(k: Kernel) -> None:
    """A load that only some lanes make, of elements too small for AVX2's masks."""
    type_ = k.main_type = k.pick([U8, U8, I16, U16, I32, F32])
    mask = k.array(U8, k.pick([(0, 1), (0, 1), (0, 20), None]))
    source, out = k.array(type_), k.array(type_)
    with loop(k) as i:
        test, stores_always = f"{i.at(mask)} {k.pick(['==', '!='])} 0", k.chance(0.4)
        if stores_always:
            k.emit(f"{i.at(out)} = {test} ? {i.at(source)} : {i.at(k.array(type_))};")
        else:
            k.emit(f"if ({test}) {i.at(out)} = {i.at(source)};")


@weight(2)
@shape
def split_planes(k: Kernel) -> None:
    """Rows of interleaved samples are filtered into planes, which may share their rows."""
    type_ = k.main_type = k.pick([U8, U8, I16])
    planes, k.max_count = k.pick([2, 2, 2, 3, 4]), 20
    width = k.pick([constant(k.pick([2, 4, 8])), k.scalar_among(I32, [0, 2, 4, 4, 8, 8, 9])])
    source, first = k.array(type_), k.array(type_)
    pitch = k.scalar_among(I32, [0, 8, 15, 16, 17, 32, 40, -16, -40])
    source_pitch = some_pitch(k, arithmetic(width, "*", constant(planes)))
    shares = k.chance(0.6)
    outs = [first, *(k.alias(first) if shares else k.array(type_) for _ in range(planes - 1))]
    gap = k.scalar_among(I32, [0, 1, 2, 4, 7, 8, 8, 9, 16, -8])
    weights = [k.scalar(I32, (0, 30)) for _ in range(k.pick([0, 2, 2]))]
    y, x = axis(k, k.count(I32)), axis(k, width)
    with sweep(k, y, x):
        for plane, out in enumerate(outs):
            taps = [
                source[f"{y} * {source_pitch} + ({x} + {tap}) * {planes} + {plane}"]
                for tap in range(2)
            ]
            terms = " + ".join(f"{own} * {tap}" for own, tap in zip(weights, taps, strict=False))
            result = f"({terms} + 32) >> 6" if weights else taps[0]
            k.emit(f"{out[f'{y} * {pitch} + {x} + {gap} * {plane}']} = {result};")


@weight(2)
@shape
def one_test_clamps(k: Kernel) -> None:
    """Clamps as scalar code likes them, and near misses."""
    type_ = k.main_type = k.pick([U8, U8, I8, I16, U16])
    first, second, out = k.array(type_), k.array(k.pick([U8, I16, U16])), k.array(k.pick([U8, I16]))
    top, shift = k.pick([255, 255, 127, 1023]), k.pick([0, 0, 6])
    limit = ((top + 1) << shift) - k.pick([1, 1, 1, 0, 2])
    low, high = k.pick([(0, top)] * 4 + [(1, top), (0, top - 1), (top, 0)])
    with loop(k) as i:
        other = k.pick([i.at(second), i.at(second), constant(k.pick([17685, 40000, 100]))])
        v = k.local(arithmetic(i.at(first), k.pick("+-"), other))
        outside = k.pick([f"({v} < 0 ? {low} : {high})", f"(~{v} >> 31 & {high})", f"~{v} >> 31"])
        test = k.pick([f"(u32){v} > {limit}", f"{v} & ~{limit}"])
        k.emit(f"{i.at(out)} = {test} ? {outside} : {v} >> {shift};")


@weight(2)
@shape
def signed_quantizer(k: Kernel) -> None:
    """Both sides of a test take the same steps, and one takes another."""
    type_ = k.main_type = k.pick([I16, I16, I8, I32])
    block, bias, scale = k.array(type_), k.array(k.pick([U16, U16, I16])), k.array(U16)
    seen = k.variable(k.pick([constant(0), constant(0), constant(-40000), k.scalar(I32)]))
    with loop(k) as i:
        own, shift = k.local(i.at(block)), k.pick([16, 16, 15, 17])
        test = k.pick([f"{own} > 0", f"{own} >= 0", f"{own} < 0", f"{own} > 1", f"{own} & 1"])
        up, down = (
            f"(((u32){i.at(bias)} {sign} {own}) * {i.at(scale)} >> {shift})" for sign in "+-"
        )
        with k.block(f"if ({test})"):
            k.emit(f"{i.at(block)} = {up};")
        with k.block("else"):
            k.emit(f"{i.at(block)} = {k.pick(['-', '-', '~', f'{own} ^ '])}{down};")
        term = k.pick([i.at(block), i.at(bias), f"(u8){own}"])
        folds = [f"{seen} {operator} {term}" for operator in "|^&"]
        folds += [f"{seen} {order} {term} ? {seen} : {term}" for order in "<>"]
        k.emit(f"{seen} = {k.pick([*folds, f'(u32){seen} > (u32){term} ? {seen} : {term}'])};")
