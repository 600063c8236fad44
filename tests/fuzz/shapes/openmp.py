"""OpenMP loops. They run on one thread, and the reference ignores the pragmas."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kernel import Kernel
from loops import Loop, index_type
from shapes.registry import hazard, weight
from statements import maybe_predicated, store
from values import FLOATS, I32, INTEGERS, U32, U64, cast, constant, masked, value

SCHEDULES = ["static", "static, 50", "dynamic", "dynamic, 256", "guided", "runtime", "auto"]


def _worksharing(k: Kernel, simd: bool) -> str:
    schedule = k.pick(["", "", "", "monotonic: "]) + k.pick([*SCHEDULES, "dynamic, 1024"])
    return f"parallel for{' simd' * simd} schedule({schedule})"


@contextmanager
def _openmp_loop(k: Kernel, directive: str, clauses: Sequence[str] = ()) -> Iterator[Loop]:
    count = k.count(index_type(k))
    j = value(k.fresh("j"), count.type, (0, count.high))
    k.emit(" ".join(["#pragma omp", directive, *clauses]))
    with k.block(f"for ({j.type} {j} = 0; {j} < {count}; {j}++)"):
        yield Loop(k, j, step=1, bumps_pointers=False)


@weight(2)
@hazard
def omp_independent(k: Kernel) -> None:
    directive = k.pick(["simd", "simd", _worksharing(k, simd=False), _worksharing(k, simd=True)])
    inputs = [k.array(disjoint=True) for _ in range(k.between(1, 2))]
    total = k.variable(constant(1, k.pick([U32, U64]))) if k.chance(0.4) else None
    operator = k.pick("+^|")
    clauses = [f"reduction({operator} : {total})"] if total else []
    if "simd" in directive and k.chance(0.3):
        clauses.append(f"simdlen({k.pick([2, 4, 8, 16])})")
    with _openmp_loop(k, directive, clauses) as i:
        leaves = i.each(inputs)
        with maybe_predicated(k, leaves):
            store(k, i.at(k.pick([inputs[0], k.array(disjoint=True)])), leaves)
            if total:
                k.emit(f"{total} {operator}= {cast(k.pick(leaves), total.type)};")


@hazard
def omp_safelen(k: Kernel) -> None:
    """The pragma vouches for iterations that are near, and for no others."""
    array, safe = k.array(disjoint=True), k.pick([2, 4, 8, 16])
    distance = k.pick([constant(safe + k.between(0, 3)), k.scalar(I32, (safe, safe + 9))])
    with _openmp_loop(k, f"simd safelen({safe})") as i:
        store(k, i.at(array, distance.text), [i.at(array)])


@weight(2)
@hazard
def omp_histogram(k: Kernel) -> None:
    """Each thread has its own bins, but its iterations collide, and no `simd` denies it."""
    bins, size, type_ = k.fresh("bins"), k.pick([4, 16, 64]), k.pick([U32, U32, U64])
    keys = k.array(k.pick(INTEGERS + FLOATS * 4), (0, 99))
    k.emit(f"{type_} {bins}[{size}];")
    every_bin = f"for (int bin = 0; bin < {size}; bin++)"
    k.emit(f"{every_bin} {bins}[bin] = 0;")
    clause = f"reduction(+ : {bins}[:{size}])"
    with _openmp_loop(k, _worksharing(k, simd=False), [clause]) as i:
        key = i.at(keys)
        if key.type.is_float:
            key = value(f"(i32)({key.type.builtin('sqrt')}({key}) * 3)", I32)
        weight_ = cast(i.at(k.array(disjoint=True)), type_) if k.chance(0.4) else 1
        k.emit(f"{bins}[{masked(key, size - 1)}] += {weight_};")
    k.emit(f"{every_bin} {k.array(type_)['bin']} = {bins}[bin];")
