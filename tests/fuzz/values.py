"""C types, and C expressions that know their range.

Ranges let the generator use signed arithmetic, and so get `nsw` into the IR,
exactly where it cannot overflow.
"""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Type:
    name: str
    spelling: str
    bits: int
    signed: bool = True
    is_float: bool = False

    @property
    def size(self) -> int:
        return self.bits // 8

    @property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return (1 << self.bits - self.signed) - 1

    @property
    def promoted(self) -> Type:
        return I32 if self.bits < 32 else self

    @property
    def unsigned(self) -> Type:
        return integer_type(self.bits, signed=False)

    def holds(self, low: int, high: int) -> bool:
        return self.low <= low and high <= self.high

    def builtin(self, name: str) -> str:
        """The math builtin for this float type."""
        return f"__builtin_{name}{'f' if self.bits == 32 else ''}"

    def __str__(self) -> str:
        return self.name


I8 = Type("i8", "signed char", 8)
U8 = Type("u8", "unsigned char", 8, signed=False)
I16 = Type("i16", "short", 16)
U16 = Type("u16", "unsigned short", 16, signed=False)
I32 = Type("i32", "int", 32)
U32 = Type("u32", "unsigned", 32, signed=False)
I64 = Type("i64", "long", 64)
U64 = Type("u64", "unsigned long", 64, signed=False)
F32 = Type("f32", "float", 32, is_float=True)
F64 = Type("f64", "double", 64, is_float=True)
INTEGERS = (I8, U8, I16, U16, I32, U32, I64, U64)
FLOATS = (F32, F64)


def integer_type(bits: int, signed: bool) -> Type:
    return next(t for t in INTEGERS if (t.bits, t.signed) == (bits, signed))


@dataclass(frozen=True)
class Value:
    """Text that needs no parentheses as an operand, and its inclusive range."""

    text: str
    type: Type
    low: int
    high: int

    def with_text(self, text: str) -> Value:
        return replace(self, text=text)

    def unbounded(self) -> Value:
        return value(self.text, self.type)

    def __str__(self) -> str:
        return self.text


def value(text: str, type_: Type, bounds: tuple[int, int] | None = None) -> Value:
    """Bounds that the type cannot hold mean that the value may have wrapped."""
    if bounds is None or not type_.holds(*bounds):
        bounds = (type_.low, type_.high)
    return Value(text, type_, *bounds)


def constant(number: int, type_: Type = I32) -> Value:
    if type_ == I32 and number >= 0:
        text = str(number)
    elif I32.holds(number, number):
        text = f"(({type_}){number})"
    else:
        text = f"(({type_}){number % 2**64:#x}ul)"
    return value(text, type_, (number, number))


def cast(source: Value, to: Type) -> Value:
    if source.type == to:
        return source
    if source.type.is_float and not to.is_float:
        # Out of range, the conversion is undefined in C and poison in IR.
        low, high = max(to.low, -30000), min(to.high, 30000)
        fits = f"{source} >= {low} && {source} <= {high}"
        return value(f"(({to})({fits} ? ({to}){source} : 0))", to, (low, high))
    return value(f"(({to}){source})", to, (source.low, source.high))


def arithmetic(left: Value, operator: str, right: Value) -> Value:
    """`+`, `-` or `*` in the left operand's promoted type, wrapping if it must."""
    type_ = left.type.promoted
    left, right = cast(left, type_), cast(right, type_)
    if type_.is_float:
        return value(f"({left} {operator} {right})", type_)
    corners = [
        {"+": a + b, "-": a - b, "*": a * b}[operator]
        for a in (left.low, left.high)
        for b in (right.low, right.high)
    ]
    bounds = (min(corners), max(corners))
    if type_.signed and not type_.holds(*bounds):
        wrapping = f"({type_.unsigned}){left} {operator} ({type_.unsigned}){right}"
        return value(f"(({type_})({wrapping}))", type_)
    return value(f"({left} {operator} {right})", type_, bounds)


def select(condition: str, if_true: Value, if_false: Value) -> Value:
    type_ = if_true.type
    if_false = cast(if_false, type_)
    bounds = (min(if_true.low, if_false.low), max(if_true.high, if_false.high))
    chosen = value(f"({condition} ? {if_true} : {if_false})", type_.promoted, bounds)
    return cast(chosen, type_)


def masked(source: Value, mask: int) -> Value:
    """An `int` in [0, mask], whatever the source holds."""
    integer = cast(source, I32) if source.type.is_float else source
    return value(f"((i32)({integer} & {mask}))", I32, (0, mask))


def shifted_right(source: Value, amount: int) -> Value:
    bounds = (source.low >> amount, source.high >> amount)
    return value(f"({source} >> {amount})", source.type.promoted, bounds)


def clamped(source: Value, low: int, high: int) -> Value:
    floor, ceiling = constant(low, source.type), constant(high, source.type)
    text = f"({source} < {floor} ? {floor} : {source} > {ceiling} ? {ceiling} : {source})"
    return value(text, source.type.promoted, (low, high))
