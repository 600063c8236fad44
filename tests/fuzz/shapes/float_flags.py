"""Float arithmetic on valid data, in a program that may have unmasked the exceptions."""

from kernel import Kernel
from loops import loop
from shapes.registry import hazard, weight
from values import F64, FLOATS, I32, Value, value

POSITIVE = (1, 99)


def _valid_operation(k: Kernel, left: Value, right: Value) -> Value:
    """Raises nothing on positive numbers, but does on the zeros or leftovers of a dead lane."""
    root = left.type.builtin("sqrt")
    choices = [
        f"{left} / {right}",
        f"{left} / {right}",
        f"1 / {right}",
        f"{root}({left} - 1) + {right}",
        f"({left.type})({I32})(1000 / {right}) + {left}",
    ]
    return value(f"({k.pick(choices)})", left.type)


@weight(2)
@hazard
def trapping_floats(k: Kernel) -> None:
    """There are no conditions, since LLVM too computes what a condition would skip."""
    type_ = k.pick(FLOATS)
    k.checks_float_flags, k.allows_loop_pragmas = True, False
    scale = k.pick([1, 1, 1, 2, 3, 4])
    left, right, output = (k.array(type_, POSITIVE) for _ in range(3))
    with loop(k) as i:
        # LLVM's own pairs of floats have dead lanes that raise exceptions.
        for member in range(k.between(1, scale) if type_ == F64 else 1):
            result = _valid_operation(k, i.at(left, member, scale), i.at(right, member, scale))
            k.assign(i.at(output, member, scale), result)
