"""A plan, as "dump=plans" prints it, in SMT-LIB. One lane is enough: no node here sees another."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

NODE = re.compile(r"n(\d+) = (\S+)(?: (\w+))? i(\d+) ?(.*)")
PREMISE = re.compile(r"given \(?(?:(-?\d+) \+ )?(%\w+)\)? ule (\d+)")
CARRY = re.compile(r"carry \w+ n(\d+) from n\d+ next n(\d+)(?: with ([n\d ]+) ([a-z ]+))?")
SAME_IN_SMT = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem"}
EXTREMA = {"llvm.smin": "bvslt", "llvm.smax": "bvsgt", "llvm.umin": "bvult", "llvm.umax": "bvugt"}
# The operation, what it adds, and how far it then shifts, for lanes of so many bits.
SCALED = {
    "mulhigh": lambda bits: ("bvmul", 0, bits),
    "mulround": lambda bits: ("bvmul", 1 << (bits - 2), bits - 1),
    "halfsum": lambda _: ("bvadd", 0, 1),
    "average": lambda _: ("bvadd", 1, 1),
}
SATURATING = re.compile(r"llvm\.([su])(add|sub)\.sat")
MOST_BYTE_GAIN = 127


@dataclass(frozen=True)
class Term:
    text: str
    bits: int

    def __str__(self) -> str:
        return self.text

    def resized(self, bits: int, *, signed: bool) -> Term:
        if bits <= self.bits:
            return Term(f"((_ extract {bits - 1} 0) {self})", bits)
        return Term(f"((_ {'sign' if signed else 'zero'}_extend {bits - self.bits}) {self})", bits)


def number(value: int, bits: int) -> Term:
    return Term(f"(_ bv{value % 2**bits} {bits})", bits)


def saturated(operation: str, x: Term, y: Term, *, signed: bool) -> str:
    wide = x.bits + 2
    exact = f"(bv{operation} {x.resized(wide, signed=signed)} {y.resized(wide, signed=signed)})"
    least = -(1 << (x.bits - 1)) if signed else 0
    low, high = number(least, wide), number(least + (1 << x.bits) - 1, wide)
    clamped = f"(ite (bvslt {exact} {low}) {low} (ite (bvsgt {exact} {high}) {high} {exact}))"
    return Term(clamped, wide).resized(x.bits, signed=signed).text


def narrow_term(form: str, x: Term, y: Term, bits: int) -> str:
    left = x.resized(bits, signed=form == "signed")
    right = y.resized(bits, signed=form in ("signed", "mixed"))
    if form == "distance":
        return f"(ite (bvult {left} {right}) (bvsub {right} {left}) (bvsub {left} {right}))"
    return f"(bvmul {left} {right})"


@dataclass
class Formula:
    leaves: dict[str, int] = field(default_factory=dict)
    # What the plan tests before it runs, and what keeps its shifts from being poison.
    premises: list[str] = field(default_factory=list)
    # What the instructions that its nodes become need, if they are to do the same.
    duties: list[str] = field(default_factory=list)
    stored: str = ""

    def leaf(self, name: str, bits: int) -> Term:
        self.leaves[f"|{name}|"] = bits
        return Term(f"|{name}|", bits)

    def _scaled(self, name: str, x: Term, y: Term) -> str:
        combine, bias, shift = SCALED[name[1:]](x.bits)
        left, right = (part.resized(2 * x.bits, signed=name[0] == "s") for part in (x, y))
        if name == "smulround":
            least = number(1 << (x.bits - 1), x.bits)
            self.duties.append(f"(not (and (= {x} {least}) (= {y} {least})))")
        exact = f"(bvadd ({combine} {left} {right}) {number(bias, left.bits)})"
        return f"((_ extract {shift + x.bits - 1} {shift}) {exact})"

    def _dot(self, bits: int, operands: list[Term]) -> str:
        values = [x.resized(bits, signed=bits > 16) for x in operands[::2]]
        weights = [w.resized(bits, signed=True) for w in operands[1::2]]
        if bits == 16:
            sizes = " ".join(f"(ite (bvslt {w} {number(0, 16)}) (bvneg {w}) {w})" for w in weights)
            self.duties.append(f"(bvule (bvadd {sizes}) {number(MOST_BYTE_GAIN, 16)})")
        products = " ".join(f"(bvmul {x} {w})" for x, w in zip(values, weights, strict=True))
        return f"(bvadd {products})"

    def compute(self, name: str, holds: str | None, bits: int, operands: list[Term]) -> str:
        x, y = operands[0], operands[-1]
        if name in SAME_IN_SMT:
            return f"(bv{name} {x} {y})"
        if name in ("zext", "sext", "trunc"):
            return x.resized(bits, signed=name == "sext").text
        if name == "icmp":
            return f"(ite ({'=' if holds == 'eq' else f'bv{holds}'} {x} {y}) #b1 #b0)"
        if name == "select":
            return f"(ite (= {x} #b1) {operands[1]} {y})"
        if name in EXTREMA:
            return f"(ite ({EXTREMA[name]} {x} {y}) {x} {y})"
        if name == "llvm.abs":
            return f"(ite (bvslt {x} {number(0, bits)}) (bvneg {x}) {x})"
        if match := SATURATING.fullmatch(name):
            return saturated(match[2], x, y, signed=match[1] == "s")
        return self._dot(bits, operands) if name == "dot" else self._scaled(name, x, y)


def formula_of(plan: str, *, is_source: bool, sum_bits: int) -> Formula:
    """Of what the plan stores, or else of the term that it adds to its sum."""
    found, nodes = Formula(), {match[1]: match for match in NODE.finditer(plan)}

    def term(node: str) -> Term:
        _, name, holds, width, rest = nodes[node].groups()
        bits = int(width)
        if name == "carried":
            return number(0, bits)
        if name == "load" or rest.startswith("%"):
            return found.leaf(rest, bits)
        if name == "input":
            return number(0 if rest == "false" else int(rest), bits)
        operands = [term(each) for each in re.findall(r"\bn(\d+)", rest)]
        if name in ("shl", "lshr", "ashr"):
            is_defined = f"(bvult {operands[1]} {number(bits, bits)})"
            (found.premises if is_source else found.duties).append(is_defined)
        text = operands[0].text if name == "store" else found.compute(name, holds, bits, operands)
        return Term(text, bits)

    if not (carry := CARRY.search(plan)):
        (store,) = (node for node, match in nodes.items() if match[2] == "store")
        found.stored = term(store).text
    elif carry[3]:
        sides = [term(node) for node in re.findall(r"\d+", carry[3])]
        pieces = zip(carry[4].split(), sides[::2], sides[1::2], strict=True)
        terms = " ".join(narrow_term(*piece, sum_bits) for piece in pieces)
        found.stored = f"(bvadd {number(0, sum_bits)} {terms})"
    else:
        found.stored = term(carry[2]).text
    for offset, name, most in PREMISE.findall(plan):
        shifted = f"(bvadd {found.leaf(name, 32)} {number(int(offset or 0), 32)})"
        found.premises.append(f"(bvule {shifted} {number(int(most), 32)})")
    return found


def refutation(source: Formula, rewritten: Formula) -> str:
    """Satisfiable if some input lets the rewritten plan store another value."""
    leaves = (source.leaves | rewritten.leaves).items()
    claims = " ".join([f"(= {source.stored} {rewritten.stored})", *rewritten.duties])
    lines = [f"(declare-const {name} (_ BitVec {bits}))" for name, bits in leaves]
    lines += [f"(assert {premise})" for premise in source.premises + rewritten.premises]
    return "\n".join([*lines, f"(assert (not (and {claims})))", "(check-sat)", "(reset)"])
