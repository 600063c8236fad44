"""Pairs of operators that make terms and fold them: sums of products and their relatives."""

from __future__ import annotations

from expressions import convert, extremum
from kernel import Kernel
from values import Type, Value, arithmetic, cast, constant, select, value

# No total takes more terms. A relaxed term is at most 64, so its sums stay exact.
MAX_STEPS = 1 << 17

COMMON = [
    *[("+", "*")] * 6,
    ("-", "*"),
    ("+", "squared distance"),
    ("+", "distance"),
    ("min", "+"),
    ("max", "+"),
    ("max", "min"),
]
BITWISE = [("|", "&"), ("&", "|"), ("^", "&")]
# Not a semiring, but it shows a change of order that an integer sum would hide.
ORDERED = [("horner", "*"), ("horner", "+")]


class Semiring:
    def __init__(self, k: Kernel, type_: Type):
        self.type = type_
        self._kernel = k
        self._spelling = k.rng.random()
        self._commutes = k.chance(0.5)
        options = COMMON if type_.is_float else COMMON + BITWISE + ORDERED
        self._add, self._multiply = k.pick(options)
        if type_.is_float and not k.is_relaxed:
            k.allows_loop_pragmas = False

    def term(self, left: Value, right: Value) -> Value:
        left, right = (convert(self._kernel, operand, self.type) for operand in (left, right))
        return self._apply(self._multiply, left, right)

    def add(self, left: Value, right: Value) -> Value:
        return self._apply(self._add, left.unbounded(), right.unbounded())

    def accumulate(self, total: Value, term: Value) -> None:
        """`total` has its initial range."""
        reach = max(-total.low, total.high) + MAX_STEPS * max(-term.low, term.high)
        if self._add in ("+", "-") and self.type.holds(-reach, reach) and not self.type.is_float:
            self._kernel.emit(f"{total} {self._add}= {term};")
        else:
            self._kernel.assign(total, self.add(total, term))

    def start(self) -> Value:
        usual = constant(
            {"min": 100, "&": -1 if self.type.signed else self.type.high}.get(self._add, 0),
            self.type,
        )
        return usual if self._kernel.chance(0.75) else self._kernel.scalar(self.type)

    def _apply(self, operator: str, left: Value, right: Value) -> Value:
        k, type_ = self._kernel, self.type
        if self._commutes and operator in ("+", "*", "&", "|", "^"):
            left, right = k.rng.sample([left, right], 2)
        if operator in ("min", "max"):
            with k.replaying(self._spelling):
                result = extremum(k, left, right, largest=operator == "max")
        elif operator in ("&", "|", "^"):
            result = value(f"({left} {operator} {right})", type_.promoted)
        elif operator == "horner":
            result = arithmetic(arithmetic(left, "*", constant(3)), "+", right)
        elif operator == "squared distance":
            difference = arithmetic(left, "-", right)
            result = arithmetic(difference, "*", difference)
        elif operator == "distance" and type_.is_float:
            result = value(f"{type_.builtin('fabs')}({left} - {right})", type_)
        elif operator == "distance":
            above, below = arithmetic(left, "-", right), arithmetic(right, "-", left)
            result = select(f"{left} > {right}", above, below)
        else:
            result = arithmetic(left, operator, right)
        return cast(result, type_)
