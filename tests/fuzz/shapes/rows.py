"""Nests that reach their rows through pointers, an index or a clamp."""

from grids import Grid, any_order, axis, grid, some_pitch, some_sizes, sweep
from kernel import Array, Kernel
from shapes.registry import shape, weight
from statements import maybe_predicated
from values import I32, Value, arithmetic, constant

# A nest may go so far past the height of a matrix.
SPARE_ROWS = 2


def _table_of(k: Kernel, array: Array, height: Value, pitch: Value) -> str:
    """Pointers to rows that are in order or not, and of which some may be the same."""
    table, each, rows = k.fresh("m"), k.fresh("j"), height.high + SPARE_ROWS + 1
    twin = k.scalar(I32, (0, 3 * rows))
    places = [
        *[each] * 3,
        f"({rows} - {each})",
        f"({each} * 7 + 3) % {rows + (rows % 7 == 0)}",
        f"({each} * 7 + 3) % 11",
        f"({each} == {twin} ? {each} / {k.pick([2, 1000])} : {each})",
        f"({each} - ({each} == {twin} + 1))",
    ]
    k.emit(f"{array.type} *{table}[{rows}];")
    with k.block(f"for (i64 {each} = 0; {each} <= (i64){height} + {SPARE_ROWS}; {each}++)"):
        k.emit(f"{table}[{each}] = {array} + {k.pick(places)} * (i64){pitch};")
    if k.chance(0.6):
        return table
    # As in a vector of vectors, the table itself is reached through a pointer.
    first, holder = k.fresh("m"), k.fresh("m")
    k.emit(f"{array.type} **{first} = {table}, ***{holder} = &{first};")
    k.emit(f'__asm__("" : "+r"({holder}) : : "memory");')
    return f"(*{holder})"


def _clamped(k: Kernel, last: Value) -> str:
    """Spells a row that stays in [0, last]."""
    row = f"((i32){{row}} - {k.between(0, 3)})"
    return k.pick(
        [
            f"__builtin_elementwise_min(__builtin_elementwise_max({row}, 0), (i32){last})",
            f"({row} < 0 ? 0 : {row} > (i32){last} ? (i32){last} : {row})",
            f"(({row} < 0 ? -{row} : {row}) > (i32){last} ? 0 : ({row} < 0 ? -{row} : {row}))",
        ]
    )


def rows_of(k: Kernel, array: Array, height: Value, width: Value) -> Grid:
    pitch = some_pitch(k, width, keeps_rows_apart=k.chance(0.5))
    kind = k.pick(["pointers"] * 4 + ["index", "clamp", "clamped pointers"])
    if kind == "pointers":
        return Grid(array, f"{_table_of(k, array, height, pitch)}[{{row}}][{{column}}]")
    if kind == "clamped pointers":
        table = _table_of(k, array, height, pitch)
        return Grid(array, f"{table}[{_clamped(k, height)}][{{column}}]")
    if kind == "index":
        row = k.array(I32, (0, k.pick([9, 500])))["{row}"].text
    else:
        row = _clamped(k, k.scalar(I32, (0, k.pick([9, 60]))))
    wide = k.pick(["i32", "i64"])
    return Grid(array, f"{array}[({wide}){row} * ({wide}){pitch} + ({wide})({{column}})]")


@weight(2)
@shape
def picked_rows(k: Kernel) -> None:
    """Combines the rows into one, which may be among them."""
    (width, height), type_ = some_sizes(k, 2, work=2, allows_long=False), k.main_type
    data = k.array(type_)
    rows, x, y = rows_of(k, data, height, width), axis(k, width), axis(k, height)
    out = data if k.chance(0.1) else k.array(type_)
    weights = k.array(type_)

    def add_row(total: Value) -> None:
        columns = k.pick([[str(x)], [str(x)], [str(x), x + 1], [f"2 * {x}"], [f"{x} + {y}"]])
        for column in columns:
            element = rows.at(y, column)
            with maybe_predicated(k, [weights[y], x.index], 0.1):
                k.assign(total, arithmetic(total, "+", arithmetic(element, "*", weights[y])))

    if k.chance(0.3):
        with sweep(k, *k.maybe_shuffled([y, x])):
            add_row(out[x].unbounded())
        return
    with sweep(k, x):
        total = k.local(constant(0, type_)).unbounded()
        with sweep(k, y):
            add_row(total)
        k.assign(out[x], total)


@weight(3)
@shape
def stored_rows(k: Kernel) -> None:
    """Products, transposes, stencils and recurrences whose results go to picked rows."""
    kind, type_ = k.pick(["product", "product", "map", "recurrence"]), k.main_type
    sizes = some_sizes(k, 3 if kind == "product" else 2, work=3, allows_long=False)
    height, width, depth = sizes[0], sizes[1], sizes[-1]
    i, j, n = axis(k, height), axis(k, width), axis(k, depth)
    data = k.array(type_)
    out = rows_of(k, data, height, width)

    def operand(rows: Value, columns: Value) -> Grid:
        array = data if k.chance(0.1) else k.array(type_)
        return rows_of(k, array, rows, columns) if k.chance(0.8) else grid(k, array, columns)

    if kind == "product":
        left, right = operand(height, depth), operand(depth, width)
        with sweep(k, *any_order(k, [i, j, n])):
            term = arithmetic(left.at(i, n), "*", right.at(n, j))
            k.assign(out.at(i, j), arithmetic(out.at(i, j), "+", term))
        return
    is_transposed = k.chance(0.3)
    source = operand(width, height) if is_transposed else operand(height, width)
    source = out if not is_transposed and k.chance(0.3) else source

    def element() -> Value:
        row, column = i + k.pick([0, 0, 0, 1]), j + k.pick([0, 0, 0, 1])
        return source.at(column, row) if is_transposed else source.at(row, column)

    outer, inner = any_order(k, [i, j])
    with sweep(k, outer):
        state = k.local(constant(1, type_)).unbounded()
        with sweep(k, inner), maybe_predicated(k, [element()], 0.1):
            other = arithmetic(state, "*", constant(3)) if kind == "recurrence" else element()
            k.assign(state, arithmetic(element(), "+", other))
            k.assign(out.at(i, j), state)
