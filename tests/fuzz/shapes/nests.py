"""Loops inside loops."""

from contextlib import ExitStack

from expressions import condition, some_constant
from kernel import Array, Kernel
from loops import index_type, loop
from shapes.registry import hazard, shape, weight
from statements import accumulator, fold, maybe_predicated, store, with_invariant
from values import I32, I64, U8, U32, U64, Type, Value, constant


def _some_size(k: Kernel, type_: Type, most: int) -> Value:
    return constant(k.between(2, most), type_) if k.chance(0.5) else k.scalar(type_, (0, most))


def _some_pitch(k: Kernel, size: Value) -> str:
    """Mostly the size itself; else rows have gaps, or overlap."""
    if k.chance(0.7):
        return size.text
    slack = k.scalar_among(size.type, [0, 0, 1, 2])
    return k.pick([f"({size} + 1)", f"({size} + {slack})", k.scalar(size.type, (0, 8)).text])


@shape
def nest(k: Kernel) -> None:
    reduces = k.chance(0.3)
    if reduces:
        k.maybe_relax_floats()
    k.max_count = 70
    type_, inputs = index_type(k), k.inputs(2)
    sizes = [k.count(type_), _some_size(k, type_, 20)]
    if k.chance(0.35):
        sizes.insert(1, _some_size(k, type_, 5))
    if k.chance(0.2):
        sizes.reverse()
    with ExitStack() as stack:
        indices = [stack.enter_context(loop(k, size, plain=True)).index for size in sizes]

        def flat_index() -> str:
            flat = indices[0].text
            for index, size in zip(indices[1:], sizes[1:], strict=True):
                flat = f"({flat}) * {_some_pitch(k, size)} + {index}"
            return flat

        shared = flat_index()
        leaves = [array[shared if k.chance(0.85) else flat_index()] for array in inputs]
        if k.chance(0.25):
            index = k.pick(indices)
            leaves.append(k.pick([index, k.array()[index]]))
        leaves = with_invariant(k, leaves)
        with maybe_predicated(k, leaves, 0.15):
            if not reduces:
                store(k, k.pick([k.array(), inputs[0]])[shared], leaves)
            elif k.chance(0.6):
                k.emit(fold(k, accumulator(k, inputs[0].type), leaves))
            else:
                k.emit(fold(k, k.array(inputs[0].type)[k.pick(indices)], leaves))


def _fill_or_copy(k: Kernel, target: Array, start: str, length: Value) -> None:
    kind = k.pick(["memset", "memcpy", "fill", "copy"])
    size = f"{length} * sizeof({target.type})"
    if kind == "memset":
        byte = k.pick([constant(0), k.scalar(U8)])
        k.emit(f"__builtin_memset({target} + {start}, {byte}, {size});")
    elif kind == "memcpy":
        source = k.array(target.type, disjoint=True)
        k.emit(f"__builtin_memcpy({target} + {start}, {source} + {k.pick([start, '0'])}, {size});")
    else:
        with loop(k, length, plain=True) as j:
            position = f"{start} + {j.index}"
            filler = k.pick([k.scalar(target.type), some_constant(k, target.type)])
            k.assign(target[position], filler if kind == "fill" else k.array(target.type)[position])


@shape
def short_fills(k: Kernel) -> None:
    k.max_count = 20
    target = k.array(U8 if k.chance(0.4) else None)
    longest = k.pick([3, 8, 17, 33, 70, 130, 300, 1100])
    lengths = k.array(k.pick([I32, U32, I64, U64]), (0, longest))
    packed_end = k.variable(constant(0, I64))
    with loop(k, k.count(index_type(k)), plain=True) as row:
        length = k.local(row.at(lengths))
        if k.chance(0.2):
            length = k.local(length.with_text(f"({length} & {k.pick([7, 15, 31, 63])})"))
        starts = [packed_end.text, f"{row.index} * {longest}", f"{row.index} * 16", "0"]
        start = k.pick(starts)
        _fill_or_copy(k, target, start, length)
        k.emit(f"{packed_end} += {length};")
        if start == packed_end.text:
            start = f"{packed_end} - {length}"
        follower = k.pick(["nothing", "load", "load", "next row"])
        if follower == "load":
            with k.block(f"if ({length} > 0)"):
                where = k.pick(["0", f"{length} - 1", f"{length} / 2", length.text])
                k.emit(
                    fold(k, accumulator(k, target.type), [target[f"{start} + {where}"]], ["sum"])
                )
        elif follower == "next row":
            _fill_or_copy(k, target, f"{start} + {length}", length)


@weight(2)
@shape
def contiguous_rows(k: Kernel) -> None:
    k.max_count = 70
    type_, inputs = k.pick([I32, I64, I64, U64]), k.inputs(2)
    width = k.scalar(type_, (0, 20))
    with loop(k, k.count(type_), plain=True) as row, loop(k, width, plain=True) as column:
        position = f"{row.index} * {width} + {column.index}"
        leaves = with_invariant(k, [array[position] for array in inputs])
        if k.chance(0.25):
            k.emit(fold(k, accumulator(k, inputs[0].type), leaves))
        else:
            store(k, k.array()[position], leaves)


@weight(2)
@hazard
def unswitched_rows(k: Kernel) -> None:
    """The width is in memory, so a test before all rows, and no twin, gives it to LLVM."""
    k.max_count = 12
    type_, inputs = k.pick([I32, I64, I64, U64]), k.inputs(2)
    width = k.local(k.array(type_, (0, k.pick([20, 70, 140])))[0])
    total = accumulator(k, inputs[0].type) if k.chance(0.5) else None
    with loop(k, k.count(type_), plain=True) as row:
        chosen_rows = maybe_predicated(k, [row.index, k.scalar(type_)], 0.2)
        with chosen_rows, loop(k, width, plain=True) as column:
            position = f"{row.index} * {width.high + 3} + {column.index}"
            leaves = [array[position] for array in inputs]
            if total:
                k.emit(fold(k, total, leaves))
            if not total or k.chance(0.3):
                store(k, k.array()[position], leaves)
        if k.chance(0.3):
            k.emit(f"if {condition(k, [row.at(k.array())])} {k.pick(['break', 'return -1'])};")
