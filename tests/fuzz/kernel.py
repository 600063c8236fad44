"""One C function under construction: its parameters, statements and results."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from values import F32, FLOATS, I32, I64, INTEGERS, Type, Value, cast, value

T = TypeVar("T")
Bounds = tuple[int, int]

# Relaxed floats are whole numbers this small, expressions on them are two
# levels deep, and no sum has more terms than this: all stay below 2**24.
RELAXED_FLOAT_BOUNDS = (-4, 4)
MAX_TERMS = 1 << 15


class FloatMode(enum.Enum):
    STRICT = ""
    CONTRACT = "#pragma clang fp contract(on)"
    REASSOCIATE = "#pragma clang fp reassociate(on) contract(on)"
    FAST = "#pragma float_control(precise, off)"


@dataclass(frozen=True)
class Array:
    """An array of one type, or of records whose fields are f0, f1 and so on."""

    name: str
    element: str
    fields: tuple[Type, ...]
    bounds: Bounds | None
    may_overlap: bool

    @property
    def type(self) -> Type:
        return self.fields[0]

    @property
    def is_record(self) -> bool:
        return self.element.startswith("struct ")

    def __getitem__(self, index: object) -> Value:
        return value(f"{self.name}[{index}]", self.type, self.bounds)

    def __str__(self) -> str:
        return self.name


class Kernel:
    def __init__(
        self, name: str, shape: str, rng: Random, strict_aliasing: bool, null_is_valid: bool
    ):
        self.name = name
        self.shape = shape
        self.rng = rng
        self.strict_aliasing = strict_aliasing
        self.null_is_valid = null_is_valid
        self.attributes: list[str] = []
        # Whether the body is a function of its own, inlined into one with the attributes.
        self.is_inlined = False
        # Whether the subject may raise only the exceptions that the reference does.
        self.checks_float_flags = False
        self.float_mode = FloatMode.STRICT
        self.max_count = 600
        # Whether a larger count would run past a table of its own.
        self.needs_max_count = False
        # A loop pragma lets a vectorizer reorder float arithmetic.
        self.allows_loop_pragmas = True
        self.arrays: list[Array] = []
        self.parameters: dict[str, str] = {}  # Name to declaration.
        self.declarations: list[str] = []  # At file scope.
        self.prologue: list[str] = []
        self.body: list[str] = []
        self.epilogue: list[str] = []
        self.kept: list[Value] = []
        # Statements of the caller, where `count` and the arrays are in scope.
        self.before_call: list[str] = []
        self.after_call: list[str] = []
        self.main_type = self.pick([*INTEGERS, *FLOATS, I32, F32])
        self._restrict_odds = self.pick([0.0, 0.0, 0.5, 1.0])
        self._names_made = 0
        self._depth = 0

    def pick(self, options: Sequence[T]) -> T:
        return self.rng.choice(options)

    def chance(self, odds: float) -> bool:
        return self.rng.random() < odds

    def between(self, low: int, high: int) -> int:
        return self.rng.randint(low, high)

    def maybe_shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items)) if self.chance(0.4) else list(items)

    @contextmanager
    def replaying(self, seed: float) -> Iterator[None]:
        """Makes the same choices for the same seed, which gives isomorphic code."""
        outer, self.rng = self.rng, Random(seed)
        yield
        self.rng = outer

    def some_type(self) -> Type:
        """Mostly the same one, so that arrays can overlap."""
        return self.main_type if self.chance(0.75) else self.pick(INTEGERS + FLOATS)

    def some_integer_type(self) -> Type:
        type_ = self.some_type()
        return self.pick(INTEGERS) if type_.is_float else type_

    def fresh(self, prefix: str) -> str:
        self._names_made += 1
        return f"{prefix}{self._names_made}"

    @property
    def is_relaxed(self) -> bool:
        return self.float_mode != FloatMode.STRICT

    def mentions(self, text: str) -> bool:
        lines = [*self.declarations, *self.parameters.values(), *self.prologue, *self.body]
        return any(text in line for line in lines)

    def maybe_relax_floats(self) -> None:
        """Call first, and only if no stored float can feed a later product."""
        if self.chance(0.7 if self.main_type.is_float else 0.2):
            self.float_mode = self.pick([*list(FloatMode)[1:], FloatMode.REASSOCIATE])

    def array(
        self,
        type_: Type | None = None,
        bounds: Bounds | None = None,
        *,
        disjoint: bool = False,
        passed: bool = True,
    ) -> Array:
        """An array with `bounds` holds only such numbers: do not store others."""
        type_ = type_ or self.some_type()
        return self._add_array(type_.name, (type_,), bounds, disjoint, passed)

    def inputs(self, most: int = 3) -> list[Array]:
        return [self.array() for _ in range(self.between(1, most))]

    def record_array(self, fields: Sequence[Type], bounds: Bounds | None = None) -> Array:
        tag = f"struct {self.name}_{'_'.join(map(str, fields))}"
        members = " ".join(f"{type_} f{n};" for n, type_ in enumerate(fields))
        if (definition := f"{tag} {{ {members} }};") not in self.declarations:
            self.declarations.append(definition)
        return self._add_array(tag, tuple(fields), bounds, disjoint=False, passed=True)

    def _add_array(
        self,
        element: str,
        fields: tuple[Type, ...],
        bounds: Bounds | None,
        disjoint: bool,
        passed: bool,
    ) -> Array:
        if self.is_relaxed and any(field.is_float for field in fields):
            bounds = bounds or RELAXED_FLOAT_BOUNDS
        name = self.fresh("a")
        restrict = passed and self.chance(self._restrict_odds)
        may_overlap = not (restrict or disjoint or bounds)
        self.arrays.append(Array(name, element, fields, bounds, may_overlap))
        if passed:
            self.parameters[name] = f"{element} *{'restrict ' * restrict}{name}"
        return self.arrays[-1]

    def alias(self, array: Array) -> Array:
        """A second parameter for the same memory, which the compiler cannot know."""
        twin = replace(array, name=self.fresh("a"))
        for name in (array.name, twin.name):
            self.parameters[name] = f"{array.element} *{name}"
        self.before_call.append(f"{array.element} *{twin} = {array};")
        return twin

    def argument(self, type_: Type, computed: str, bounds: Bounds | None) -> Value:
        """A parameter that the caller computes."""
        name = self.fresh("x")
        self.parameters[name] = f"{type_} {name}"
        self.before_call.append(f"{type_} {name} = {computed};")
        return value(name, type_, bounds)

    def count(self, type_: Type) -> Value:
        return self.argument(type_, "count", (0, self.max_count))

    def scalar(self, type_: Type, bounds: Bounds | None = None) -> Value:
        """A parameter that changes from run to run."""
        if type_.is_float and self.is_relaxed:
            bounds = bounds or RELAXED_FLOAT_BOUNDS
        if bounds:
            return self.argument(type_, f"drawBetween{bounds}", bounds)
        drawn = "drawFloat()" if type_.is_float else f"drawInteger({type_.size})"
        return self.argument(type_, drawn, None)

    def scalar_among(self, type_: Type, options: Sequence[int]) -> Value:
        table = ", ".join(map(str, options))
        computed = f"(i64[]){{{table}}}[drawBetween(0, {len(options) - 1})]"
        return self.argument(type_, computed, (min(options), max(options)))

    def variable(self, initial: Value) -> Value:
        """A variable declared before every loop, whose last value is compared."""
        variable = value(self.fresh("v"), initial.type)
        self.prologue.append(f"{variable.type} {variable} = {initial};")
        self.kept.append(variable)
        return variable

    def local(self, initial: Value) -> Value:
        """A variable declared here, with its initial value's range."""
        name = self.fresh("t")
        self.emit(f"{initial.type} {name} = {initial};")
        return initial.with_text(name)

    def cursor(self, array: Array) -> str:
        """A pointer to the array's start, declared before every loop."""
        name = self.fresh("p")
        self.prologue.append(f"{array.element} *{name} = {array};")
        offset = self.variable(value("0", I64))
        self.epilogue.append(f"{offset} = {name} - {array};")
        return name

    def indented(self, line: str) -> str:
        return "  " * self._depth + line

    def emit(self, statement: str) -> None:
        self.body.append(self.indented(statement))

    def assign(self, target: Value, source: Value) -> None:
        self.emit(f"{target} = {cast(source, target.type)};")

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(f"{header} {{")
        self._depth += 1
        yield
        self._depth -= 1
        self.emit("}")

    @contextmanager
    def helper(self, parameters: Sequence[str], inlined: bool = True) -> Iterator[str]:
        """Sends statements to another function, and yields its name."""
        name = self.fresh(f"{self.name}_helper")
        outer = self.body, self._depth
        self.body, self._depth = [], 0
        attributes = f"static inline __attribute__(({'always_inline' if inlined else 'noinline'}))"
        with self.block(f"{attributes} void {name}({', '.join(parameters)})"):
            if self.is_relaxed:
                self.emit(self.float_mode.value)
            yield name
        self.declarations += self.body
        self.body, self._depth = outer
