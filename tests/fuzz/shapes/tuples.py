"""Isomorphic scalars that live across iterations, and could share a vector."""

from collections.abc import Callable
from itertools import product

from expressions import condition, expression, extremum
from kernel import Kernel
from loops import loop
from semirings import Semiring
from shapes.registry import shape, weight
from statements import accumulator_type, fold
from values import Type, Value, arithmetic, cast, constant, select, shifted_right, value

WIDTHS = [2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 12, 16]
Combine = Callable[[Value, Value], Value]


def _members(k: Kernel, count: int, usual: Value) -> list[Value]:
    """Variables with the ranges of their initial values."""
    kind = k.pick(["same", "same", "same", "constants", "loaded", "first differs"])
    starts = [usual] * count
    if kind == "constants":
        starts = [constant(k.between(0, 4), usual.type) for _ in starts]
    elif kind == "loaded":
        source = k.array(usual.type)
        starts = [source[n] for n in range(count)]
    elif kind == "first differs":
        starts[0] = k.scalar(usual.type)
    return [k.local(start) for start in starts]


def _tree(members: list[Value], combine: Combine, by_halves: bool) -> Value:
    if len(members) == 1:
        return members[0]
    half = len(members) // 2
    parts = (members[::2], members[1::2]) if by_halves else (members[:half], members[half:])
    left, right = (_tree(part, combine, by_halves) for part in parts)
    return combine(left, right)


def _keep(k: Kernel, result: Value) -> None:
    k.assign(k.variable(constant(0, result.type)), result)


def _finish(k: Kernel, tuples: list[list[Value]], combine: Combine) -> None:
    tuples = [[member.unbounded() for member in members] for members in tuples]
    everyone = [member for members in tuples for member in members]
    kind = k.pick(["chain", "chain", "tree", "tree", "stored", "kept"])
    if kind in ("chain", "tree"):

        def named(left: Value, right: Value) -> Value:
            return k.local(cast(combine(left, right), left.type))

        results = []
        for members in map(k.maybe_shuffled, tuples):
            total = _tree(members, named, k.chance(0.5)) if kind == "tree" else members[0]
            for member in members[1:] if kind == "chain" else []:
                total = named(total, member)
            results.append(total)
    else:
        results = everyone
    if len(results) <= 16 and kind != "stored" and (kind == "kept" or k.chance(0.6)):
        for result in results:
            _keep(k, result)
    else:
        out, stride = k.array(results[0].type), k.pick([1, 1, 1, 2, -1])
        for n, result in k.maybe_shuffled(list(enumerate(results))):
            k.assign(out[n * stride], result)
    if k.chance(0.2):
        _keep(k, k.pick(everyone))


def _maybe_escape(k: Kernel, members: list[Value], target: Callable[[Type], Value]) -> None:
    """Uses one member on its own inside the loop."""
    member = k.pick(members).unbounded()
    kind = k.pick([*["none"] * 12, "stored", "last", "exit"])
    if kind == "stored":
        k.assign(target(member.type), member)
    elif kind == "last":
        _keep(k, member)
    elif kind == "exit":
        k.emit(f"if ({member} == {k.between(3, 9)}) break;")


@weight(2)
@shape
def tuple_sums(k: Kernel) -> None:
    k.maybe_relax_floats()
    width, element = k.pick(WIDTHS), k.main_type
    ring = Semiring(k, accumulator_type(k, element))
    left, right, start = k.array(element), k.array(element), ring.start()
    members = _members(k, width, start)
    # A term of `fold`, the same for each member, reaches beyond the semirings.
    seed = k.rng.random() if k.chance(0.35) else None
    odd_one = k.between(0, width - 1) if k.chance(0.15) else None
    positions = list(range(width)) if k.chance(0.75) else k.rng.sample(range(width), width)
    scale = width + k.pick([0, 0, 0, 0, 0, 1, -1])
    partner = k.pick(["parallel", "parallel", "parallel", "shared", "fixed", "reversed", "own"])
    test_seed = k.rng.random() if k.chance(0.12) else None

    def operands(n: int) -> list[Value]:
        own = i.at(left, positions[n], scale)
        if partner == "own":
            return [own, own]
        if partner in ("shared", "fixed"):
            return [own, i.at(right) if partner == "shared" else right[n]]
        return [own, i.at(right, width - 1 - n if partner == "reversed" else n, scale)]

    with loop(k) as i:
        for n in k.maybe_shuffled(range(width)):
            leaves = operands(n)
            if test_seed is not None:
                with k.replaying(test_seed):
                    k.emit(f"if {condition(k, leaves)}")
            if n == odd_one:
                k.emit(fold(k, members[n], leaves))
            elif seed is not None:
                with k.replaying(seed):
                    k.emit(fold(k, members[n], leaves))
            else:
                ring.accumulate(members[n], ring.term(*leaves))
        _maybe_escape(k, members, lambda type_: i.at(k.array(type_)))
    _finish(k, [members], ring.add)


