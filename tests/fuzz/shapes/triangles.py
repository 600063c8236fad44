"""Nests in which a row needs earlier rows, meets a column, or is swept in both directions."""

from dataclasses import replace

from expressions import condition
from grids import any_order, axis, grid, some_sizes, sweep
from kernel import Kernel
from shapes.registry import shape, weight
from statements import fold, maybe_predicated
from values import Value, arithmetic, constant


@weight(3)
@shape
def substitution(k: Kernel) -> None:
    """A triangular solve, and near misses in which a row needs too much too soon."""
    (size,), type_ = some_sizes(k, 1, work=10, allows_long=False), k.main_type
    i = replace(axis(k, size), descends=k.chance(0.05))
    matrix, solved = grid(k, k.array(type_), size), k.array(type_)
    given = solved if k.chance(0.3) else k.array(type_)
    total = k.variable(constant(1, type_)) if k.chance(0.3) else None
    with sweep(k, i):
        own = solved[i + k.pick([0, 0, 0, 1, 2])]
        in_memory = k.chance(0.4)
        state = own.unbounded() if in_memory else k.local(given[i]).unbounded()
        if in_memory and k.chance(0.7):
            k.assign(state, k.pick([given[i], total or given[i]]))
        other = k.local(constant(2, type_)).unbounded() if k.chance(0.25) else None
        first = str(k.pick([0, 0, 0, 1, 3]))
        j = replace(axis(k, size), first=first, end=i + k.pick([0, 0, 0, 0, 1, 2]))
        with maybe_predicated(k, [given[i], i.index], 0.1), sweep(k, j):
            factor = matrix.at(i, j) if k.chance(0.6) else matrix.at(j, i)
            earlier = solved[j + k.pick([0, 0, 0, 0, 1])]
            with maybe_predicated(k, [factor, earlier], 0.15):
                k.assign(state, arithmetic(state, k.pick("-+"), arithmetic(factor, "*", earlier)))
            if other:
                k.assign(other, arithmetic(other, "+", k.pick([factor, state, j.index])))
            if k.chance(0.05):
                k.assign(factor, state)
        k.assign(own, arithmetic(state, "*", other or matrix.at(i, i)))
        if total:
            k.emit(fold(k, total, [state]))
        if k.chance(0.05):
            k.emit(f"if {condition(k, [state])} break;")


@weight(2)
@shape
def ragged_product(k: Kernel) -> None:
    """Updates one side of a diagonal, which may start or end outside the matrix."""
    (size, other, depth), type_ = some_sizes(k, 3, work=2, allows_long=False), k.main_type
    columns = size if k.chance(0.7) else other
    i, j, n = axis(k, size), axis(k, columns), axis(k, depth)
    diagonal = i + k.pick([0, 0, 1, 1, 2, 9])
    j = replace(j, first=diagonal) if k.chance(0.5) else replace(j, end=diagonal)
    left, right = (grid(k, k.array(type_), size) for _ in range(2))
    out = right if k.chance(0.05) else grid(k, k.array(type_), columns)
    own, factor = out.at(i, j), right.at(n, j) if k.chance(0.7) else right.at(j, n)
    term = arithmetic(left.at(n, i), "*", k.pick([factor] * 5 + [arithmetic(factor, "+", j.index)]))
    kind = k.pick(["in memory", "in memory", "in scalar", "one step"])
    with sweep(k, i):
        if k.chance(0.4):
            with sweep(k, j):
                k.assign(own, arithmetic(own, "*", constant(3)))
        if kind == "in memory":
            with sweep(k, *any_order(k, [n, j])), maybe_predicated(k, [factor], 0.1):
                k.assign(own, arithmetic(own, "+", term))
            return
        with sweep(k, j):
            total = k.local(k.array(type_)[j]).unbounded()
            if kind == "in scalar":
                with sweep(k, n):
                    k.assign(total, arithmetic(total, "+", term))
            k.assign(own, arithmetic(total, "+", out.at(i + k.pick([0] * 6 + [1]), j)))


