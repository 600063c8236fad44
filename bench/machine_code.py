"""The instructions of each loop in llc's x86 assembly."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from mca import INSTRUCTION

FUNCTION = re.compile(r'^(?!\.LBB)\S.*:\s+# @"?(.+?)"?$')
BLOCK = re.compile(r"^(?:\.L(BB\d+_\d+)|# %bb\.\d+):")
BLOCK_NAME = re.compile(r"# %(?!bb\.)(.+)$")
# The renamer does these, or they belong to the calling convention.
FREE = re.compile(
    r"\t(nop|vzeroupper|push|pop[qlw]|ret|jmp\t\.|ud2"
    r"|mov[lq]\t%[re]\w+, %[re]\w+$|v?mov(ap[sd]|dqa\d*)\t%.mm\d+, %.mm\d+$)"
)
# They cross between the kinds of register, or update memory.
TWO_UOPS = re.compile(
    r"\t(v?pinsr.\t\$\d+, %|v?pextr|v?extractps|v?cvt(si2s.|t?s.2si)\w?\t%"
    r"|(add|sub|and|x?or|inc|dec|neg|not)[bwlq]\t.*\)$)"
)
# The model has cycles for these, from a profile.
PRICED_IN_CYCLES = re.compile(r"\t(call|rep|vp?gather|vp?scatter)|\tjmp\t[^.*]")
FUSES_WITH_BRANCH = re.compile(r"\t(cmp|test)[bwlq]\t")


@dataclass
class Body:
    """A loop's own blocks, or a function's outside its loops."""

    depth: int = 0
    # As the IR names them.
    blocks: list[str] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)

    @property
    def uops(self) -> int:
        """Issue slots: an instruction takes one, with its memory operand."""
        counted = [line for line in self.instructions if not FREE.match(line)]
        pairs = pairwise(counted)
        fused = sum(bool(FUSES_WITH_BRANCH.match(a)) and b.startswith("\tj") for a, b in pairs)
        return len(counted) + sum(bool(TWO_UOPS.match(line)) for line in counted) - fused

    @property
    def is_countable(self) -> bool:
        return not any(map(PRICED_IN_CYCLES.match, self.instructions))


def bodies_in(assembly: str) -> dict[str, list[Body]]:
    """By function."""
    functions: defaultdict[str, defaultdict[str | None, Body]] = defaultdict(
        lambda: defaultdict(Body)
    )
    function, label, loop, name = "", None, None, None
    for line in assembly.splitlines():
        if start := FUNCTION.match(line):
            function = start[1]
        elif start := BLOCK.match(line):
            label, loop, name = start[1], None, None
        if INSTRUCTION.match(line):
            body = functions[function][loop]
            body.instructions.append(line.partition("#")[0].rstrip())
            body.blocks += [name] if name else []
            name = None
        elif named := BLOCK_NAME.search(line):
            name = named[1]
        elif place := re.search(r"(?:Loop Header:|in Loop: Header=(\w+)) Depth=(\d+)", line):
            loop = place[1] or label
            functions[function][loop].depth = int(place[2])
    return {function: list(bodies.values()) for function, bodies in functions.items()}