@shape
def tuple_blocks(k: Kernel) -> None:
    """A hand-written register tile: a tuple for each pair of a row and a column."""
    k.maybe_relax_floats()
    k.max_count = 70
    rows, columns = k.pick([(1, 2), (2, 1), (2, 2), (2, 2), (3, 3), (2, 3), (4, 1)])
    width, element = k.pick([2, 3, 4, 4, 4, 8, 8]), k.main_type
    ring = Semiring(k, accumulator_type(k, element))
    lefts, rights = ([k.array(element) for _ in range(count)] for count in (rows, columns))
    members = _members(k, rows * columns * width, ring.start())
    steps = list(zip(members, product(lefts, rights, range(width)), strict=True))
    broadcasts = k.chance(0.3)
    with loop(k) as i:
        for member, (left, right, n) in k.maybe_shuffled(steps):
            factor = i.at(left) if broadcasts else i.at(left, n, width)
            ring.accumulate(member, ring.term(factor, i.at(right, n, width)))
        _maybe_escape(k, members, lambda type_: i.at(k.array(type_)))
    _finish(k, [members[n : n + width] for n in range(0, len(members), width)], ring.add)


def _advance(k: Kernel, left: Value, new: Value, above: Value, previous: Value) -> Value:
    """The next value of a channel."""
    type_ = left.type
    kind = k.pick(["delta", "filter", "average", "nearest", "peak", "any", "any"])
    if kind == "delta":
        return arithmetic(left, k.pick("++-"), new)
    if kind == "filter":
        feedback = arithmetic(arithmetic(left, "*", above), "-", previous)
        return arithmetic(new, "+", feedback)
    if kind == "average":
        total = arithmetic(left, "+", above)
        half = total.with_text(f"({total} / 2)") if type_.is_float else shifted_right(total, 1)
        return arithmetic(new, "+", half)
    if kind == "nearest":
        guess = arithmetic(arithmetic(left, "+", above), "-", previous)
        return arithmetic(new, "+", select(f"{guess} < {above}", left, previous))
    if kind == "peak":
        return extremum(k, left, new, largest=k.chance(0.5))
    leaves = [left, new, above, previous]
    return arithmetic(expression(k, type_, [left]), k.pick("+-"), expression(k, type_, leaves))


@weight(2)
@shape
def tuple_channels(k: Kernel) -> None:
    """A recurrence for each channel of interleaved data, as in audio filters and PNG."""
    k.allows_loop_pragmas = False
    width, type_ = k.pick(WIDTHS), k.main_type
    source, other = k.array(type_), k.array(type_)
    target = source if k.chance(0.25) else k.array(type_)
    scale, seed = width + k.pick([0, 0, 0, 0, 1]), k.rng.random()
    remembers = k.pick(["nothing", "nothing", "above", "input", "output"])
    has_second_stream = k.chance(0.5)
    stores = k.pick(["at once", "at once", "afterwards", "afterwards", "old value", "never"])

    def channel(n: int | str, left: Value, previous: Value, new: Value, seed: float) -> None:
        above = k.local(i.at(other, n, scale) if has_second_stream else other[n])
        old = k.local(left)
        with k.replaying(seed):
            k.assign(
                left, _advance(k, old, new, above, new if remembers == "nothing" else previous)
            )
        if remembers != "nothing":
            k.assign(previous, {"above": above, "input": new, "output": old}[remembers])
        if stores in ("at once", "old value"):
            k.assign(i.at(target, n, scale), left if stores == "at once" else old)

    if k.chance(0.25):
        # Small local arrays, which become scalars once their loop is unrolled.
        names = k.fresh("s"), k.fresh("s")
        k.emit(f"{type_} {names[0]}[{width}] = {{0}}, {names[1]}[{width}] = {{0}};")
        lefts = [value(f"{names[0]}[{n}]", type_) for n in range(width)]
        left, previous = (value(f"{name}[c]", type_) for name in names)
        stores = "at once" if stores == "afterwards" else stores
        with loop(k) as i:
            k.emit("#pragma unroll")
            with k.block(f"for (int c = 0; c < {width}; c++)"):
                channel("c", left, previous, k.local(i.at(source, "c", scale)), seed)
    else:
        lefts, previouses = (
            [member.unbounded() for member in _members(k, width, constant(0, type_))]
            for _ in range(2)
        )
        if k.chance(0.3):
            # State in memory, which the frames may overlap.
            state = k.array(type_)
            lefts = [state[n] for n in range(width)]
        odd_one = k.between(0, width - 1) if k.chance(0.15) else None
        # A channel may share its neighbour's previous value, which crosses lanes.
        shift, loads_first = k.pick([0, 0, 0, 0, 1]), k.chance(0.5)
        with loop(k) as i:
            inputs = [i.at(source, n, scale) for n in range(width)]
            if loads_first:
                inputs = [k.local(new) for new in inputs]
            for n in k.maybe_shuffled(range(width)):
                previous = previouses[(n + shift) % width]
                channel(n, lefts[n], previous, k.local(inputs[n]), seed + (n == odd_one))
            for n in k.maybe_shuffled(range(width)) if stores == "afterwards" else []:
                k.assign(i.at(target, n, scale), lefts[n])
            _maybe_escape(k, lefts, lambda type_: i.at(k.array(type_)))
    if stores == "never" or k.chance(0.5):
        _finish(k, [lefts], Semiring(k, type_).add)
