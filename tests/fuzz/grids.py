"""The dimensions of a nest, the loops along them, and the matrices that they index."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from kernel import Array, Kernel
from loops import index_type
from values import I64, U32, Value, constant, value

LONGEST = 3000
# The traced reference is slow, so a bigger nest gets fewer runs.
ITERATIONS_PER_KERNEL = 600_000
RUNS_PER_COUNT = 4


def some_sizes(k: Kernel, depth: int, *, work: int = 1, allows_long: bool = True) -> list[Value]:
    """Sizes of one index type, for a nest whose body costs `work` iterations."""
    type_, constant_odds = index_type(k), k.pick([0.0, 0.0, 0.0, 0.4, 1.0])
    sizes, most, mean_volume = [], 40, float(work)
    if allows_long and k.chance(0.15):
        if k.chance(0.25) and work == 1:
            sizes, most = [constant(k.between(250, LONGEST), type_)], 12 if depth < 3 else 5
            mean_volume *= sizes[0].high
        else:
            most = 24 if depth < 3 else 18
            sizes = [k.argument(type_, f"drawSize({most}, {LONGEST})", (0, LONGEST))]
            mean_volume *= LONGEST / 20
    while len(sizes) < depth:
        if k.chance(constant_odds):
            # LLVM unrolls the smallest away before any vectorizer sees them.
            size = k.pick([k.between(0, most), k.between(most // 2, most), most & ~15 or 4])
            sizes.append(constant(size, type_))
            mean_volume *= max(size, 1)
        else:
            sizes.append(k.argument(type_, f"drawSize({most}, {most})", (0, most)))
            mean_volume *= most * 0.6
    k.max_count = min(40, math.ceil(ITERATIONS_PER_KERNEL / RUNS_PER_COUNT / mean_volume))
    return k.rng.sample(sizes, depth)


def is_constant(size: Value) -> bool:
    return size.low == size.high


@dataclass(frozen=True)
class Axis:
    """An index over [first, end), named before its loop is opened."""

    index: Value
    first: str
    end: str
    descends: bool

    def __add__(self, offset: int) -> str:
        return f"({self} {'-' if offset < 0 else '+'} {abs(offset)})" if offset else str(self)

    def __str__(self) -> str:
        return self.index.text


def axis(k: Kernel, size: Value, margin: int = 0) -> Axis:
    """Stays `margin` away from both ends of [0, size)."""
    end = size.text
    if margin:
        end = f"({size} - {margin})"
        end = end if size.type.signed else f"({size} > {margin} ? {end} : 0)"
    return Axis(value(k.fresh("j"), size.type, (0, size.high)), str(margin), end, k.chance(0.2))


@contextmanager
def sweep(k: Kernel, *axes: Axis) -> Iterator[None]:
    """A loop for each axis, outermost first."""
    with ExitStack() as stack:
        for along in axes:
            stack.enter_context(k.block(_header(k, along)))
        yield


def _header(k: Kernel, j: Axis) -> str:
    declared = f"{j.index.type} {j}"
    if not j.descends:
        test = "!=" if j.first == "0" and "-" not in j.end and k.chance(0.15) else "<"
        return f"for ({declared} = {j.first}; {j} {test} {j.end}; {j}++)"
    if j.index.type.signed and k.chance(0.7):
        return f"for ({declared} = {j.end} - 1; {j} >= {j.first}; {j}--)"
    return f"for ({declared} = {j.end}; {j}-- > {j.first};)"


def any_order(k: Kernel, axes: Sequence[Axis]) -> list[Axis]:
    return k.rng.sample(axes, len(axes))


@dataclass(frozen=True)
class Grid:
    """A matrix. Its indices must lie in [0, columns), and its rows may overlap."""

    array: Array
    spelling: str

    def at(self, row: object, column: object) -> Value:
        return self.array[0].with_text(self.spelling.format(row=row, column=column))


def grid(k: Kernel, array: Array, columns: Value) -> Grid:
    if columns.high <= 64 and k.chance(0.6 if is_constant(columns) else 0.1):
        name, width = k.fresh("m"), max(1, columns.high + k.pick([0, 0, 0, 1, 8]))
        k.prologue.append(f"{array.type} (*{name})[{width}] = (void *){array};")
        return Grid(array, f"{name}[{{row}}][{{column}}]")
    pitch = some_pitch(k, columns)
    if k.chance(0.3):
        return Grid(array, f"({array} + {{row}} * {pitch})[{{column}}]")
    return Grid(array, f"{array}[{{row}} * {pitch} + {{column}}]")


def some_pitch(k: Kernel, columns: Value, *, keeps_rows_apart: bool = False) -> Value:
    if k.chance(0.35):
        return columns
    if is_constant(columns) and not keeps_rows_apart and k.chance(0.3):
        return constant(max(0, columns.high + k.pick([-2, -1, 1, 3])), columns.type)
    type_ = I64 if columns.type == U32 and k.chance(0.3) else columns.type
    widest = columns.high + 8
    least = columns.text if keeps_rows_apart else -widest if type_.signed else 0
    bounds = (-widest if type_.signed else 0, widest)
    return k.argument(type_, f"drawPitch({columns}, {least})", bounds)
