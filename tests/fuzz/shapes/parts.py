"""Imperfect nests, whose statements each want an order of their own."""

from dataclasses import dataclass, field, replace

from expressions import condition
from grids import Axis, Grid, axis, grid, some_sizes, sweep
from kernel import Array, Kernel
from shapes.registry import shape, weight
from shapes.rows import rows_of
from statements import accumulator, fold, maybe_predicated
from values import Value, arithmetic, constant


@dataclass
class Row:
    """What the statements of one row draw on. It is little, so that they often meet."""

    i: Axis
    width: Value
    matrices: list[Grid]
    by_column: list[Array]
    by_row: list[Array]
    scalars: list[Value] = field(default_factory=list)

    def own(self, k: Kernel) -> str:
        return self.i + k.pick([0] * 14 + [1, 2])

    def element(self, k: Kernel, j: Axis) -> Value:
        matrix = k.pick(self.matrices)
        return matrix.at(self.own(k), j + k.pick([0] * 14 + [1]))

    def scalar(self, k: Kernel) -> Value:
        if self.scalars and k.chance(0.8):
            return k.pick(self.scalars[-2:])
        return k.pick(self.by_row)[self.own(k)]

    def columns(self, k: Kernel) -> Axis:
        j = axis(k, self.width)
        if k.chance(0.9):
            return j
        shorter = f"({self.i} < {j.end} ? {self.i} : {j.end})"
        return replace(j, first=str(self.i)) if k.chance(0.5) else replace(j, end=shorter)


def _some_row(k: Kernel, height: Value, width: Value) -> Row:
    type_, through_pointers = k.main_type, k.chance(0.2)
    arrays = [k.array(type_) for _ in range(k.pick([1, 2, 2]))]
    matrices = [
        rows_of(k, array, height, width) if through_pointers else grid(k, array, width)
        for array in arrays
    ]
    by_column = [k.array(type_) for _ in range(2)]
    return Row(axis(k, height), width, matrices, by_column, [k.array(type_)])


def _add(k: Kernel, total: Value, left: Value, right: Value) -> None:
    before = arithmetic(total, "*", constant(3)) if k.chance(0.3) else total
    k.assign(total, arithmetic(before, "+", arithmetic(left, "*", right)))


def _reduce(k: Kernel, row: Row) -> None:
    start, j = constant(k.between(0, 1), k.main_type), row.columns(k)
    in_memory = k.chance(0.3)
    total = k.pick(row.by_row)[row.i] if in_memory else k.local(start).unbounded()
    if in_memory and k.chance(0.7):
        k.assign(total, start)
    with sweep(k, j):
        element = row.element(k, j)
        _add(k, total, element, k.pick([element, row.by_column[0][j], row.scalar(k)]))
        if k.chance(0.25):
            _add(k, row.by_column[1][j], element, k.pick([row.scalar(k)] * 4 + [total]))
        if k.chance(0.06):
            k.emit(f"if {condition(k, [total])} break;")
    row.scalars.append(total)


def _scale(k: Kernel, row: Row) -> None:
    j = row.columns(k)
    with maybe_predicated(k, [row.scalar(k), row.i.index], 0.06), sweep(k, j):
        target = row.matrices[-1].at(row.i, j)
        source = k.pick([target, row.element(k, j), constant(0, k.main_type)])
        with maybe_predicated(k, [target, row.scalar(k)], 0.1):
            k.assign(target, arithmetic(source, k.pick("*-"), row.scalar(k)))


def _add_to_columns(k: Kernel, row: Row) -> None:
    j = row.columns(k)
    with sweep(k, j):
        _add(k, row.by_column[k.pick([0, 1, 1, 1])][j], row.element(k, j), row.scalar(k))


def _multiply(k: Kernel, row: Row) -> None:
    j, n = row.columns(k), axis(k, k.scalar(row.width.type, (0, 5)))
    right = grid(k, k.pick([row.by_column[0], k.array(k.main_type)]), row.width)
    with sweep(k, *k.maybe_shuffled([n, j])):
        _add(k, row.matrices[-1].at(row.i, j), row.by_row[0][f"{row.i} + {n}"], right.at(n, j))


def _between_loops(k: Kernel, row: Row) -> None:
    result = arithmetic(row.scalar(k), k.pick("*+"), k.pick([row.scalar(k), constant(3)]))
    with maybe_predicated(k, [row.scalar(k), row.i.index], 0.15):
        k.assign(k.pick(row.by_row)[row.own(k)], result)
    if k.chance(0.5):
        row.scalars.append(k.local(result).unbounded())


@weight(3)
@shape
def parts_of_rows(k: Kernel) -> None:
    """A reduction and the loops that use it, and other loops side by side."""
    height, width = some_sizes(k, 2, work=6, allows_long=False)
    if k.chance(0.3):  # More rows than one turn of the parts takes.
        height, k.max_count = k.scalar(height.type, (0, 130)), min(k.max_count, 8)
    row = _some_row(k, height, width)
    steps = [k.pick([_reduce, _reduce, _scale, _between_loops])]
    later = [_reduce, _scale, _scale, _add_to_columns, _add_to_columns, _between_loops]
    steps += [k.pick(later) for _ in range(k.pick([1, 1, 2, 3]))]
    if k.chance(0.25):
        steps[k.between(0, len(steps) - 1)] = _multiply
    with sweep(k, row.i):
        for step in steps:
            step(k, row)


@weight(2)
@shape
def carried_across_rows(k: Kernel) -> None:
    """The results of the rows go through a scan, an ordered sum or a recurrence."""
    height, width = some_sizes(k, 2, work=3)
    if k.chance(0.4):
        k.maybe_relax_floats()
    type_ = k.main_type
    i, j, data, out = axis(k, height), axis(k, width), k.array(type_), k.array(type_)
    by_rows = k.chance(0.5)
    matrix = grid(k, data, width if by_rows else height)
    running = accumulator(k, type_)
    kinds = ["sum"] if k.is_relaxed else ["sum", "sum", "fold", "recurrence", "previous"]
    kind, seen = k.pick(kinds), running.unbounded()
    with sweep(k, i):
        if k.chance(0.15):
            k.assign(k.array(running.type)[i], seen)
        total = k.local(seen if not k.is_relaxed and k.chance(0.08) else constant(0, type_))
        total = total.unbounded()
        with sweep(k, j):
            element = matrix.at(i, j) if by_rows else matrix.at(j, i)
            if not k.is_relaxed and k.chance(0.08):
                element = arithmetic(element, "+", seen)
            k.assign(total, arithmetic(total, "+", element))
            if not k.is_relaxed and k.chance(0.2):
                k.emit(f"if {condition(k, [total])} break;")
        before = k.local(seen)
        with maybe_predicated(k, [total], 0.15):
            if kind == "fold":
                k.emit(fold(k, seen, [total]))
            elif kind == "previous":
                k.assign(seen, total)
            else:
                scaled = arithmetic(seen, "*", constant(3)) if kind == "recurrence" else seen
                k.assign(seen, arithmetic(scaled, "+", total))
        if k.chance(0.8):
            k.assign(out[i], k.pick([seen, seen, before, arithmetic(total, "-", before)]))
