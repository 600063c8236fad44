"""Loops in which each result feeds one of the next few."""

from expressions import expression, extremum
from kernel import Kernel
from loops import Loop, loop
from shapes.registry import ingredient, shape, weight
from statements import accumulator, fold, maybe_predicated, store
from values import Value, arithmetic, value


@ingredient
def scan(k: Kernel, i: Loop, element: Value) -> None:
    total = accumulator(k, element.type)
    output = f"{i.at(k.array(total.type))} = {total};"
    is_exclusive = k.chance(0.3)
    if is_exclusive:
        k.emit(output)
    with maybe_predicated(k, [element]):
        k.emit(fold(k, total, [element]))
    if not is_exclusive:
        with maybe_predicated(k, [element], 0.15):
            k.emit(output)


@shape
def relaxed_scan(k: Kernel) -> None:
    k.maybe_relax_floats()
    with loop(k) as i:
        scan(k, i, i.at(k.array()))


@ingredient
def serial_chain(k: Kernel, i: Loop, element: Value) -> None:
    """No reordering helps the cycle, but the work around it is parallel."""
    k.allows_loop_pragmas = False
    state = k.variable(k.scalar(element.type))
    term = expression(k, element.type, [element], 2)
    k.assign(state, arithmetic(arithmetic(state, "*", k.scalar(state.type)), "+", term))
    store(k, i.at(k.array()), [arithmetic(state, "-", expression(k, state.type, [element], 2))])


@weight(5)
@shape
def lag(k: Kernel) -> None:
    array, distance = k.array(), k.between(1, 16)
    source = k.array(disjoint=k.chance(0.5))
    with loop(k, step=1) as i:
        behind, ahead = (0, distance) if i.step > 0 else (distance, 0)
        earlier, target = i.at(array, behind), i.at(array, ahead)
        term = expression(k, array.type, [target, i.at(source)], k.between(0, 1))
        kind = k.pick(["+", "+", "+", "-", "*", "extremum", "bitwise", "unrelated"])
        if kind == "unrelated":
            k.assign(target, term)
            store(k, i.at(k.array()), [earlier])
        elif kind == "extremum" or (kind == "bitwise" and array.type.is_float):
            k.assign(target, extremum(k, earlier, term, k.chance(0.5)))
        elif kind == "bitwise":
            k.assign(target, value(f"({earlier} {k.pick('^|&')} {term})", array.type.promoted))
        else:
            k.assign(target, arithmetic(earlier, kind, term))
