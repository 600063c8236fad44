#!/usr/bin/env python3
"""Compare the uops that the cost model counts with the instructions that llc emits.

It does so for each body of a corpus, in stock LLVM's code and in Lanewise's, and
counts the traces that give up or are absurd. Nothing is run or timed.
"""

import argparse
import json
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import corpus
import machine_code
import traces
from measure import BENCH, CLANG, execute, positive, print_table
from reports import argument_parser

# In a shorter body, one instruction more is a large ratio and no matter.
LEAST_UOPS = 6
KINDS = ("innermost loops", "outer loops", "outside loops")


@dataclass(frozen=True)
class Comparison:
    file: str
    side: str
    # A line from count_uops.cpp.
    model: dict[str, Any]
    code: machine_code.Body

    @property
    def ratio(self) -> float:
        return float(max(1, self.model["uops"]) / max(1, self.code.uops))

    @property
    def factor(self) -> float:
        return max(self.ratio, 1 / self.ratio)

    @property
    def kind(self) -> str:
        return KINDS[0 if self.model["innermost"] else 1 if self.model["depth"] else 2]

    @property
    def where(self) -> str:
        return f"{self.model['blocks'][0]} in {self.model['function']}, {self.file}"


def build_counter(build: Path) -> Path:
    """Links count_uops.cpp with the build's model."""
    source, engine = BENCH / "count_uops.cpp", build / "src" / "liblanewise-engine.a"
    if not engine.exists():
        sys.exit(f"{engine} does not exist; scripts/demo builds it")
    counter = build / "count_uops"
    newest = max(source.stat().st_mtime, engine.stat().st_mtime)
    if not counter.exists() or counter.stat().st_mtime < newest:
        llvm = shlex.split(execute("llvm-config-22", "--cxxflags", "--ldflags", "--libs").stdout)
        flags = [*llvm, "-std=c++20", "-fno-rtti", "-w", f"-I{BENCH.parent / 'src'}"]
        execute(CLANG, "--driver-mode=g++", source, engine, *flags, "-o", counter)
    return counter


def compare(
    built: corpus.Built, counter: Path, function: str | None
) -> Iterator[tuple[dict[str, Any], machine_code.Body]]:
    """Pairs the bodies that share a block, unless the back end split, joined or moved them."""
    emitted = machine_code.bodies_in(built.assembly.read_text(errors="replace"))
    lines = execute(counter, built.bitcode, *([function] if function else [])).stdout
    for model in map(json.loads, lines.splitlines()):
        blocks = set(model["blocks"])
        found = [
            body
            for body in emitted.get(model["function"], [])
            if body.depth == model["depth"] and (not body.depth or blocks & set(body.blocks))
        ]
        if len(found) == 1 and found[0].is_countable:
            yield model, found[0]


def cell(text: str) -> str:
    return ascii(text)[1:-1].replace("|", r"\|")


def summary_row(name: str, group: list[Comparison]) -> list[str]:
    errors = sorted(one.factor - 1 for one in group)
    shares = [
        sum(one.ratio**sign > factor for one in group) / len(group)
        for factor in (1.5, 2)
        for sign in (1, -1)
    ]
    figures = [median(errors), errors[len(errors) * 9 // 10]]
    return [name, str(len(group)), *(f"{e:.0%}" for e in figures), *(f"{s:.1%}" for s in shares)]


def print_errors(bodies: list[Comparison], top: int) -> None:
    groups = {
        f"{side}, {kind}": [one for one in bodies if (one.side, one.kind) == (side, kind)]
        for kind in KINDS
        for side in ("stock", "Lanewise")
    }
    header = ["Code", "Bodies", "Median error", "90th percentile"]
    header += ["Over 1.5x", "Under 1/1.5", "Over 2x", "Under 1/2"]
    print_table(header, [summary_row(name, group) for name, group in groups.items() if group])
    for name, group in groups.items():
        if worst := sorted(group, key=lambda one: -one.factor)[:top]:
            print(f"\nThe largest errors in {name}:\n")
            print_table(
                ["Model", "llc", "Ratio", "Body"],
                [
                    [f"{c.model['uops']:.0f}", str(c.code.uops), f"{c.ratio:.2f}", cell(c.where)]
                    for c in worst
                ],
            )


def print_traces(prices: list[traces.Price], top: int) -> None:
    def side_of(price: traces.Price) -> str:
        return price.plan if price.plan in ("stock", "scalar") else "Lanewise"

    unknown = [price for price in prices if price.cycles is None]
    absurd = [price for price in prices if price.is_absurd]
    totals, *faults = (Counter(map(side_of, each)) for each in (prices, unknown, absurd))
    print("\nTraces:\n")
    print_table(
        ["Code", "Traces", "Unknown", "Absurd"],
        [
            [side, str(total), *(f"{each[side]} ({each[side] / total:.1%})" for each in faults)]
            for side, total in sorted(totals.items(), reverse=True)
        ],
    )
    rows = [
        [
            *("unknown" if c is None else f"{c:.1f}" for c in (price.cycles, price.scalar_cycles)),
            str(price.count),
            price.plan,
            cell(price.where),
        ]
        for each in (unknown, absurd)
        for price in list({price.where: price for price in each}.values())[:top]
    ]
    if rows:
        print()
        print_table(["Cycles", "Scalar", "Count", "Plan", "Region"], rows)


def print_listings(bodies: list[Comparison]) -> None:
    for one in bodies:
        print(f"== {one.side}: {one.where}: model {one.model['uops']:.1f}, llc {one.code.uops}")
        print(*(f"{uops:6.2f}{text}" for uops, text in one.model["listing"]), sep="\n")
        print(*one.code.instructions, "", sep="\n")


def parse_arguments() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "corpus",
        nargs="*",
        type=Path,
        help="C, C++ or IR files, compile_commands.json, or folders (default: bench/ and stb)",
    )
    parser.add_argument("--cpu", default="x86-64-v3", help="an x86 CPU; IR keeps any that it names")
    parser.add_argument("--top", type=positive, default=10, help="rows in each list of errors")
    parser.add_argument("--function", help="print this function's IR and assembly instead")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    sources = [each for path in args.corpus for each in corpus.sources_in(path)]
    counter = build_counter(args.build.resolve())
    plugins = {"stock": None, "Lanewise": args.build / "lib" / "lanewise-22.so"}
    args.reports.mkdir(parents=True, exist_ok=True)
    # A body counts once, however often it is inlined. It is ours if stock LLVM has none like it.
    bodies: dict[str, dict[int, Comparison]] = {side: {} for side in plugins}
    prices: list[traces.Price] = []
    for source in sources if args.corpus else corpus.default_corpus():
        try:
            builds = {
                s: corpus.build(source, args.cpu, p, args.reports) for s, p in plugins.items()
            }
        except (corpus.BuildError, OSError) as error:
            print(f"leaving out {source.path}: {error}", file=sys.stderr)
            continue
        prices += traces.prices_in(builds["Lanewise"].report, source.path.name)
        for side, built in builds.items():
            for model, code in compare(built, counter, args.function):
                one = Comparison(source.path.name, side, model, code)
                bodies[side].setdefault(model["shape"], one)
    compared = [
        one
        for one in (bodies["Lanewise"] | bodies["stock"]).values()
        if max(one.model["uops"], one.code.uops) >= LEAST_UOPS
    ]
    if not compared:
        sys.exit("the corpus has no code to compare")
    if args.function:
        print_listings(compared)
        return
    print(f"The model's uops over llc's, for {args.cpu}:\n")
    print_errors(compared, args.top)
    print_traces(prices, args.top)


if __name__ == "__main__":
    main()
