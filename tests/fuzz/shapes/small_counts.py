"""Nests whose inner count is small: channels, taps, and the width of a block of pixels."""

from collections.abc import Sequence
from contextlib import ExitStack

from expressions import absolute_difference, convert
from grids import axis, grid, some_pitch, sweep
from kernel import Array, Kernel
from loops import index_type, loop
from shapes.registry import shape, weight
from statements import accumulator, fold, maybe_predicated, store, with_invariant
from values import (
    F32,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Type,
    Value,
    arithmetic,
    clamped,
    constant,
    shifted_right,
)


def _some_count(k: Kernel, type_: Type, options: Sequence[int]) -> Value:
    """Mostly a parameter; else it follows from a last index, or from two ends."""
    count = k.scalar_among(type_, options)
    spelling = k.pick(["count", "count", "count", "last", "ends"])
    if spelling == "last":
        last = k.argument(type_, f"{count} ? {count} - 1 : 0", (0, count.high - 1))
        return count.with_text(f"({last} + 1)")
    if spelling == "ends":
        begin = k.scalar(type_, (0, 9))
        end = k.argument(type_, f"{begin} + {count}", (0, begin.high + count.high))
        return count.with_text(f"({end} - {begin})")
    return count


def _planes(k: Kernel, array: Array, channels: Value, frames: Value) -> str:
    """Spells an element of the array of one channel."""
    pitch = some_pitch(k, frames)
    if k.chance(0.5):
        return f"{array}[{{channel}} * {pitch} + {{frame}}]"
    table, each = k.fresh("m"), k.fresh("j")
    k.emit(f"{array.type} *{table}[{channels.high + 1}];")
    with k.block(f"for (i64 {each} = 0; {each} < {channels}; {each}++)"):
        k.emit(f"{table}[{each}] = {array} + ({each} * 5 + 3) % 7 * (i64){pitch};")
    return f"{table}[{{channel}}][{{frame}}]"


@weight(3)
@shape
def channels(k: Kernel) -> None:
    """Frames of a few samples each, interleaved or with an array for each channel."""
    k.main_type, k.max_count = k.pick([U8, U8, I8, I16, I16, U16, I32, F32, F32]), 100
    kind = k.pick(["gain", "fade", "mix", "interleave", "split", "total"])
    if kind in ("mix", "total"):
        k.maybe_relax_floats()
    type_ = index_type(k)
    frames, count = k.count(type_), _some_count(k, type_, [0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 8])
    whole_frames = frames.with_text(f"({count} ? {frames} / {count} : 0)")
    source = k.array(k.main_type)
    target = source if kind in ("gain", "fade") and k.chance(0.3) else k.array()
    f, c = axis(k, k.local(whole_frames) if k.chance(0.2) else frames), axis(k, count)
    position = f"{f} * {count} + {c}"
    read, written = source[position], target[position]
    if kind in ("interleave", "split"):
        spelling = _planes(k, source if kind == "interleave" else target, count, frames)
        planar = spelling.format(channel=c, frame=f)
        read = read.with_text(planar) if kind == "interleave" else read
        written = written.with_text(planar) if kind == "split" else written
    if kind != "split" and k.chance(0.25):
        written = written.with_text(f"*{k.cursor(target)}++")
    total = accumulator(k, source.type) if kind == "total" else None
    with sweep(k, f):
        leaves = with_invariant(k, [read])
        if kind in ("gain", "total"):
            leaves.append(k.array()[c])
        if kind == "fade":
            leaves.append(k.local(k.array()[f]))
        if kind == "mix":
            total = k.local(constant(0, target.type))
        with sweep(k, c), maybe_predicated(k, leaves, 0.15):
            if total:
                k.emit(fold(k, total, leaves))
            else:
                store(k, written, leaves)
        if kind == "mix" and total:
            k.assign(target[f], total)
        if k.chance(0.1):
            k.emit(f"if ({k.array(U8)[f]} == 7) break;")


@shape
def taps(k: Kernel) -> None:
    k.main_type, k.max_count = k.pick([U8, I16, I32, F32]), 100
    type_ = index_type(k)
    source, weights = k.array(k.main_type), k.array()
    target = source if k.chance(0.1) else k.array()
    i, t = axis(k, k.count(type_)), axis(k, _some_count(k, type_, [0, 1, 3, 3, 4, 5, 5, 6]))
    with sweep(k, i):
        total = k.local(constant(0, F32 if source.type.is_float else I32))
        with sweep(k, t):
            position = f"{k.pick([1, 1, 2])} * {i} + {t}"
            k.emit(fold(k, total, [source[position], weights[t]], ["dot", "dot", "distance"]))
        k.assign(target[i], convert(k, total.unbounded(), target.type))


