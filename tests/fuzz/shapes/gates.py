"""Costly work that few lanes need, which a vector skips if none does."""

from contextlib import ExitStack

from kernel import Kernel
from loops import Loop, loop
from shapes.registry import hazard, weight
from statements import accumulator, fold
from values import FLOATS, I32, I64, U32, Value, arithmetic, cast, constant, select, value

POSITIVE = (1, 99)


def _lopsided_test(k: Kernel, i: Loop) -> str:
    """Often the same for a whole vector."""
    key = k.local(i.at(k.array(I32, (0, k.pick([1, 15, 60])))))
    test = k.pick([f"{key} == 0", f"{key} == 0", f"{key} > 0", f"{key} >= {key.high}"])
    return f"(!({test}))" if k.chance(0.3) else f"({test})"


def _costly(k: Kernel, i: Loop) -> Value:
    """At least 1, so that the zero of a skipped vector is no valid divisor or index."""
    kind = k.pick(["roots", "roots", "quotients", "chase"])
    type_ = k.pick(FLOATS if kind == "roots" else [I32, U32, I64])
    x, y = i.at(k.array(type_, POSITIVE)), k.array(type_, POSITIVE)
    if kind == "chase":
        return y[y[y[x]]]
    if kind == "quotients":
        return value(f"(9000 / {x} % {i.at(y)} + 1)", type_, POSITIVE)
    root = type_.builtin("sqrt")
    return value(
        f"({root}({root}({x}) / {i.at(y)} + 1) / {x} + {root}({i.at(y)}))", type_, POSITIVE
    )


def _dependent(k: Kernel, work: Value) -> Value:
    """Mostly something that traps on a zero."""
    whole = value(f"(({I32}){work})", I32, POSITIVE)
    use = k.pick(["divide", "divide", "index", "index", "compare"])
    if use == "divide":
        return value(f"(1000 {k.pick('/%')} {whole})", I32, (0, 1000))
    if use == "index":
        return k.array(I32, POSITIVE)[whole]
    return select(f"{work} > {k.between(2, 9)}", whole, constant(k.between(1, 9)))


@weight(3)
@hazard
def gated_work(k: Kernel) -> None:
    """The source may compute it all, and choose afterwards."""
    with loop(k) as i, ExitStack() as stack:
        tests = [_lopsided_test(k, i) for _ in range(k.between(1, 3))]
        if len(tests) > 1 and k.chance(0.3):
            tests.append(f"({tests[0]} {k.pick('&|')} {tests[1]})")
        if k.chance(0.25):
            stack.enter_context(k.block(f"if {k.pick(tests)}"))
        work = k.local(_costly(k, i))
        result = k.local(cast(_dependent(k, work), work.type))
        for test in k.maybe_shuffled(tests):
            arms = k.maybe_shuffled([result, constant(k.between(1, 9), work.type)])
            result = k.local(select(test, *arms))
            if k.chance(0.4):
                result = k.local(arithmetic(result, "+", work))
        if k.chance(0.25):
            result = select(k.pick(tests), result, cast(_dependent(k, work), work.type))
        if k.chance(0.4):
            stack.enter_context(k.block(f"if {k.pick(tests)}"))
        if k.chance(0.8):
            k.assign(i.at(k.array(work.type)), result)
        else:
            k.emit(fold(k, accumulator(k, work.type), [result], ["sum", "max"]))
