"""Outer loops whose iterations could be lanes, and near misses whose iterations cannot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from expressions import condition, expression
from grids import Axis, axis, grid, some_sizes, sweep
from kernel import Kernel
from loops import index_type
from semirings import Semiring
from shapes.registry import hazard, shape, weight
from statements import fold, maybe_predicated, with_invariant
from values import I64, U32, U64, Value, arithmetic, cast, constant, masked, value


@dataclass(frozen=True)
class Column:
    """What an inner loop knows of one outer iteration."""

    i: Axis
    width: Value
    height: Value
    seed: Value
    # The inner loop leaves its result here.
    state: Value


# Writes an inner loop. It may add three arrays at most.
Inner = Callable[[Kernel, Column], None]


def _element(k: Kernel, c: Column, row: object) -> Value:
    """Of a new matrix. Mostly, the next outer iteration takes the next element."""
    array = k.array(c.state.type if k.chance(0.85) else None)
    if k.chance(0.8):
        return grid(k, array, c.width).at(row, c.i)
    return grid(k, array, c.height).at(c.i, row)


def _mixed(k: Kernel, carried: Value, leaves: Sequence[Value]) -> Value:
    """Always depends on `carried`."""
    if k.chance(0.4):
        carried = expression(k, carried.type, [carried], 1)
    return arithmetic(carried, k.pick("++-*"), expression(k, carried.type, leaves, k.between(0, 2)))


def _down_column(k: Kernel, c: Column, sideways: Sequence[int]) -> None:
    lag = k.pick([1, 1, 1, 2])
    j, matrix = axis(k, c.height, lag), grid(k, k.array(c.state.type), c.width)
    behind = lag if j.descends else -lag
    with sweep(k, j):
        leaves = [c.seed, _element(k, c, j)]
        if k.chance(0.3):
            leaves.append(k.pick([j.index, k.array()[j]]))
        shift = k.pick(sideways)
        earlier = matrix.at(
            j + (k.pick([behind, behind, 0, -behind]) if shift else behind), c.i + shift
        )
        if k.chance(0.3):
            leaves.append(matrix.at(j + k.pick([behind, -behind]), c.i + k.pick(sideways)))
        with maybe_predicated(k, leaves, 0.15):
            k.assign(matrix.at(j, c.i), _mixed(k, earlier, leaves))
        if k.chance(0.3):
            k.assign(c.state, matrix.at(j, c.i))


def _recurrence(k: Kernel, c: Column) -> None:
    if k.chance(0.7):
        _down_column(k, c, [0])
        return
    j = axis(k, c.height)
    with sweep(k, j):
        element = _element(k, c, j)
        k.assign(c.state, _mixed(k, c.state, [element, element, c.seed]))
        k.assign(k.pick([element, _element(k, c, j)]).unbounded(), c.state)


def _skewed_recurrence(k: Kernel, c: Column) -> None:
    margin = int(c.i.first)
    _down_column(k, c, [-margin, -1, 1, margin])


def _reduction(k: Kernel, c: Column) -> None:
    j = axis(k, c.height)
    with sweep(k, j):
        leaves = [_element(k, c, j)]
        for kind in k.rng.sample(["vector", "matrix", "seed"], k.pick([1, 1, 2])):
            if kind == "vector":
                leaves.append(k.array(c.state.type)[k.pick([j, f"{c.i} + {j}"])])
            else:
                leaves.append(c.seed if kind == "seed" else _element(k, c, j))
        with maybe_predicated(k, leaves, 0.15):
            if k.chance(0.6):
                ring = Semiring(k, c.state.type)
                ring.accumulate(c.state, ring.term(*leaves[:2]))
            else:
                k.emit(fold(k, c.state, leaves))


def _live_work(k: Kernel, c: Column, row: Value, divisor: Value) -> None:
    """Work that a finished lane must skip. `divisor` is positive only until then."""
    leaves = [c.seed, row]
    actions = k.rng.sample(["load", "divide", "store"], k.between(1, 3))
    if "load" in actions:
        leaves = [k.local(_element(k, c, row))]
    if "divide" in actions:
        dividend = cast(k.pick([*leaves, c.state]), divisor.type)
        quotient = value(f"({dividend} {k.pick('/%')} {divisor})", divisor.type.promoted)
        leaves = [k.local(quotient)]
    k.assign(c.state, _mixed(k, c.state, leaves))
    if "store" in actions:
        k.assign(_element(k, c, row), c.state)


def _ragged(k: Kernel, c: Column) -> None:
    type_ = c.height.type
    length = k.local(k.array(type_, (0, k.pick([1, 3, 9, 20])))[c.i])
    j = axis(k, length)
    with sweep(k, j):
        left = (
            arithmetic(j.index, "+", constant(1))
            if j.descends
            else arithmetic(length, "-", j.index)
        )
        _live_work(k, replace(c, height=constant(length.high, type_)), j.index, left)


def _triangular(k: Kernel, c: Column) -> None:
    j, i = axis(k, c.width), c.i.index
    first, end = k.pick([("0", i.text), ("0", c.i + 1), (i.text, j.end), (c.i + 1, j.end)])
    with sweep(k, replace(j, first=first, end=end)):
        left = f"({j} + 1 - {first})" if j.descends else f"({end} - {j})"
        _live_work(k, replace(c, height=c.width), j.index, value(left, i.type))


def _breaking(k: Kernel, c: Column) -> None:
    j, type_ = axis(k, c.height), k.some_integer_type()
    # Small keys end a column now and then, but seldom at once.
    keys = grid(k, k.array(type_, k.pick([None, (0, 7), (0, 30)])), c.width)
    position = k.local(constant(-1)).unbounded()
    with sweep(k, j):
        key = k.local(keys.at(j, c.i))
        with k.block(f"if ({key} <= 0)"):
            if k.chance(0.5):
                k.assign(position, j.index)
            k.emit(k.pick(["break;", "break;", "break;", "continue;"]))
        _live_work(k, c, j.index, key)
        if k.chance(0.3):
            k.emit(f"if {condition(k, [c.state, key])} break;")
    if k.chance(0.6):
        k.assign(c.state, arithmetic(c.state, "+", position))


def _iterating(k: Kernel, c: Column) -> None:
    """A `while` with a test of the data and a limit."""
    steps = value(k.local(constant(0, c.height.type)).text, c.height.type, (0, c.height.high))
    kind = k.pick(["escape", "escape", "euclid", "collatz", "chase"])
    word = k.pick([U32, U32, U64])
    if kind == "escape":
        test = k.pick([condition(k, [c.state, c.seed]), f"({c.state} < 100)"])
        divisor = arithmetic(c.height, "-", steps)
        advance = []
    else:
        start = masked(c.seed, 15) if kind == "chase" else c.seed
        divisor = k.local(cast(start, word)).unbounded()
        test = f"({divisor} > {int(kind == 'collatz')})"
        if kind == "euclid":
            other = k.local(cast(k.array(word)[c.i], word))
            rest = k.fresh("t")
            advance = [f"{word} {rest} = {other} % {divisor};", f"{other} = {divisor};"]
            advance.append(f"{divisor} = {rest};")
        elif kind == "collatz":
            advance = [f"{divisor} = {divisor} & 1 ? 3 * {divisor} + 1 : {divisor} / 2;"]
        else:
            advance = [f"{divisor} = {k.array(word, (0, 15))[divisor]};"]
    tests = k.maybe_shuffled([f"({steps} < {c.height})", test])
    with k.block(f"while ({k.pick([' && ', ' && ', ' & ']).join(tests)})"):
        if k.chance(0.5):
            _live_work(k, c, steps, divisor)
        elif kind == "escape":
            k.assign(c.state, arithmetic(arithmetic(c.state, "*", c.state), "+", c.seed))
        for statement in [*advance, f"{steps}++;"]:
            k.emit(statement)
    k.assign(c.state, arithmetic(c.state, "+", k.pick([steps, steps, divisor.unbounded()])))


def _outer_loop(k: Kernel, inners: Sequence[Inner], *, link: str = "none") -> None:
    """`link` is how an iteration depends on an earlier one."""
    width, height = some_sizes(k, 2, work=2 * len(inners), allows_long=_triangular not in inners)
    margin = k.pick([1, 1, 2, 4, 8]) if link != "none" else 0
    i, type_ = axis(k, width, margin), k.main_type
    seeds = k.array(type_)
    out = seeds if link == "memory" else k.array(type_)
    last = k.variable(constant(1, type_)) if link == "scalar" or k.chance(0.2) else None
    with sweep(k, i):
        seed = k.local(seeds[i + k.pick([-margin, margin]) if link == "memory" else i])
        start = (
            last if link == "scalar" and last else k.pick([seed, constant(k.between(0, 2), type_)])
        )
        column = Column(i, width, height, seed, k.local(start).unbounded())
        for inner in inners:
            with maybe_predicated(k, with_invariant(k, [seed, i.index]), 0.2):
                inner(k, column)
        with maybe_predicated(k, [seed], 0.1):
            if k.is_relaxed or k.chance(0.6):
                k.assign(out[i], column.state)
            else:
                k.assign(out[i], _mixed(k, column.state, [seed, out[i]]))
        if last:
            k.assign(last, column.state)
        if not k.is_relaxed and k.chance(0.2):
            k.emit(fold(k, k.variable(constant(1, type_)), [column.state]))


DIVERGENT: list[Inner] = [_ragged, _triangular, _breaking, _iterating, _iterating]
ANY: list[Inner] = [*[_recurrence, _reduction] * 3, *DIVERGENT]


@shape
def outer_recurrence(k: Kernel) -> None:
    _outer_loop(k, [_recurrence])


@shape
def outer_reduction(k: Kernel) -> None:
    if k.chance(0.5):
        k.maybe_relax_floats()
    _outer_loop(k, [_reduction])


@weight(2)
@shape
def outer_divergent(k: Kernel) -> None:
    _outer_loop(k, [k.pick(DIVERGENT)])


@shape
def outer_siblings(k: Kernel) -> None:
    _outer_loop(k, [k.pick(ANY), k.pick(ANY)])


@shape
def outer_dependent(k: Kernel) -> None:
    link = k.pick(["matrix", "matrix", "matrix", "memory", "scalar"])
    _outer_loop(k, [_skewed_recurrence if link == "matrix" else k.pick(ANY)], link=link)


def _with_local_array(k: Kernel, c: Column) -> None:
    """The array lives for the row or for one inner iteration, and is indexed by the data."""
    type_, size, name = c.state.type, k.pick([2, 4, 4, 8]), k.fresh("s")
    is_inside, j = k.chance(0.2), axis(k, c.height)

    def declare() -> None:
        elements = [cast(expression(k, type_, [c.seed], 1), type_).text for _ in range(size)]
        k.emit(f"{type_} {name}[{size}] = {{{', '.join(elements) if k.chance(0.6) else 0}}};")

    def somewhere(*leaves: Value) -> Value:
        return value(f"{name}[{masked(k.pick(leaves), size - 1)}]", type_)

    if not is_inside:
        declare()
    with sweep(k, j):
        element = k.local(_element(k, c, j))
        if is_inside:
            declare()
        if k.chance(0.15):
            k.emit(f"if {condition(k, [element])} break;")
        if k.chance(0.7):
            with maybe_predicated(k, [element], 0.3):
                place = somewhere(element, element, j.index)
                k.assign(place, _mixed(k, place, [element, c.seed]))
        k.assign(c.state, _mixed(k, c.state, [somewhere(element, j.index)]))
    if not is_inside:
        k.assign(c.state, _mixed(k, c.state, [somewhere(c.seed, c.state)]))


@shape
def outer_local_array(k: Kernel) -> None:
    _outer_loop(k, [_with_local_array, *k.rng.sample(ANY, k.pick([0, 0, 0, 1]))])


@weight(2)
@shape
def outer_exit(k: Kernel) -> None:
    """The nest is left at a row that the data picks. The rows after it do not exist."""
    k.max_count, longest, type_ = 90, 24, k.main_type
    rows = k.count(index_type(k))
    length = k.argument(rows.type, f"drawSize({longest}, {longest})", (0, longest))
    i, last = axis(k, rows), k.argument(U32, "drawBetween(0, count + 9)", (0, 99))
    source = k.array(type_)
    if k.chance(0.3):
        known = k.fresh(f"{k.name}_table")
        entries = ", ".join(str(k.between(1, 99)) for _ in range(200))
        k.needs_max_count = True
        table_rows = k.max_count * (longest + 8) * 2
        k.declarations.append(f"static const {type_} {known}[{table_rows}] = {{{entries}}};")
        matrix = grid(k, replace(source, name=f"({known} + {table_rows // 2})"), length)
    else:
        matrix = grid(k, source, length)
    with sweep(k, i):
        state, j = k.local(constant(1, type_)).unbounded(), axis(k, length)
        with sweep(k, j):
            leaves = [k.local(matrix.at(i, j)), k.pick([k.array(type_)[j], i.index])]
            square = arithmetic(state, "*", k.pick([constant(3), leaves[1]]))
            k.assign(state, arithmetic(square, "+", leaves[0]))
        column = Column(i, rows, length, state, state)
        for step in k.maybe_shuffled(["leave", "carry", "store"]):
            if step == "leave":
                rare = f"({masked(state, 63)} == {k.between(0, 63)})"
                k.emit(f"if ({rare} {k.pick(['|', '||'])} (({i} ^ 1) == {last})) break;")
            elif step == "carry" and k.chance(0.4):
                _carry_across_rows(k, column)
            elif step == "store" and k.chance(0.6):
                k.assign(k.array(type_)[i], state)
        k.assign(k.variable(constant(0, type_)), state)


def _carry_across_rows(k: Kernel, c: Column) -> None:
    """Something that the code which takes over from the vectors must start from."""
    kind = k.pick(["fold", "fold", "latest", "best", "counter", "cursor"])
    if kind == "fold":
        k.emit(fold(k, k.variable(constant(1, c.state.type)), [c.state]))
    elif kind == "counter":
        counter = k.variable(k.scalar(k.pick([U32, U64])))
        k.assign(c.state, arithmetic(c.state, "+", counter))
        k.emit(f"{counter} {k.pick('+-')}= {k.between(1, 5)};")
    elif kind == "cursor":
        k.emit(f"*{k.cursor(k.array(c.state.type, disjoint=True))}++ = {c.state};")
    else:
        kept, where = k.variable(constant(1, c.state.type)), k.variable(constant(-1, I64))
        beats = f"({c.state} {k.pick(['<', '>', '>='])} {kept})"
        with k.block(f"if {beats if kind == 'best' else condition(k, [c.state, c.seed])}"):
            k.assign(kept, c.state)
            if k.chance(0.6):
                k.assign(where, c.i.index)


@weight(2)
@hazard
def outer_uneven(k: Kernel) -> None:
    """Mostly empty rows and a few long ones, so that LLVM's code takes over midway."""
    k.max_count, longest, type_ = 130, 60, k.main_type
    i = axis(k, k.count(index_type(k)))
    keys = k.array(i.index.type, (0, longest))
    least_long = k.scalar_among(keys.type, [30, 50, 56, 56, 59])
    with sweep(k, i):
        key, seed = k.local(keys[i]), k.local(k.array(type_)[i])
        short = k.pick(["0", "0", f"{key} & 1"])
        length = k.local(key.with_text(f"({key} >= {least_long} ? {key} : {short})"))
        width, height = (constant(size, keys.type) for size in (k.max_count, longest))
        column = Column(i, width, height, seed, k.local(seed).unbounded())
        j = axis(k, length)
        with sweep(k, j):
            if k.chance(0.5):
                _live_work(k, column, j.index, arithmetic(length, "-", j.index))
            else:
                square = arithmetic(column.state, "*", column.state)
                k.assign(column.state, arithmetic(square, "+", seed))
        for _ in range(k.between(0, 2)):
            _carry_across_rows(k, column)
        if not k.kept or k.chance(0.6):
            k.assign(k.array(type_)[i], column.state)
