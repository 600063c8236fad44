"""The many ways to write a counted loop in C."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kernel import Array, Kernel
from values import I8, I16, I32, I64, U8, U16, U32, U64, Type, Value, constant, value

LOOP_PRAGMA = "#pragma clang loop"


class Loop:
    """Inside a loop: its index, and the elements that move with it."""

    def __init__(self, k: Kernel, index: Value, step: int, bumps_pointers: bool):
        self.index = index
        self.step = step
        self.cursors: dict[tuple[Array, int], str] = {}
        self._kernel = k
        self._bumps_pointers = bumps_pointers

    def at(self, array: Array, offset: int | str = 0, scale: int = 1) -> Value:
        """`array[index * scale + offset]`, for an offset that is not negative."""
        if self._bumps_pointers:
            if (array, scale) not in self.cursors:
                self.cursors[array, scale] = self._kernel.fresh("p")
            return array[0].with_text(f"{self.cursors[array, scale]}[{offset}]")
        scaled = self.index.text if scale == 1 else f"{self.index} * {scale}"
        return array[f"{scaled} + {offset}" if offset else scaled]

    def each(self, arrays: Sequence[Array]) -> list[Value]:
        return [self.at(array) for array in arrays]

    def field(self, records: Array, number: int) -> Value:
        return value(f"{self.at(records)}.f{number}", records.fields[number], records.bounds)


def index_type(k: Kernel) -> Type:
    return k.pick([I32, I32, U32, I64, I64, U64, U64])


@contextmanager
def loop(
    k: Kernel, count: Value | None = None, *, step: int | None = None, plain: bool = False
) -> Iterator[Loop]:
    """A loop over [0, count) or about that. A `plain` one is exact, and ascends."""
    type_ = count.type if count else index_type(k)
    count = count or _some_count(k, type_)
    if step is None:
        step = 1 if plain or k.chance(0.9) else k.between(2, 5)
    name = k.fresh("j")  # Not "i": i8 and i16 are types.
    form = _ascending if plain else k.pick([*[_ascending] * 8, *[_descending] * 3, _wrapping])
    index, first, test, step = form(k, name, count, step, plain)
    bumps_pointers = not plain and form is not _wrapping and k.chance(0.2)
    inside = Loop(k, index, step, bumps_pointers)

    header_line = len(k.body)
    with k.block("for"):
        yield inside

    # The header comes last, since the body decides which pointers it bumps.
    lines, advances = [], [f"{name} += {step}" if step > 0 else f"{name} -= {-step}"]
    for (array, scale), cursor in inside.cursors.items():
        lines.append(f"{array.element} *{cursor} = {array} + (i64)({first}) * {scale};")
        advances.append(f"{cursor} += {step * scale}")
    if inside.cursors and step == 1 and k.chance(0.6):
        (array, scale), cursor = next(iter(inside.cursors.items()))
        operator = k.pick(["<", "!="]) if first == "0" else "<"
        test = f"{cursor} {operator} {array} + {count} * {scale}"
    if not plain and k.chance(0.08):
        lines.append(_some_pragma(k))
    lines.append(f"for ({index.type} {name} = {first}; {test}; {', '.join(advances)}) {{")
    k.body[header_line : header_line + 1] = map(k.indented, lines)


def _some_count(k: Kernel, type_: Type) -> Value:
    if k.chance(0.1):
        sizes = [3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 64, 100, 129, 256, 259]
        return constant(min(k.pick(sizes), k.max_count), type_)
    count = k.count(type_)
    if k.chance(0.85):
        return count
    limit = k.pick([3, 7, 15, 31, 63])
    limited = [f"({count} & {limit})", f"({count} < {limit} ? {count} : {limit})"]
    if k.chance(0.25):
        return value(f"({count} & ~{limit})", type_, (0, count.high))
    return value(k.pick(limited), type_, (0, limit))


# The index, its first value, the test, and the signed step.
Header = tuple[Value, str, str, int]


def _ascending(k: Kernel, name: str, count: Value, step: int, plain: bool) -> Header:
    type_, first, tests = count.type, "0", [f"{name} < {count}"] * 3
    if not plain:
        tests.append(f"{name} <= {count}")
        tests.append(f"{name} + {step} <= {count}")
        if k.chance(0.15):
            first = str(k.between(1, 5) if k.chance(0.5) else k.scalar(type_, (0, 9)))
        if k.chance(0.06):
            type_ = k.pick([I16, U16])
    if step == 1 and first == "0":
        tests.append(f"{name} != {count}")
    return value(name, type_, (0, count.high + 9)), first, k.pick(tests), step


def _descending(k: Kernel, name: str, count: Value, step: int, _: bool) -> Header:
    index = value(name, count.type, (0, count.high))
    if count.type.signed and k.chance(0.7):
        return index, f"{count} - 1", f"{name} >= 0", -step
    if step == 1 and k.chance(0.5):
        return index, f"{count} - 1", f"{name} != ({count.type})-1", -1
    if step == 1:
        return index, count.text, f"{name} {k.pick(['>', '!='])} 0", -1
    return index, count.text, f"{name} >= {step}", -step


def _wrapping(k: Kernel, name: str, count: Value, step: int, _: bool) -> Header:
    type_ = k.pick([U8, U8, I8])
    first = k.scalar(type_)
    return (
        value(name, type_),
        first.text,
        f"{name} != ({type_})({first} + {count} * {step})",
        step,
    )


def _some_pragma(k: Kernel) -> str:
    width = f"vectorize_width({k.pick([1, 2, 4, 8, 16, 32])})"
    interleave = f"interleave_count({k.pick([1, 2, 3, 4])})"
    others = ["vectorize(enable)", "vectorize(disable)", "vectorize_predicate(enable)"]
    clauses = k.pick([width, interleave, f"{width} {interleave}", k.pick(others)])
    return f"{LOOP_PRAGMA} {clauses}"
