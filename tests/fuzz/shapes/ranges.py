"""Ranges with a run-time step, which end when the index equals their last value."""

from kernel import Kernel
from shapes.registry import hazard, weight
from statements import accumulator, fold, store
from values import I32, I64, arithmetic


@weight(2)
@hazard
def stepped_range(k: Kernel) -> None:
    """As Julia writes one. The step may also be negative or zero."""
    k.max_count = 200
    type_, members = k.pick([I64, I64, I64, I32]), k.pick([1, 1, 2, 4, 8])
    count, first = k.count(type_), k.scalar(type_, (-3, 9))
    step = k.scalar_among(type_, [1, 1, members, members, 2, 7, 0, -1, -members])
    last = k.argument(type_, f"{first} + {count} * {step}", None)
    source, j = k.array(), k.fresh("j")
    output = k.array() if k.chance(0.4) else None
    ends_at_top, seed, totals = k.chance(0.25), k.rng.random(), []
    with k.block(f"for ({type_} {j} = {first}; {f'{j} != {last}' * ends_at_top}; {j} += {step})"):
        for member in range(members):
            with k.replaying(seed):
                element = source[f"{j} + {member}"]
                if output:
                    store(k, output[f"{j} + {member}"], [element])
                else:
                    totals.append(accumulator(k, source.type))
                    k.emit(fold(k, totals[-1], [element]))
        if not ends_at_top:
            k.emit(f"if ({j} == {last}) break;")
    if k.chance(0.5):
        # The members leave the loop as one value.
        for other in totals[1:]:
            k.assign(totals[0], arithmetic(totals[0].unbounded(), "+", other.unbounded()))
            k.kept.pop()


@weight(2)
@hazard
def checked_stepped_range(k: Kernel) -> None:
    """The same with a bounds check, which the range may pass in either direction."""
    k.max_count = 200
    type_ = k.pick([I64, I64, I32])
    count, first = k.count(type_), k.scalar_among(type_, [0, 1, 9, 150, 600, -1])
    step = k.scalar_among(type_, [1, 1, 2, 3, 7, 0, -1, -2])
    last = k.argument(type_, f"{first} + {count} * {step}", None)
    length = k.scalar_among(type_, [0, 40, 151, 700, 2000])
    source, j = k.array(), k.fresh("j")
    outside = k.pick([f"(u64){j} >= (u64){length}", f"{j} < 0 || {j} > {length}"])
    with k.block(f"for ({type_} {j} = {first};; {j} += {step})"):
        k.emit(f"if ({outside}) break;")
        if k.chance(0.5):
            store(k, k.array()[j], [source[j]])
        else:
            k.emit(fold(k, accumulator(k, source.type), [source[j]]))
        k.emit(f"if ({j} == {last}) break;")
