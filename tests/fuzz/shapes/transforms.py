"""Small two-dimensional kernels: transforms, filters across an edge, and scaled rows."""

from functools import reduce

from expressions import condition, expression, extremum, some_constant
from grids import some_pitch
from kernel import Kernel
from loops import loop
from shapes.registry import shape, weight
from values import (
    F32,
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

REPEATS = 20


def _butterflies(k: Kernel, line: list[Value]) -> list[Value]:
    """Sums and differences, with now and then a factor, in the rounds of a fast transform."""
    is_plain, size = k.chance(0.5), len(line)
    for bit in k.maybe_shuffled([1 << n for n in range(size.bit_length() - 1)]):
        before, mirrored = list(line), bit == size // 2 and k.chance(0.3)
        for low in (n for n in range(size) if not n & bit):
            high = size - 1 - low if mirrored else low | bit
            x, y = before[low], before[high]
            if not is_plain and k.chance(0.3):
                halves = not y.type.is_float and k.chance(0.5)
                y = shifted_right(y, 1) if halves else arithmetic(y, "*", constant(k.between(2, 5)))
            line[low], line[high] = (k.local(arithmetic(x, sign, y)) for sign in "+-")
    return k.maybe_shuffled(line)


def _magnitude(x: Value) -> Value:
    if x.type.is_float:
        return value(f"{x.type.builtin('fabs')}({x})", x.type)
    if x.type == I32 and x.low > I32.low:
        return value(f"__builtin_abs({x})", I32, (0, max(x.high, -x.low)))
    return select(f"{x} < 0", arithmetic(constant(0, x.type), "-", x), x)


def _transform(k: Kernel, shift: object, total: Value | None) -> None:
    rows, columns = k.pick([(4, 4)] * 6 + [(4, 8), (8, 4), (2, 4), (8, 8)])
    inputs = [(k.array(k.main_type), some_pitch(k, constant(columns))) for _ in range(2)]
    inputs = inputs[: k.between(1, 2)]
    operator = k.pick("--+")

    def element(r: int, c: int) -> Value:
        own = [array[f"{r} * {pitch} + {c} + {shift}"] for array, pitch in inputs]
        return k.local(reduce(lambda x, y: arithmetic(x, operator, y), own))

    block = [[element(r, c) for c in range(columns)] for r in range(rows)]
    seeds = [k.rng.random(), k.rng.random()]
    for seed in seeds if k.chance(0.7) else [None, *seeds, None]:
        for n, line in enumerate(block if seed else []):
            with k.replaying(seed or 0):
                block[n] = _butterflies(k, line)
        block = [list(column) for column in zip(*block, strict=True)]
    if total:
        kind = k.pick(["magnitudes", "magnitudes", "sum", "peak"])
        for x in (x for line in block for x in line):
            term = k.local(x if kind == "sum" else _magnitude(x))
            if kind == "peak":
                k.assign(total, select(f"{term} > {total}", term, total))
            else:
                k.assign(total, arithmetic(total, "+", term))
        return
    out = inputs[0][0] if k.chance(0.2) else k.array()
    pitch, adds, scales = some_pitch(k, constant(columns)), k.chance(0.3), k.chance(0.5)
    for r, line in enumerate(block):
        for c, x in enumerate(line):
            target = out[f"{r} * {pitch} + {c} + {shift}"]
            result = x if x.type.is_float or not scales else shifted_right(x, 3)
            result = k.local(arithmetic(result, "+", target) if adds else result)
            k.assign(target, clamped(result, 0, 127) if scales else result)


@weight(2)
@shape
def block_transform(k: Kernel) -> None:
    """Butterflies along the rows and then the columns, of one tile or of each in a line."""
    k.max_count, k.allows_loop_pragmas = REPEATS, False
    k.main_type = k.pick([U8, U8, I16, U16, k.main_type])
    total = k.variable(constant(0, k.main_type.promoted)) if k.chance(0.5) else None
    if k.chance(0.6):
        _transform(k, 0, total)
        return
    with loop(k, plain=True) as i:
        _transform(k, f"(i64){i.index} * {k.pick([4, 8, 16, 64])}", total)


@weight(2)
@shape
def edge_filter(k: Kernel) -> None:
    """A few elements on each side of an edge, which runs down the rows or along them."""
    k.max_count, k.allows_loop_pragmas = 70, False
    source, reach = k.array(k.main_type), k.between(1, 4)
    out = source if k.chance(0.7) else k.array()
    is_vertical = k.chance(0.6)
    pitch = some_pitch(k, constant(k.pick([2 * reach, 16, 40]), k.pick([I32, I64])))
    count = constant(k.pick([4, 8, 16]), I32) if k.chance(0.4) else None
    first = k.between(0, reach - 1)
    with loop(k, count, plain=True) as i:
        row = f"(i64){i.index}"
        places = [
            f"{row} * {pitch} + {n}" if is_vertical else f"{row} + {n} * {pitch}"
            for n in range(-reach, reach)
        ]
        taps = [k.local(source[place]) for place in places]
        with k.block(f"if {condition(k, taps)}" if k.chance(0.5) else ""):
            for place in k.maybe_shuffled(places[first : len(places) - first]):
                if k.chance(0.1):
                    k.emit(f"if {condition(k, taps)}")
                k.assign(out[place], expression(k, out.type, taps, 2))


@weight(2)
@shape
def block_branches(k: Kernel) -> None:
    """Like statements with a branch each, alone or in a loop that cannot be vectorized."""
    k.max_count, k.allows_loop_pragmas = REPEATS, False
    inputs, width, seed = k.inputs(2), k.pick([4, 4, 5, 8, 8, 16]), k.rng.random()
    out = inputs[0] if k.chance(0.3) else k.array()
    odd_one = k.between(0, width - 1) if k.chance(0.1) else None

    def statements(start: object) -> None:
        for n in range(width):
            leaves = [array[f"{start} + {n}"] for array in inputs]
            with k.replaying(seed + (n == odd_one)):
                for header in ("if", "else if")[: k.between(1, 2)]:
                    k.emit(f"{header} {condition(k, leaves)}")
                    k.assign(out[f"{start} + {n}"], expression(k, out.type, leaves, 1))
                if k.chance(0.3):
                    k.emit("else")
                    k.assign(out[f"{start} + {n}"], expression(k, out.type, leaves, 2))

    if k.chance(0.5):
        statements(0)
        return
    links, at = k.array(U8, (0, 40)), k.variable(constant(0, I64))
    with loop(k, plain=True):
        statements(at)
        k.assign(at, links[at])


@shape
def local_array(k: Kernel) -> None:
    """An array that lives for one iteration, and is read and written at varying places."""
    inputs, type_, size = k.inputs(2), k.some_type(), k.pick([2, 4, 4, 8])
    with loop(k) as i:
        leaves, name = i.each(inputs), k.fresh("s")

        def somewhere() -> Value:
            return value(f"{name}[{masked(k.pick([*leaves, i.index]), size - 1)}]", type_)

        k.emit(f"{type_} {name}[{size + k.pick([0, 0, 1])}];")
        for n in k.maybe_shuffled(range(size)):
            k.assign(value(f"{name}[{n}]", type_), expression(k, type_, leaves, k.between(0, 1)))
        for _ in range(k.pick([0, 0, 1, 2])):
            if k.chance(0.4):
                k.emit(f"if {condition(k, leaves)}")
            k.assign(somewhere(), expression(k, type_, [*leaves, somewhere()], 1))
        if k.chance(0.15):
            k.emit(f"if ({somewhere()} == {k.between(3, 9)}) break;")
        out = k.array()
        k.assign(i.at(out), expression(k, out.type, [somewhere(), somewhere()], 1))


@weight(2)
@shape
def scaled_rows(k: Kernel) -> None:
    """Each short row is reduced, and then all of it is put in terms of the result."""
    k.max_count, k.allows_loop_pragmas = 70, False
    type_ = k.pick([F32, k.main_type])
    source, out = k.array(type_), k.array(k.pick([type_, I8, U8]))
    width, seed = k.pick([3, 4, 8, 8, 16, 32]), k.rng.random()
    scale, kind = width + k.pick([0, 0, 4]), k.pick(["sum", "peak", "peak", "extremum"])
    start, takes_sizes, largest = some_constant(k, type_), k.chance(0.5), k.chance(0.7)
    with loop(k) as i:
        total = k.local(start).unbounded()
        for n in range(width):
            x = k.local(i.at(source, n, width))
            x = k.local(_magnitude(x)) if takes_sizes else x
            if kind == "sum":
                k.assign(total, arithmetic(total, "+", x))
            elif kind == "peak":
                k.assign(total, select(f"{x} {'>' if largest else '<'} {total}", x, total))
            else:
                with k.replaying(seed):
                    k.assign(total, extremum(k, cast(x, type_), total, largest))
        if k.chance(0.5):
            k.assign(i.at(k.array(type_)), total)
        for n in range(width):
            with k.replaying(seed):
                result = expression(k, type_, [i.at(source, n, width)], k.between(0, 1))
                result = arithmetic(result, k.pick("*-"), total)
                if type_.is_float and k.chance(0.4):
                    result = value(f"{type_.builtin('round')}({result})", type_)
            k.assign(i.at(out, n, scale), k.local(result))


@shape
def tuple_mixture(k: Kernel) -> None:
    """Channels with a state each, and with a table, a conditional store or a narrow sum."""
    k.allows_loop_pragmas = False
    width, seed = k.pick([2, 4, 4, 8, 16]), k.rng.random()
    source, out = k.array(k.pick([U8, I16, k.main_type])), k.array()
    type_, entries = k.pick([I32, source.type]), k.pick([4, 8, 16])
    table = k.fresh(f"{k.name}_table")
    contents = ", ".join(str(k.between(0, 100)) for _ in range(entries))
    k.declarations.append(f"static const {type_} {table}[] = {{{contents}}};")
    states = [k.variable(constant(0, type_)) for _ in range(width)]
    total = k.variable(constant(0, I32))
    with loop(k) as i:
        for n, state in enumerate(states):
            new = k.local(i.at(source, n, width))
            with k.replaying(seed):
                index = masked(k.pick([new, state]), entries - 1)
                term = value(f"{table}[{index}]", type_) if k.chance(0.5) else new
                k.assign(state, arithmetic(expression(k, type_, [state], 1), "+", term))
                if k.chance(0.5):
                    k.emit(f"if {condition(k, [new, state])}")
                k.assign(i.at(out, n, width), state)
                if not new.type.is_float and k.chance(0.5):
                    k.assign(total, arithmetic(total, "+", arithmetic(new, "*", new)))
