"""Statements that shapes share: stores, branches and reductions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from expressions import Leaves, absolute_difference, condition, convert, expression, extremum
from kernel import MAX_TERMS, Kernel
from values import Type, Value, arithmetic, cast, constant, integer_type, masked, select, value

SMALL_START = (0, 9)


def store(k: Kernel, target: Value, leaves: Leaves) -> None:
    computed_in = k.some_type() if k.chance(0.2) else target.type
    k.assign(target, convert(k, expression(k, computed_in, leaves), target.type))


def with_invariant(k: Kernel, leaves: Leaves) -> list[Value]:
    return [*leaves, k.scalar(k.some_type())] if k.chance(0.35) else list(leaves)


@contextmanager
def maybe_predicated(k: Kernel, leaves: Leaves, odds: float = 0.25) -> Iterator[None]:
    if k.chance(odds):
        with k.block(f"if {condition(k, leaves)}"):
            yield
    else:
        yield


def branches(k: Kernel, leaves: Leaves, action: Callable[[], None], depth: int) -> None:
    """A tree of `if`, `else` and `switch`, with `action` at its tips."""
    if depth == 0:
        action()
    elif k.chance(0.2):
        with k.block(f"switch ({masked(k.pick(leaves), k.pick([3, 7]))})"):
            for label in k.rng.sample(["case 0", "case 1", "case 2", "case 3", "default"], 3):
                with k.block(f"{label}:"):
                    action()
                    if k.chance(0.8):
                        k.emit("break;")
    else:
        with k.block(f"if {condition(k, leaves)}"):
            branches(k, leaves, action, k.between(0, depth - 1))
        if k.chance(0.5):
            with k.block("else"):
                branches(k, leaves, action, k.between(0, depth - 1))


def accumulator_type(k: Kernel, element: Type) -> Type:
    if element.is_float or k.chance(0.4):
        return element
    bits = k.pick([bits for bits in (16, 32, 32, 64) if bits >= element.bits])
    return integer_type(bits, signed=k.chance(0.5))


def accumulator(k: Kernel, element: Type) -> Value:
    """A compared variable for `fold`, with the range of its initial value."""
    type_ = accumulator_type(k, element)
    start = k.scalar(type_, SMALL_START) if k.chance(0.5) else constant(k.between(0, 1), type_)
    if k.chance(0.2):
        start = k.scalar(type_)
    return start.with_text(k.variable(start).text)


def fold(k: Kernel, total: Value, leaves: Leaves, kinds: Sequence[str] = ()) -> str:
    """One step of a reduction. `total` has its initial range; fold it in one way only."""
    type_ = total.type
    if type_.is_float and not k.is_relaxed:
        k.allows_loop_pragmas = False
    common = ["sum", "sum", "sum", "dot", "dot", "distance", "min", "max", "product"]
    kind = k.pick(kinds or (common if type_.is_float else [*common, "&", "|", "^"]))
    term = _term(k, kind, type_, leaves)
    if kind in ("min", "max"):
        return f"{total} = {_fold_extremum(k, total, term, kind)};"
    if kind in ("&", "|", "^"):
        return f"{total} {kind}= {term};"
    operator = "*" if kind == "product" else k.pick("++++-")
    reach = max(-total.low, total.high) + MAX_TERMS * max(-term.low, term.high)
    if type_.is_float or (operator != "*" and type_.holds(-reach, reach)):
        return f"{total} {operator}= {term};"
    return f"{total} = {cast(arithmetic(total.unbounded(), operator, term), type_)};"


def _term(k: Kernel, kind: str, type_: Type, leaves: Leaves) -> Value:
    first, second = k.rng.sample(leaves, 2) if len(leaves) > 1 else [leaves[0]] * 2
    left, right = convert(k, first, type_), convert(k, second, type_)
    if kind == "dot":
        return cast(arithmetic(left, "*", right), type_)
    if kind == "distance" and type_.is_float:
        return value(f"{type_.builtin('fabs')}({left} - {right})", type_)
    if kind == "distance" and max(first.type.bits, second.type.bits) < 32:
        return convert(k, absolute_difference(first, second), type_)
    if kind == "product" and type_.is_float and k.is_relaxed:
        return select(condition(k, leaves), constant(-1, type_), constant(1, type_))
    if kind == "product" and not type_.is_float:
        # Even factors would soon make every product zero.
        return cast(value(f"({left} | 1)", type_.promoted), type_)
    return expression(k, type_, leaves, k.pick([0, 0, 1, 2]))


def _fold_extremum(k: Kernel, total: Value, term: Value, kind: str) -> Value:
    type_ = total.type
    if type_.is_float and total.low >= 0 and k.chance(0.4):
        # fmin may return either zero, so it is never shown a negative one.
        shifted = f"{type_.builtin('fabs')}({term}) - 2"
        return value(f"{type_.builtin('f' + kind)}({total}, {shifted})", type_)
    return extremum(k, total.unbounded(), term, largest=kind == "max")