@shape
def mirrored(k: Kernel) -> None:
    """Each result goes to a row and to a column."""
    (size, depth), type_ = some_sizes(k, 2, work=20, allows_long=False), k.main_type
    i, data, out = axis(k, size), grid(k, k.array(type_), size), grid(k, k.array(type_), size)
    with sweep(k, i):
        j = replace(axis(k, size), first=k.pick(["0", str(i), i + 1]))
        with sweep(k, j):
            start = k.pick([constant(0, type_), out.at(i, j), out.at(j, i)])
            state, along = k.local(start).unbounded(), axis(k, depth)
            with sweep(k, along):
                term = arithmetic(data.at(along, i), "*", data.at(along, j))
                k.assign(state, arithmetic(state, "+", term))
            for place in k.maybe_shuffled([out.at(i, j), out.at(j + k.pick([0, 0, 0, 1]), i)]):
                k.assign(place, state)
                k.assign(state, arithmetic(state, "+", constant(1, type_)))


@weight(2)
@shape
def wavefront(k: Kernel) -> None:
    """Each element needs the one before it, and some in the rows above and below."""
    (height, width), type_ = some_sizes(k, 2, work=8, allows_long=False), k.main_type
    if k.chance(0.85):  # A tile takes only rows that are longer than all its lags.
        width, k.max_count = k.scalar(width.type, (30, 200)), min(k.max_count, 6)
    i, j = axis(k, height, 2), axis(k, width, 2)
    cells, given = grid(k, k.array(type_), width), grid(k, k.array(type_), width)
    by_rows, back = k.chance(0.85), 1 if j.descends else -1

    def near() -> Value:
        row, column = i + k.pick([-1, -1, -1, 1, 0, -2, 2]), j + k.pick([0, 0, -1, 1, 1, 2, -2])
        return cells.at(row, column) if by_rows else cells.at(column, row)

    def edge() -> Value:
        row = i + k.pick([0, 0, 0, -1, 1])
        column = k.pick(["0", "1", "1", "2", "3", "9", f"({width} - 2)", f"({width} - 3)"])
        return cells.at(row, column) if by_rows else cells.at(column, row)

    own, before = (cells.at(i, n) if by_rows else cells.at(n, i) for n in (str(j), j + back))
    with k.block(f"if ({width} > 3)"), sweep(k, i):
        if k.chance(0.3):
            k.assign(edge(), i.index)
        factor = k.local(k.pick([k.array(type_)[i], constant(3, type_), edge()])).unbounded()
        state = k.local(k.pick([factor, edge()])).unbounded() if k.chance(0.4) else None
        with sweep(k, j):
            total = arithmetic(state or before, "*", factor)
            others = [near() for _ in range(k.between(1, 3))]
            for other in others + k.rng.sample([given.at(i, j), k.array(type_)[j], j.index], 1):
                total = arithmetic(total, k.pick("++-"), other)
            with maybe_predicated(k, [given.at(i, j), j.index], 0.1):
                k.assign(own, total)
            if state:
                k.assign(state, k.pick([total, arithmetic(state, "+", given.at(i, j))]))
        if k.chance(0.3):
            k.assign(k.pick([k.array(type_)[i], edge()]), arithmetic(state or factor, "+", edge()))


@shape
def there_and_back(k: Kernel) -> None:
    """Each line is swept forward, gets its far end, and is swept backward."""
    (lines, length), type_ = some_sizes(k, 2, work=3, allows_long=False), k.main_type
    by_rows = k.chance(0.5)
    i, cells = axis(k, lines, 1), grid(k, k.array(type_), length if by_rows else lines)

    def cell(place: object, beside: int = 0) -> Value:
        line = i + beside
        return cells.at(line, place) if by_rows else cells.at(place, line)

    with k.block(f"if ({length} > 1)"), sweep(k, i):
        for descends in (False, True):
            j = replace(axis(k, length, 1), descends=descends)
            k.assign(cell(f"({length} - 1)" if descends else 0), k.array(type_)[i])
            with sweep(k, j):
                before = cell(j + (1 if descends else -1), k.pick([0] * 8 + [-1, 1]))
                k.assign(cell(j), arithmetic(arithmetic(before, "*", constant(3)), "+", cell(j)))
