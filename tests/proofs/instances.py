"""Each rule of the narrowing strategies, at each width, signedness and shift that it takes.

An expression is a tuple of an LLVM operation and its operands, on i32. A leaf is a number, an
element such as "u8 a" or "s16 b", or a parameter such as "%w".
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

Expression = int | str | tuple


@dataclass(frozen=True)
class Instance:
    rule: str
    value: Expression
    stored_bits: int
    # What some plan must hold, so that a rule which stops firing is not taken for proved.
    evidence: str
    # Whether the values are added up in stored_bits, and not stored.
    is_summed: bool = False


def clamp(value: Expression, low: int, high: Expression) -> Expression:
    return ("smin", ("smax", value, low), high)


def _plain_arithmetic() -> Iterator[Instance]:
    for sign, bits in product("us", (8, 16)):
        a, b = f"{sign}{bits} a", f"{sign}{bits} b"
        for name in ("add", "sub", "mul", "and", "or", "xor"):
            yield Instance("low bits", (name, a, b), bits, f"{name} i{bits}")
        for name in ("smin", "smax", "umin", "umax"):
            yield Instance("extremum", (name, a, b), bits, f"{name[1:]} i{bits}")
        for holds in ("eq", "slt", "sge", "ult", "uge"):
            chosen = ("select", (f"icmp {holds}", a, b), a, 7)
            yield Instance("comparison", chosen, bits, f"select i{bits}")
        yield Instance("distance", ("abs", ("sub", a, b)), bits, f"sub i{bits}")
        for name, amount in product(("shl", "lshr", "ashr"), range(1, bits)):
            yield Instance("shift", (name, a, amount), bits, f" i{bits} n")
    yield Instance("magnitude", ("abs", "s16 a"), 16, "abs i16")
    for name in ("udiv", "urem"):
        yield Instance("division", (name, "u8 a", 7), 8, f"{name} i8")
    for name in ("shl", "ashr"):
        yield Instance("long shift", (name, "s16 a", "%amount"), 16, " i16 n")


def _products() -> Iterator[Instance]:
    for sign, shift in (("s", "ashr"), ("u", "lshr")):
        high = f"{sign}mulhigh"
        for amount in range(16, 32):
            both = (shift, ("mul", f"{sign}16 a", f"{sign}16 b"), amount)
            yield Instance("high product", both, 16, high)
        for amount in range(8, 16):
            small = (shift, ("mul", f"{sign}16 a", 101), amount)
            yield Instance("high product, by a small factor", small, 16, high)
        for amount in range(8, 16):
            byte = (shift, ("mul", f"{sign}8 a", 19077), amount)
            yield Instance("high product of a byte", byte, 16, high)
    for amount in range(1, 16):
        half = 1 << (amount - 1)
        yield Instance("rounding shift", ("ashr", ("add", "s16 a", half), amount), 16, "smulround")
        for factor in (2 * half - 1, 1 - 2 * half) if amount > 1 else ():
            rounded = ("ashr", ("add", ("mul", "s16 a", factor), half), amount)
            yield Instance("rounded product", rounded, 16, "smulround")
    rounded = ("ashr", ("add", ("mul", "s16 a", "s8 b"), 1 << 14), 15)
    yield Instance("rounded product", rounded, 16, "smulround")


def _sums() -> Iterator[Instance]:
    for sign, bits, bias in product("us", (8, 16), (0, 1)):
        total = ("add", ("add", f"{sign}{bits} a", f"{sign}{bits} b"), bias)
        name = f"{sign}{'average' if bias else 'halfsum'} i{bits}"
        yield Instance("half a sum", ("ashr", total, 1), bits, name)
    for amount in range(2, 16):
        half = 1 << (amount - 1)
        for total in (
            ("add", ("add", "s16 a", "s16 b"), half),
            ("add", ("add", "s16 a", half), "s16 b"),
            ("add", ("add", "s16 a", "s16 b"), half + 1),
        ):
            clamped = clamp(("ashr", total, amount), 0, 255)
            yield Instance("rounded sum", clamped, 8, "smulround")


def _dots() -> Iterator[Instance]:
    def weighted(kind: str, *weights: Expression) -> Expression:
        total: Expression = 32
        for name, weight in zip("abcd", weights, strict=False):
            total = ("add", ("mul", f"{kind} {name}", weight), total)
        return total

    for weights in ((5, 59), (-4, 64, 7), (100, -27)):
        filtered = clamp(("ashr", weighted("u8", *weights), 6), 0, 255)
        yield Instance("dot of bytes", filtered, 8, "dot i16")
    for kind, weights in product(("s16", "u16"), ((3, 5), (-32768, 9))):
        yield Instance("dot of words", ("ashr", weighted(kind, *weights), 6), 32, "dot i32")
    difference = ("add", ("shl", "u8 a", 4), ("mul", ("sub", "u8 b", "u8 a"), 5))
    yield Instance("weights of a difference", ("lshr", difference, 4), 8, "dot i16")
    for top_first in (False, True):
        total = ("add", "s16 a", ("shl", "s16 b", 3))
        clamped = ("smax", ("smin", total, "%top"), 0) if top_first else clamp(total, 0, "%top")
        yield Instance("clamp to a run-time bound", clamped, 16, "umin i16")


def _invariants() -> Iterator[Instance]:
    for kind in ("u8", "s8", "u16", "s16"):
        a, bits = f"{kind} a", int(kind[1:])
        for holds in ("eq", "sgt", "ult"):
            chosen = ("select", (f"icmp {holds}", a, "%top"), a, 7)
            yield Instance("small threshold", chosen, bits, "given")
        for name in ("smin", "smax", "umin"):
            yield Instance("small bound", (name, a, "%top"), bits, "given")
    for name in ("add", "sub"):
        yield Instance("small offset", clamp((name, "u8 a", "%top"), 0, 255), 8, "given")
    weighted = ("ashr", ("add", ("mul", "u8 a", "%top"), 32), 6)
    yield Instance("small weight", clamp(weighted, 0, 255), 8, "given")


def _parts() -> Iterator[Instance]:
    for kind in ("u8", "s8"):
        total = ("add", ("add", ("mul", f"{kind} a", 77), ("mul", f"{kind} b", 150)), 128)
        yield Instance("narrow beginning", ("ashr", total, 8), 32, "narrowpart")
    for amount in range(1, 9):
        minus_three = (1 << (16 + amount)) - 3
        total = ("add", ("mul", "u8 a", 5), ("mul", "u8 b", minus_three))
        yield Instance("restored sign", ("lshr", total, amount), 16, "ashr i16")


def _saturation() -> Iterator[Instance]:
    for name, bits in product(("add", "sub"), (8, 16)):
        signed = clamp((name, f"s{bits} a", f"s{bits} b"), -100, 100)
        yield Instance("saturating sum", signed, bits, f"s{name}.sat i{bits}")
        unsigned = clamp((name, f"u{bits} a", f"u{bits} b"), 0, 200)
        yield Instance("saturating sum", unsigned, bits, f"u{name}.sat i{bits}")
    less = clamp(("add", "u16 a", -17685), 0, 16383)
    yield Instance("saturating sum", ("lshr", less, 6), 8, "usub.sat i16")
    total = ("add", "u8 a", "s16 b")
    for shift, top in ((0, 255), (0, 100), (6, 16383)):
        side = ("select", ("icmp slt", total, 0), 0, top >> shift)
        inside = ("lshr", total, shift) if shift else total
        ones = ("ashr", ("xor", total, -1), 31) if top >> shift == 255 else side
        for chosen in (
            ("select", ("icmp ugt", total, top), ones, inside),
            ("select", ("icmp ult", total, top + 1), inside, side),
        ):
            yield Instance("clamp with one test", chosen, 8, "sadd.sat i16")


def _choices() -> Iterator[Instance]:
    def scaled(name: str) -> Expression:
        return ("lshr", ("mul", (name, "u16 b", "s16 a"), 5), 3)

    for holds, bound in (("sgt", 0), ("sgt", -1), ("slt", 0), ("slt", 1), ("sgt", 1)):
        sides = (scaled("add"), ("sub", 0, scaled("sub")))[:: 1 if holds == "sgt" else -1]
        evidence = "share" if (holds, bound) == ("sgt", 1) else "abs"
        chosen = ("select", (f"icmp {holds}", "s16 a", bound), *sides)
        yield Instance("shared steps", chosen, 32, evidence)
    for factor in (3, 257, 32769):
        high = ("lshr", ("mul", ("add", "u16 a", "u16 b"), factor), 16)
        yield Instance("high product of a sum", high, 16, "umulhigh")


def _terms_of_sums() -> Iterator[Instance]:
    terms: list[Expression] = ["u8 a", "s8 a", "u16 a", "s16 a"]
    terms += [("abs", ("sub", "u8 a", "u8 b")), ("abs", ("sub", "s8 a", "s8 b"))]
    terms += [("mul", f"{x} a", f"{y} b") for x, y in product(("u8", "s8"), repeat=2)]
    terms += [("mul", "s16 a", "s16 b"), ("mul", ("sub", "u8 a", "u8 b"), "u8 c")]
    for term in terms:
        yield Instance("term of a sum", term, 32, "narrowsum", is_summed=True)
    for factor in (3, -5, 257, -32767):
        mixed = ("mul", "u16 a", factor)
        yield Instance("mixed words, for x86", mixed, 32, "narrowsum", is_summed=True)
    for term in ("u8 a", "u16 a", "s16 a", ("mul", "u8 a", "s8 b")):
        yield Instance("term of a long sum", term, 64, "narrowsum", is_summed=True)


def instances() -> list[Instance]:
    families = [_plain_arithmetic, _products, _sums, _dots, _invariants, _parts]
    families += [_saturation, _choices, _terms_of_sums]
    return [instance for family in families for instance in family()]
