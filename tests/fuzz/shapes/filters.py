"""Weighted sums of bytes and words, with weights and bounds at the edges of every premise."""

from contextlib import AbstractContextManager, nullcontext
from functools import reduce

from grids import some_pitch
from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from values import (
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    Value,
    arithmetic,
    cast,
    clamped,
    constant,
    masked,
    select,
    shifted_right,
    value,
)

EDGES = [-32769, -32768, -129, -128, -127, -64, 63, 64, 127, 128, 32767, 32768]


def _weights(k: Kernel, count: int) -> list[Value]:
    """Mostly small, and then with a sum of magnitudes close to the most that bytes allow."""
    most = k.pick([127 // count, 127 // count + 1, 250 // count, 127, 40000])
    kind = k.pick(["constants", "arguments", "arguments", "table", "table", "edges"])
    if kind == "constants":
        return [constant(k.pick([most, k.between(-most, most)])) for _ in range(count)]
    if kind == "table":
        type_ = I8 if most <= 127 else I32 if most > I16.high else I16
        table = k.array(type_, k.pick([(-most, most), (most - 1, most), None]))
        return [table[n] for n in range(count)]
    options = [-most, most, most, most - 1, 1, 0] if kind == "arguments" else [0, 1, *EDGES]
    return [k.scalar_among(I32, options) for _ in range(count)]


def _finish(k: Kernel, total: Value, target: Value) -> Value:
    shift = k.pick([0, 2, 4, 6, 6, 7, 10, 14, 16])
    total = k.local(arithmetic(total, "+", k.pick([constant(1 << shift >> 1), k.scalar(I16)])))
    if k.chance(0.2):
        total = k.local(value(f"({total} >> {k.scalar(I32, (0, 12))})", I32))
    elif shift:
        total = k.local(shifted_right(total, shift))
    if k.chance(0.15):
        total = k.local(arithmetic(total, k.pick("+-"), target))
    kind = k.pick(["none", "type", "type", "constants", "argument", "argument"])
    if kind == "type" and target.type.bits < 32:
        return clamped(total, target.type.low, target.type.high)
    if kind == "constants":
        low = k.pick([-40000, -32768, -128, -5, 0, 0, 16])
        return clamped(total, low, k.pick([127, 235, 255, 1023, 32767, 65535, 70000]))
    if kind != "argument":
        return total
    top = k.scalar_among(I32, [-1, 0, 255, 1023, 1023, 4095, 32768, 65535, 65536])
    below = select(f"{total} > {top}", top, total)
    raised = select(f"{total} < 0", constant(0), total)
    return k.pick(
        [
            select(f"{total} < 0", constant(0), below),
            select(f"{below} < 0", constant(0), below),
            select(f"{raised} > {top}", top, raised),
        ]
    )


@weight(4)
@shape
def weighted_sum(k: Kernel) -> None:
    """A filter along a row or down a column, or a blend of arrays; in one row or a block."""
    k.max_count, k.allows_loop_pragmas = 150, False
    type_, taps = k.pick([U8, U8, U8, I8, I16, U16]), k.pick([1, 2, 2, 3, 4, 5, 6, 8, 8])
    source, out = k.array(type_), k.array(k.pick([type_, type_, U8, I16, U16, I32]))
    kind = k.pick(["along", "along", "down", "arrays"])
    pitch = some_pitch(k, constant(160, I64))
    arrays = [k.array(k.pick([type_, type_, U8, I16])) for _ in range(min(taps, 3))]
    weights, is_block = _weights(k, taps), k.chance(0.4)
    if k.chance(0.5):
        weights = [k.local(one) for one in weights]
    rows: AbstractContextManager[object] = nullcontext()
    if is_block:
        rows = k.block(f"for (i64 y = 0; y < {k.scalar(I32, (0, 9))}; y++)")
    start = f"y * {pitch}" if is_block else "0"
    with rows, loop(k, plain=is_block or k.chance(0.6)) as i:
        place = f"{start} + (i64){i.index}"
        inputs = {
            "along": [source[f"{place} + {n}"] for n in range(taps)],
            "down": [source[f"{place} + {n} * {pitch}"] for n in range(taps)],
            "arrays": [array[place] for array in arrays],
        }[kind]
        terms = [arithmetic(cast(x, I32), "*", w) for x, w in zip(inputs, weights, strict=False)]
        if len(inputs) > 1 and k.chance(0.2):
            step = arithmetic(arithmetic(cast(inputs[1], I32), "-", inputs[0]), "*", weights[1])
            terms[:2] = [arithmetic(cast(inputs[0], I32), "*", constant(16)), step]
        elif k.chance(0.15):
            terms[0] = arithmetic(cast(inputs[0], I32), "*", k.array(k.pick([U8, I16]))[place])
        total = reduce(lambda x, y: arithmetic(x, k.pick("+++-"), y), k.maybe_shuffled(terms))
        k.assign(out[place], _finish(k, total, out[place]))


@weight(2)
@shape
def filter_bank(k: Kernel) -> None:
    """Each element picks a row of a table, and uses some neighbours in it."""
    type_, width = k.pick([I8, I16, U8, k.main_type]), k.pick([2, 3, 4, 4, 6, 8])
    bank, picks = k.array(type_, disjoint=k.chance(0.7)), k.array(U8)
    source, out = k.array(k.pick([U8, I16, type_])), k.array()
    step, first = k.pick([width, width, 8, 1]), k.pick([0, 0, 1])
    with loop(k) as i:
        row = k.local(masked(i.at(picks), k.pick([3, 31])))
        with k.block(f"if ({i.at(picks)} > 40)" if k.chance(0.3) else ""):
            taps = [k.local(bank[f"{row} * {step} + {first + n}"]) for n in range(width)]
            terms = [arithmetic(tap, "*", i.at(source, n)) for n, tap in enumerate(taps)]
            k.assign(i.at(out), k.local(reduce(lambda x, y: arithmetic(x, "+", y), terms)))


@shape
def scaled_words(k: Kernel) -> None:
    """Shifts by an amount that is known only at run time, of values that could stay narrow."""
    source, out = k.array(k.pick([I8, U8, I16, U16, I32])), k.array(k.pick([U8, I16, U16, I32]))
    wide = I64 if source.type == I32 else I32
    amount = k.scalar_among(I32, [0, 1, 4, 7, 8, 14, 15, 16, 17, 30, 31])
    with loop(k) as i:
        x = cast(arithmetic(i.at(source), "-", constant(k.between(0, 1))), wide)
        spellings = [
            f"({x} >> {amount})",
            *(f"(({wide.unsigned}){x} {way} {amount})" for way in ("<<", ">>")),
        ]
        k.assign(i.at(out), value(f"(({wide}){k.pick(spellings)})", wide))
