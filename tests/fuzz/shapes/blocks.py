"""Straight-line code whose statements could share vectors."""

from functools import reduce
from itertools import product

from expressions import condition, expression, some_constant
from grids import some_pitch
from kernel import Array, Kernel
from loops import index_type
from semirings import Semiring
from shapes.registry import shape, weight
from values import Value, arithmetic, cast, constant, select, value

# A target, and what it receives.
Assignment = tuple[Value, Value]
# Blocks ignore the count, which only repeats them on fresh data.
REPEATS = 20


def _operands(k: Kernel, count: int) -> tuple[Array, list[Array]]:
    """The output and the inputs. Relaxed results must not be read back."""
    k.max_count = REPEATS
    inputs = [k.array(k.main_type) for _ in range(count)]
    in_place = not k.is_relaxed and k.chance(0.2)
    return k.pick(inputs) if in_place else k.array(k.main_type), inputs


def _intrude(k: Kernel, target: Value, result: Value) -> None:
    """A scalar statement between the stores, which packing must keep in its place."""
    type_, place = target.type, k.between(0, 5)
    kind = k.pick(["use", "use", "reload", "load", "store", "conditional store"])
    if kind in ("use", "reload", "load"):
        source = k.array(type_)[place] if kind == "load" else result if kind == "use" else target
        k.assign(k.variable(constant(0, source.type)), source)
        return
    if kind == "conditional store":
        k.emit(f"if ({result} > {k.between(0, 4)})")
    k.assign(k.pick([target, k.array(type_)[place]]), k.pick([result, some_constant(k, type_)]))


def _commit(k: Kernel, assignments: list[Assignment]) -> None:
    """Stores each result at once, or after computing them all."""
    assignments = k.maybe_shuffled(assignments)
    if len(assignments) > 2 and k.chance(0.1):
        assignments.pop(k.between(0, len(assignments) - 1))
    if k.chance(0.5):
        computed = [(target, k.local(result)) for target, result in assignments]
        assignments = k.maybe_shuffled(computed)
    intrusions = {k.between(0, len(assignments) - 1) for _ in range(k.pick([0, 0, 1, 2]))}
    for number, (target, result) in enumerate(assignments):
        result = k.local(cast(result, target.type))
        k.assign(target, result)
        if number in intrusions:
            _intrude(k, target.unbounded(), result.unbounded())


