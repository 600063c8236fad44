"""Nests that reach their rows through pointers, an index or a clamp."""

from collections.abc import Callable

from grids import Axis, axis, some_pitch, some_sizes, sweep
from kernel import Array, Kernel
from shapes.registry import shape, weight
from statements import maybe_predicated
from values import I32, Value, arithmetic, constant

# Spells the element in a row and a column.
Rows = Callable[[Axis, str], str]


def _some_rows(k: Kernel, array: Array, height: Value, width: Value) -> Rows:
    pitch, kind = some_pitch(k, width), k.pick(["pointers", "pointers", "index", "clamp"])
    if kind == "index":
        order = k.array(I32, (0, 9))
        return lambda row, column: f"{array}[(i64){order[row]} * {pitch} + {column}]"
    if kind == "clamp":
        last, shift = k.scalar(I32, (0, 9)), k.between(0, 3)
        at_least = f"__builtin_elementwise_max((i32){{}} - {shift}, 0)"
        clamped = f"__builtin_elementwise_min({at_least}, {last})"
        return lambda row, column: f"{array}[(i64){clamped.format(row)} * {pitch} + {column}]"
    table, each = k.fresh("m"), k.fresh("j")
    k.emit(f"{array.type} *{table}[{height.high + 1}];")
    with k.block(f"for (i64 {each} = 0; {each} < {height}; {each}++)"):
        k.emit(f"{table}[{each}] = {array} + ({each} * 7 + 3) % 11 * (i64){pitch};")
    return lambda row, column: f"{table}[{row}][{column}]"


@weight(2)
@shape
def picked_rows(k: Kernel) -> None:
    """Combines the rows into one, which may be among them."""
    (width, height), type_ = some_sizes(k, 2, work=2, allows_long=False), k.main_type
    data = k.array(type_)
    rows, x, y = _some_rows(k, data, height, width), axis(k, width), axis(k, height)
    out = data if k.chance(0.1) else k.array(type_)
    weights = k.array(type_)

    def add_row(total: Value) -> None:
        columns = k.pick([[str(x)], [str(x)], [str(x), x + 1], [f"2 * {x}"], [f"{x} + {y}"]])
        for column in columns:
            element = data[0].with_text(rows(y, column))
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
