"""Nests that invite interchange, register tiles and blocking, legally or not."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace

from expressions import expression
from grids import Axis, Grid, any_order, axis, grid, is_constant, some_pitch, some_sizes, sweep
from kernel import Array, Kernel
from semirings import Semiring
from shapes.registry import shape, weight
from statements import accumulator_type, maybe_predicated
from values import I64, Value, arithmetic, constant, value


def _operands(k: Kernel) -> tuple[Semiring, Array, Array, Array]:
    """The operators, the output and two inputs."""
    if k.chance(0.6):
        k.maybe_relax_floats()
    element = k.main_type
    type_ = accumulator_type(k, element) if k.chance(0.3) else element
    # Small integers allow signed arithmetic, but their arrays never overlap.
    bounds = (0, 9) if not element.is_float and k.chance(0.2) else None
    left, right = k.array(element, bounds), k.array(element, bounds)
    in_place = type_ == element and not left.bounds and k.chance(0.1)
    out = k.pick([left, right]) if in_place else k.array(type_, bounds)
    return Semiring(k, type_), out, left, left if k.chance(0.08) else right


def _uses(operand: Value, axes: Sequence[Axis]) -> bool:
    return any(re.search(rf"\b{along}\b", operand.text) for along in axes)


def _maybe_triangular(k: Kernel, axes: list[Axis]) -> list[Axis]:
    if k.chance(0.9):
        return axes
    outer, inner = sorted(k.rng.sample(range(len(axes)), 2))
    i, j = axes[outer], axes[inner]
    cut = (
        replace(j, first=str(i))
        if k.chance(0.5)
        else replace(j, end=f"({i} < {j.end} ? {i} : {j.end})")
    )
    return [cut if along == j else along for along in axes]


def _in_scalar(
    k: Kernel, ring: Semiring, target: Value, operands: list[Value], axes: list[Axis]
) -> None:
    kept = any_order(k, [along for along in axes if _uses(target, [along])])
    axes = _maybe_triangular(k, kept + any_order(k, [along for along in axes if along not in kept]))
    ending = k.pick(["assign", "assign", "continue", "add", "scale"])
    with sweep(k, *axes[: len(kept)]):
        total = k.local(target if ending == "continue" else ring.start())
        with sweep(k, *axes[len(kept) :]):
            ring.accumulate(total, ring.term(*operands))
        total = total.unbounded()
        if ending == "scale" and not k.is_relaxed:
            old = arithmetic(k.scalar(ring.type), "*", target.unbounded())
            total = arithmetic(arithmetic(k.scalar(ring.type), "*", total), "+", old)
        k.assign(target, ring.add(target, total) if ending == "add" else total)


def _clear(k: Kernel, ring: Semiring, target: Value, axes: list[Axis], rest: ExitStack) -> None:
    """Sometimes gives up halfway, and then may skip the `rest` of its iteration."""
    leave = None
    if axes and k.chance(0.2):
        label = f"skip{k.between(0, 1 << 30)}"
        leave = k.pick(["break;", f"goto {label};"])
        if "goto" in leave:
            rest.callback(k.emit, f"{label}:;")
            rest.enter_context(k.block(""))
    with sweep(k, *axes):
        if leave:
            k.emit(f"if ({target} == 3) {leave}")
        k.assign(target, constant(k.between(0, 1), ring.type))


def _in_memory(
    k: Kernel, ring: Semiring, target: Value, operands: list[Value], axes: list[Axis]
) -> None:
    rectangle = any_order(k, axes)
    axes = _maybe_triangular(k, rectangle)
    first_folded = next(n for n, along in enumerate(axes) if not _uses(target, [along]))
    clears_at = k.between(0, first_folded) if axes == rectangle and k.chance(0.35) else None
    hoists, plain = k.chance(0.4), list(operands)
    with ExitStack() as stack:
        for depth, along in enumerate(axes):
            if depth == clears_at:
                _clear(
                    k, ring, target, [rest for rest in axes[depth:] if _uses(target, [rest])], stack
                )
            for n, operand in enumerate(plain):
                if hoists and depth and operand == operands[n] and not _uses(operand, axes[depth:]):
                    operands[n] = k.local(operand)
                    if k.chance(0.15):
                        stack.enter_context(k.block(f"if ({operands[n]} != 0)"))
            stack.enter_context(sweep(k, along))
        with maybe_predicated(k, operands, 0.08):
            ring.accumulate(target, ring.term(*operands))


def _contract(
    k: Kernel, ring: Semiring, target: Value, operands: list[Value], axes: list[Axis]
) -> None:
    """Folds the operands' terms into `target`, along the axes that it does not use."""
    k.pick([_in_scalar, _in_memory, _in_memory])(k, ring, target, operands, axes)