@weight(2)
@shape
def block_product(k: Kernel) -> None:
    k.maybe_relax_floats()
    out, (left, right) = _operands(k, 2)
    rows, columns, depth = k.between(1, 4), k.pick([1, 2, 3, 4, 4, 4, 5, 8]), k.between(2, 4)
    ring, adds, transposed = Semiring(k, out.type), k.chance(0.3), k.chance(0.25)
    pitch = columns + k.pick([0, 0, 0, 1])

    def term(i: object, j: object, n: object) -> Value:
        position = f"{j} * {depth} + {n}" if transposed else f"{n} * {pitch} + {j}"
        return ring.term(left[f"{i} * {depth} + {n}"], right[position])

    if k.chance(0.3):
        for name, size in k.maybe_shuffled([("r", rows), ("c", columns), ("n", depth)]):
            k.emit("#pragma unroll")
            k.emit(f"for (int {name} = 0; {name} < {size}; {name}++)")
        ring.accumulate(out[f"r * {pitch} + c"], term("r", "c", "n"))
        return

    def cell(i: int, j: int) -> Assignment:
        target = out[i * pitch + j]
        terms = [target] * adds + [term(i, j, n) for n in range(depth)]
        # Naming each step keeps a chain of minima from doubling in length.
        return target, reduce(lambda total, new: k.local(ring.add(total, new)), terms)

    split = k.pick([0, 0, rows // 2])
    for some_rows in filter(None, [range(split), range(split, rows)]):
        _commit(k, [cell(i, j) for i, j in product(some_rows, range(columns))])


@weight(2)
@shape
def block_fields(k: Kernel) -> None:
    """The same operation on each field of a record, in one stage or two."""
    k.maybe_relax_floats()
    k.max_count = REPEATS
    # Records overlap only whole; plain arrays overlap at any field.
    width, as_records = k.between(2, 9), k.chance(0.35)

    def record() -> list[Value]:
        type_ = k.some_type()
        if not as_records:
            array, first = k.array(type_), k.pick([0, 0, 1, k.scalar(index_type(k), (0, 3))])
            return [array[f"{first} + {n}"] for n in range(width)]
        records = k.record_array([type_] * width)
        return [value(f"{records}->f{n}", type_, records.bounds) for n in range(width)]

    inputs = [record() for _ in range(k.between(1, 3))]
    for _ in range(1 if k.is_relaxed else k.pick([1, 1, 2])):
        out = k.pick(inputs) if not k.is_relaxed and k.chance(0.3) else record()
        type_, columns = out[0].type, list(inputs)
        extra = k.pick(["none", "none", "scalar", "constants", "permuted", "one field"])
        if extra == "scalar":
            columns.append([k.scalar(type_)] * width)
        elif extra == "constants":
            columns.append([k.local(some_constant(k, type_)) for _ in range(width)])
        elif extra == "permuted":
            columns.append(k.rng.sample(inputs[-1], width))
        elif extra == "one field":
            columns.append([k.pick(inputs[-1])] * width)
        seeds = [k.rng.random()] * width
        if k.chance(0.15):
            seeds[k.between(0, width - 1)] += 1
        elif k.chance(0.15):
            seeds = [seed + n % 2 for n, seed in enumerate(seeds)]
        assignments = []
        for target, seed, leaves in zip(out, seeds, zip(*columns, strict=True), strict=True):
            with k.replaying(seed):
                result = expression(k, type_, leaves)
                if k.chance(0.15):
                    result = select(condition(k, leaves), result, target)
            assignments.append((target, result))
        _commit(k, assignments)
        inputs.append(out)


@shape
def block_geometry(k: Kernel) -> None:
    """Cross products, quaternion products, butterflies, and vectors scaled by a dot product."""
    kind = k.pick(["cross", "cross", "quaternion", "butterfly", "projection"])
    k.maybe_relax_floats()
    out, inputs = _operands(k, 2)
    width = {"cross": 3, "quaternion": 4}.get(kind) or k.pick([2, 4, 4, 6, 8])
    a, b = ([array[n] for n in range(width)] for array in inputs)
    if k.chance(0.5):
        a, b = ([k.local(element) for element in vector] for vector in (a, b))

    def times(left: Value, right: Value) -> Value:
        left, right = k.maybe_shuffled([left, right])
        return arithmetic(left, "*", right)

    if kind == "cross":
        pairs = [(1, 2), (2, 0), (0, 1)]
        results = [arithmetic(times(a[m], b[n]), "-", times(a[n], b[m])) for m, n in pairs]
    elif kind == "quaternion":
        results = []
        for n, signs in enumerate(["---", "++-", "-++", "+-+"]):
            results.append(times(a[0], b[n]))
            for m, sign in enumerate(signs, 1):
                results[n] = arithmetic(results[n], sign, times(a[m], b[m ^ n]))
    elif kind == "butterfly":
        bit = 2 if width % 4 == 0 and k.chance(0.5) else 1
        results = [
            arithmetic(a[n & ~bit], "-" if n & bit else "+", times(a[n | bit], b[n & ~bit]))
            for n in range(width)
        ]
    else:
        dot = k.local(reduce(lambda x, y: arithmetic(x, "+", y), map(times, a, b)))
        results = [arithmetic(a[n], "-", times(dot, b[n])) for n in range(width)]
        if k.chance(0.5):
            k.assign(k.variable(constant(0, dot.type)), dot)
    _commit(k, [(out[n], result) for n, result in enumerate(results)])


@shape
def block_transpose(k: Kernel) -> None:
    out, (source,) = _operands(k, 1)
    rows, columns = k.pick([(2, 2), (3, 3), (4, 4), (4, 4), (2, 4), (4, 2), (3, 4), (2, 8), (8, 8)])
    from_pitch, to_pitch = (some_pitch(k, constant(size)) for size in (columns, rows))
    seed = k.rng.random() if k.chance(0.3) else None
    assignments = []
    for column, row in product(range(columns), range(rows)):
        element = source[f"{row} * {from_pitch} + {column}"]
        if seed is not None:
            with k.replaying(seed):
                element = expression(k, out.type, [element], 1)
        assignments.append((out[f"{column} * {to_pitch} + {row}"], element))
    _commit(k, assignments)