def _mix_pixels(k: Kernel, target: Value, first: Value, second: Value) -> None:
    kind = k.pick(["average", "blend", "add", "distance", "any", "any"])
    if kind == "any" or target.type.bits > 16:
        store(k, target, with_invariant(k, [first, second]))
        return
    if kind == "average":
        mixed = shifted_right(arithmetic(arithmetic(first, "+", second), "+", constant(1)), 1)
    elif kind == "blend":
        share = k.scalar(I32, (0, 64))
        rest = arithmetic(constant(64), "-", share)
        both = arithmetic(arithmetic(first, "*", share), "+", arithmetic(second, "*", rest))
        mixed = shifted_right(both, 6)
    elif kind == "add":
        mixed = clamped(arithmetic(first, "+", second), 0, target.type.high)
    else:
        mixed = absolute_difference(first, second)
    k.assign(target, mixed)


@weight(4)
@shape
def pixel_block(k: Kernel) -> None:
    """Rows of a few pixels, each array at its own pitch. They are mixed, or added up."""
    pixel = k.main_type = k.pick([U8, U8, U8, I8, U16, I16, I16, I32, F32])
    stores, sums = k.pick([(True, False)] * 3 + [(False, True)] * 3 + [(True, True)])
    if not stores:
        k.maybe_relax_floats()
    k.max_count, type_ = 20, k.pick([I32, I32, I64, index_type(k)])
    if pixel.bits <= 16 and k.chance(0.5):
        width = _some_count(k, type_, [0, 2, 2, 3, 4, 4, 4, 8, 8, 8, 12, 16, 16, 17])
    else:
        width = constant(k.pick([2, 3, 4, 4, 4, 6, 8, 8, 8, 12, 16, 16]), type_)
    height = constant(k.pick([16, 32, 33]), type_) if k.chance(0.1) else k.count(type_)
    types = [pixel, pixel if pixel.bits > 16 else k.pick([pixel, pixel, I16])]
    first, second = (grid(k, k.array(own), width) for own in types)
    out = first if k.chance(0.35) else grid(k, k.array(pixel), width)
    totals = [accumulator(k, pixel) for _ in range(k.pick([1, 1, 1, 2]) if sums else 0)]
    y, x = axis(k, height), axis(k, width)
    with sweep(k, y), ExitStack() as stack:
        stack.enter_context(maybe_predicated(k, [k.array(U8)[y]], 0.05))
        stack.enter_context(sweep(k, x))
        neighbours = [second.at(y, x)] * 4 + [first.at(y, x + 1), first.at(y + 1, x)]
        leaves = [first.at(y, x), k.pick(neighbours)]
        stack.enter_context(maybe_predicated(k, leaves, 0.08))
        for total in totals:
            k.emit(fold(k, total, leaves, k.pick([["distance"], ["sum", "dot"], []])))
        if stores:
            _mix_pixels(k, out.at(y, x), *leaves)


@weight(2)
@shape
def block_cost(k: Kernel) -> None:
    """Narrow terms of a block, written out, in wide sums. Some pixels are all extremes."""
    pixel = k.main_type = k.pick([U8, U8, U8, I8, I16, U16, U32])
    k.max_count, type_ = 40, k.pick([I32, I64])
    width = constant(k.pick([2, 4, 4, 8, 8, 16, 32]), type_)
    ends = [(pixel.low, pixel.low + 1), (pixel.high - 1, pixel.high), None, None, None]
    first, second = (grid(k, k.array(pixel, k.pick(ends)), width) for _ in range(2))
    y = axis(k, k.count(type_))
    with sweep(k, y):
        share = k.pick([k.scalar(pixel), k.local(k.array(pixel)[y])])
        for _ in range(k.pick([1, 1, 1, 2])):
            total = k.variable(k.scalar(k.pick([U32, U32, U64])))
            kind = k.pick(["sum", "distance", "distance", "square", "dot", "weighted", "count"])
            for row in range(k.pick([1, 1, 1, 2])):
                for x in range(width.high):
                    a, b = (own.at(y + row, x).unbounded() for own in (first, second))
                    k.emit(f"{total} += {_cost(kind, a, b, share)};")


def _cost(kind: str, a: Value, b: Value, share: Value) -> object:
    apart = arithmetic(a, "-", b)
    return {
        "sum": a,
        "distance": absolute_difference(a, b) if a.type.bits < 32 else f"({a} ^ {b})",
        "square": arithmetic(apart, "*", apart),
        "dot": arithmetic(a, "*", b),
        "weighted": arithmetic(a, "*", share),
        "count": f"({a} > {b})",
    }[kind]


@shape
def stereo_samples(k: Kernel) -> None:
    """Two arrays of floats become pairs of words, in either byte order."""
    type_ = k.pick([I16, U16])
    out, swaps = k.array(type_), k.chance(0.5)
    with loop(k, step=1) as i:
        for side in k.maybe_shuffled([0, 1]):
            scaled = f"({type_})({i.at(k.array(F32, (type_.low // 4, type_.high // 4)))} * 4)"
            word = f"__builtin_bswap16({scaled})" if swaps != k.chance(0.1) else scaled
            k.emit(f"{i.at(out, side, 2)} = {word};")