def _either_way(
    k: Kernel, array: Array, row: Axis, column: Axis, sizes: dict[Axis, Value]
) -> Value:
    if k.chance(0.3):
        row, column = column, row
    return grid(k, array, sizes[column]).at(row, column)


@weight(3)
@shape
def tile_product(k: Kernel) -> None:
    ring, out, left, right = _operands(k)
    sizes = {axis(k, size): size for size in some_sizes(k, 3)}
    i, j, n = sizes
    operands = [_either_way(k, left, i, n, sizes), _either_way(k, right, n, j, sizes)]
    _contract(k, ring, grid(k, out, sizes[j]).at(i, j), operands, [i, j, n])


@shape
def tile_matrix_vector(k: Kernel) -> None:
    ring, out, left, right = _operands(k)
    height, width = some_sizes(k, 2)
    row, column = axis(k, height), axis(k, width)
    kept, folded = any_order(k, [row, column])
    position = f"{kept} * {k.scalar(width.type, (0, 2))}" if k.chance(0.15) else kept
    operands = [grid(k, left, width).at(row, column), right[folded]]
    _contract(k, ring, out[position], operands, [row, column])


@shape
def tile_convolution(k: Kernel) -> None:
    ring, out, signal, taps = _operands(k)
    if k.chance(0.5):
        length, tap_count = some_sizes(k, 2)
        i, t = axis(k, length), axis(k, tap_count)
        kind = k.pick(["forward", "forward", "backward", "past", "decimated", "scattered"])
        if kind == "scattered":
            with sweep(k, *any_order(k, [i, t])):
                ring.accumulate(out[f"{i} + {t}"], ring.term(signal[i], taps[t]))
            return
        positions = {
            "backward": f"{i} + {tap_count} - {t}",
            "past": f"{i} + {tap_count} - {t} - 1",
            "decimated": f"2 * {i} + {t}",
        }
        _contract(k, ring, out[i], [signal[positions.get(kind, f"{i} + {t}")], taps[t]], [i, t])
        return
    height, width = some_sizes(k, 2, work=12)
    side = k.scalar(width.type, (0, 5)) if k.chance(0.6) else constant(k.between(2, 5), width.type)
    y, x, v, u = (axis(k, size) for size in (height, width, side, side))
    padded = arithmetic(width, "+", side)
    pixel = grid(k, signal, padded).at(f"({y} + {v})", f"({x} + {u})")
    operands = [pixel, taps[f"{v} * {side} + {u}"]]
    _contract(k, ring, grid(k, out, width).at(y, x), operands, [y, x, v, u])


@shape
def tile_descriptors(k: Kernel) -> None:
    """As in Fortran, each array has its strides in memory, in bytes. Most first ones are unit."""
    type_, (height, width) = k.main_type, some_sizes(k, 2, work=2, allows_long=False)
    i, j = axis(k, height), axis(k, width)

    def element() -> Value:
        array, strides = k.array(type_), k.fresh("m")
        step = k.scalar_among(I64, [1, 1, 1, 1, 1, 1, 2, 0, -1])
        both = f"{step} * {type_.size}, {step} * (i64){some_pitch(k, width)} * {type_.size}"
        k.emit(f"i64 *{strides} = (i64[]){{{both}}};")
        k.emit(f'__asm__("" : "+r"({strides}) : : "memory");')
        along, across = (k.local(value(f"{strides}[{n}]", I64)) for n in range(2))
        place = f"(char *){array} + (i64){j} * {along} + (i64){i} * {across}"
        return array[0].with_text(f"(*({type_} *)({place}))")

    source, target = element(), element()
    with sweep(k, *any_order(k, [i, j])):
        k.assign(target, expression(k, type_, [source, k.pick([source, target])]))


