"""What llvm-mca predicts for one run() of a case, given how often each block really runs.

An innermost loop is simulated along its usual path. Any other block costs its throughput.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from measure import BENCH, CLANG, LIBRARY_FLAGS, execute

ITERATIONS = 200
BLOCK_START = re.compile(r"^(?:\.L(BB\d+_\d+)|# %bb\.\d+):")
INSTRUCTION = re.compile(r"^\t[a-z{]")
# It must leave the flags and the red zone alone.
COUNT_BLOCK = """\
\tmovq %rax, saved_register(%rip)
\tmovq block_counts+{0}(%rip), %rax
\tleaq 1(%rax), %rax
\tmovq %rax, block_counts+{0}(%rip)
\tmovq saved_register(%rip), %rax"""


@dataclass
class Block:
    label: str | None
    # The label of the header of the loop that it is directly in.
    loop: str | None = None
    heads_innermost: bool = False
    instructions: list[str] = field(default_factory=list)
    count: int = 0


def instrument(assembly: str) -> tuple[str, list[Block]]:
    lines: list[str] = []
    blocks: list[Block] = []
    for line in assembly.splitlines():
        lines.append(line)
        if start := BLOCK_START.match(line):
            lines.append(COUNT_BLOCK.format(8 * len(blocks)))
            blocks.append(Block(start[1]))
        if not blocks:
            continue
        if "Inner Loop Header" in line:
            blocks[-1].loop, blocks[-1].heads_innermost = blocks[-1].label, True
        elif member := re.search(r"in Loop: Header=(\w+)", line):
            blocks[-1].loop = member[1]
        elif INSTRUCTION.match(line):
            blocks[-1].instructions.append(line)
    return "\n".join(lines) + "\n", blocks


def counted_blocks(compile_case: list[str], link_flags: list[str], scratch: Path) -> list[Block]:
    """The blocks that run, with their counts."""
    source, library, counts = scratch / "case.s", scratch / "case.so", scratch / "counts"
    flags = [*LIBRARY_FLAGS, "-Qunused-arguments"]
    execute(*compile_case, *flags, "-Drun=counted_run", "-S", "-o", source)
    counting, blocks = instrument(source.read_text())
    source.write_text(counting)
    counter = [str(BENCH / "block_counter.c"), f"-DBLOCKS={len(blocks)}"]
    execute(CLANG, *flags, source, *counter, *link_flags, "-lm", "-o", library)
    harness = scratch / "harness"
    if not harness.exists():
        execute(CLANG, "-O2", "-rdynamic", BENCH / "harness.c", "-lm", "-o", harness)
    execute("env", f"BLOCK_COUNTS={counts}", harness, "0", "0", library)
    for block, count in zip(blocks, counts.read_text().split(), strict=True):
        block.count = int(count)
    return [block for block in blocks if block.count and block.instructions]


def predicted_cycles(blocks: list[Block], scratch: Path) -> float:
    trips = {block.label: block.count for block in blocks if block.heads_innermost}
    paths: defaultdict[str | None, list[str]] = defaultdict(list)
    others = []
    for block in blocks:
        if block.loop in trips and 2 * block.count > trips[block.loop]:
            paths[block.loop] += block.instructions
        else:
            others.append(block)
    pieces = [*paths.values(), *(block.instructions for block in others)]
    source = scratch / "pieces.s"
    source.write_text(
        "".join("\n".join(["# LLVM-MCA-BEGIN", *piece, "# LLVM-MCA-END\n"]) for piece in pieces)
    )
    options = [f"--iterations={ITERATIONS}", "--call-latency=1", "--json"]
    options += ["--skip-unsupported-instructions=any", "--all-views=0", "--summary-view"]
    regions = json.loads(execute("llvm-mca-22", "-mcpu=native", *options, source).stdout)
    summaries = [region["SummaryView"] for region in regions["CodeRegions"]]
    cycles = [trips[loop] * summaries.pop(0)["TotalCycles"] / ITERATIONS for loop in paths]
    cycles += [block.count * summaries.pop(0)["BlockRThroughput"] for block in others]
    return float(sum(cycles))