@weight(2)
@shape
def tile_stencil(k: Kernel) -> None:
    """In place, the offsets give dependences of every direction."""
    type_, margin = k.main_type, k.pick([1, 1, 1, 2, 3])
    has_steps = k.chance(0.25)
    height, width = some_sizes(k, 2, work=6 if has_steps else 2)
    y, x = axis(k, height, margin), axis(k, width, margin)
    first = grid(k, k.array(type_), width)
    second = first if k.chance(0.5) else grid(k, k.array(type_), width)
    steps = [axis(k, k.scalar(width.type, (0, 4)))] if has_steps else []

    def offset() -> int:
        return k.pick([0, k.between(-margin, margin)])

    def update(source: Grid, target: Grid) -> None:
        points = [source.at(y + offset(), x + offset()) for _ in range(k.pick([1, 2, 2, 3, 5]))]
        total = expression(k, type_, points[:1], k.between(0, 1))
        for point in points[1:]:
            total = arithmetic(total, k.pick("++-"), point)
        total = arithmetic(total, k.pick("+*"), k.pick([constant(3), k.scalar(type_), x.index]))
        k.assign(target.at(y + k.pick([0, 0, offset()]), x + k.pick([0, 0, offset()])), total)

    form = k.pick(["one", "one", "two statements", "two nests"])
    if form == "two nests":
        with sweep(k, *steps):
            for source, target in [(first, second), (second, first)]:
                with sweep(k, *any_order(k, [y, x])):
                    update(source, target)
        return
    with sweep(k, *k.maybe_shuffled([*steps, *any_order(k, [y, x])])):
        update(first, second)
        if form == "two statements":
            update(second, first)


@shape
def tile_transpose(k: Kernel) -> None:
    in_place = k.chance(0.3)
    height, width = some_sizes(k, 2, allows_long=not in_place)
    height = width if in_place else height
    i, j = axis(k, height), axis(k, width)
    source = grid(k, k.array(), width)
    target = source if in_place else grid(k, k.array(), height)
    axes = any_order(k, [i, j])
    if in_place and k.chance(0.6):
        axes[1] = replace(axes[1], end=str(axes[0]))
    with sweep(k, *axes):
        element, mirrored = k.local(source.at(i, j)), target.at(j, i)
        if in_place and k.chance(0.6):
            k.assign(source.at(i, j), mirrored)
        elif k.chance(0.4):
            element = expression(k, mirrored.type, [element, mirrored])
        k.assign(mirrored, element)


@shape
def tile_closure(k: Kernel) -> None:
    """Floyd-Warshall and elimination: the output is both inputs."""
    ring = Semiring(k, k.main_type)
    [size] = some_sizes(k, 1, work=800, allows_long=False)
    matrix = grid(k, k.array(ring.type), size)
    n, i, j = (axis(k, size) for _ in range(3))
    operands = [matrix.at(i, n), matrix.at(n, j)]
    if k.chance(0.4):
        _contract(k, ring, matrix.at(i, j), operands, [n, i, j])
        return
    if k.chance(0.3):
        i, j = replace(i, first=n + 1), replace(j, first=n + k.between(0, 1))
    with sweep(k, n, i):
        if k.chance(0.4):
            operands[0] = k.local(operands[0])
        with sweep(k, j):
            target, term = matrix.at(i, j), ring.term(*operands)
            if k.chance(0.3):
                k.emit(f"if ({term} < {target}) {target} = {term};")
            else:
                ring.accumulate(target, term)


@weight(2)
@shape
def tile_row_helper(k: Kernel) -> None:
    """`restrict` holds within one call, and says nothing about the next."""
    type_, kind = k.main_type, k.pick(["product", "product", "closure", "neighbour"])
    ring = Semiring(k, type_)
    height, width, depth = some_sizes(k, 3, allows_long=kind != "closure")
    parameters = [f"{type_} *restrict to", f"const {type_} *restrict from", f"{type_} factor"]
    with k.helper([*parameters, f"{width.type} length"]) as helper:
        j = axis(k, width if is_constant(width) else width.with_text("length"))
        with sweep(k, j):
            term = ring.term(value("factor", type_), value(f"from[{j}]", type_))
            ring.accumulate(value(f"to[{j}]", type_), term)

    out = k.array(type_, disjoint=True)
    if kind == "product":
        source = k.array(type_, disjoint=True)
        to_pitch, from_pitch = some_pitch(k, width), some_pitch(k, width)
    else:
        source = k.alias(out) if k.chance(0.5) else out
        to_pitch = from_pitch = some_pitch(k, width, keeps_rows_apart=True)
    i, n = axis(k, height, int(kind == "neighbour")), axis(k, depth)
    row = i + k.pick([-1, 1]) if kind == "neighbour" else n
    factor = grid(k, k.array(type_), depth).at(i, n)
    if kind == "closure" and k.chance(0.5):
        factor = out[f"{i} * {to_pitch} + {n}"]
    rows = f"{out} + {i} * {to_pitch}, {source} + {row} * {from_pitch}"
    with (
        sweep(k, *any_order(k, [i, n])),
        k.block(f"if ({i} != {n})") if kind == "closure" else nullcontext(),
    ):
        k.emit(f"{helper}({rows}, {factor}, {width});")
