"""Builds a batch of the fuzzer's kernels with and without Lanewise, and times it point by point."""

import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from measure import BENCH, CLANG, execute

sys.path.append(str(BENCH.parent / "tests" / "fuzz"))

from compiling import FUZZ_DIRECTORY
from kernel import Kernel
from programs import array_descriptions, kernels_source, parameters, preparation

FLAGS = ["-O3", "-fno-math-errno", "-w"]
INCLUDES = [f"-I{BENCH / 'timer'}", f"-I{FUZZ_DIRECTORY}"]
FIRST_ROUNDS, LATER_ROUNDS = 11, 21
# A point that is slower than this at first is timed again, at each placement.
SUSPECT = 0.88
# Bytes from the start of a cache line to each function.
PLACEMENTS = (0, 16, 32, 48, 0)
FUNCTION = re.compile(r"-- Begin function (k\d+)_.*?-- End function", re.DOTALL)
CHOICE = re.compile(r"kernels\.c:(\d+):\d+: remark: (?:vectorized with plan|kept) ([^\s:]+)")
COMMENT_OR_LABEL_NUMBER = re.compile(r"\s*#.*|(?<=\.L)([A-Za-z_]+)\d+")


@dataclass(frozen=True)
class Point:
    """Points are equal if their inputs are."""

    loop: str
    count: int
    data: str
    layout: str
    odds: float = field(compare=False)
    speed: float = field(compare=False)
    stock_nanoseconds: float = field(compare=False)


@dataclass(frozen=True)
class Loop:
    kernel: Kernel
    plans: list[str]
    is_identical: bool
    points: list[Point]


@dataclass(frozen=True)
class Setup:
    plugin: Path | None  # Without one, stock clang is timed against itself.
    march: str
    seed: int
    counts: Sequence[int]
    timer: Path


def compile_timer(scratch: Path) -> Path:
    sources = sorted((BENCH / "timer").glob("*.c"))
    execute(CLANG, "-O2", *INCLUDES, "-r", *sources, "-o", scratch / "timer.o")
    return scratch / "timer.o"


def harness_source(kernels: Sequence[Kernel]) -> str:
    lines = [
        '#include "harness.h"',
        "#define __builtin_memset tracedMemset",
        "#define __builtin_memcpy tracedMemcpy",
        "#define TEMPORARY(Type) (Type *)temporary(sizeof(Type))",
        "#define if(...) if (noteBranch(__VA_ARGS__))",
        "#pragma clang optimize off",
        '#include "kernels.c"',
    ]
    for k in kernels:
        names = parameters(k)
        lines += [
            f"struct {k.name} {{ {''.join(f'{each}; ' for each in names.values())}}};",
            f"static void prepare_{k.name}(void *to, void **arrays, i64 count,",
            "    struct Results *results) {",
            *preparation(k),
            *(f"((struct {k.name} *)to)->{name} = {name};" for name in names),
            "}",
        ]
    lines.append("#pragma clang optimize on")
    for k in kernels:
        arguments = ", ".join(f"at->{name}" for name in parameters(k))
        lines += [
            '__attribute__((no_sanitize("coverage"), aligned(64)))',
            f"static void call_{k.name}(void *function, const void *from, i64 calls) {{",
            f"  for (const struct {k.name} *at = from; calls--; at++)",
            f"    ((__typeof__(&{k.name}))function)({arguments});",
            "}",
            f'static const struct TimedKernel about_{k.name} = {{"{k.name}",',
            f"  sizeof(struct {k.name}), prepare_{k.name}, call_{k.name}, {k.name},",
            f"  {array_descriptions(k)}}};",
        ]
    table = "".join(f"&about_{k.name}, " for k in kernels)
    return "\n".join([*lines, f"const struct TimedKernel *const TimedKernels[] = {{{table}0}};\n"])


def code_by_kernel(assembly: str) -> dict[str, str]:
    """With its helpers and constants, under the number that starts its name."""
    code: dict[str, str] = defaultdict(str)
    for function in FUNCTION.finditer(assembly):
        code[function[1]] += COMMENT_OR_LABEL_NUMBER.sub(r"\1", function[0])
    return code


class Batch:
    def __init__(self, setup: Setup, kernels: Sequence[Kernel], folder: Path):
        self._setup, self._kernels, self._folder = setup, kernels, folder
        source, owners = kernels_source(kernels)
        (folder / "kernels.c").write_text(source)
        self._assembly = {"stock": self._compile()[0]}
        self._assembly["ours"], remarks = self._assembly["stock"], ""
        if setup.plugin:
            plugin = [f"-fpass-plugin={setup.plugin}", "-Rpass=lanewise"]
            self._assembly["ours"], remarks = self._compile(*plugin)
        self._plans: dict[str, list[str]] = defaultdict(list)
        for line, plan in CHOICE.findall(remarks):
            self._plans[owners.get(int(line), "")].append(plan)

        harness = folder / "harness.c"
        harness.write_text(harness_source(kernels))
        traced = ["-O1", "-w", "-fsanitize-coverage=func,trace-loads,trace-stores", *INCLUDES]
        execute(CLANG, *traced, "-fno-math-errno", "-c", harness, "-o", folder / "harness.o")
        exports = "-Wl,--export-dynamic-symbol=checkFailed"
        execute(CLANG, folder / "harness.o", setup.timer, exports, "-lm", "-o", folder / "timer")

    def measure(self) -> list[Loop]:
        stock, ours = map(code_by_kernel, self._assembly.values())
        names = {kernel.name: kernel.name.partition("_")[0] for kernel in self._kernels}
        identical = {name for name, number in names.items() if stock[number] == ours[number]}
        if not self._setup.plugin:
            identical = set()
        points = self._time(names.keys() - identical, FIRST_ROUNDS, PLACEMENTS[0])
        points = self._confirm(points) + self._time(identical, 0, PLACEMENTS[0])
        return [
            Loop(
                kernel,
                list(dict.fromkeys(self._plans[kernel.name])),
                kernel.name in identical,
                [point for point in points if point.loop == kernel.name],
            )
            for kernel in self._kernels
        ]

    def _confirm(self, points: list[Point]) -> list[Point]:
        """Gives each suspect its median speed over new processes and placements."""
        speeds: dict[Point, list[float]] = {p: [] for p in points if p.speed < SUSPECT}
        for placement in PLACEMENTS:
            for again in self._time({point.loop for point in speeds}, LATER_ROUNDS, placement):
                speeds.get(again, []).append(again.speed)
        return [replace(p, speed=statistics.median(speeds.get(p) or [p.speed])) for p in points]

    def _compile(self, *flags: str) -> tuple[str, str]:
        command = [CLANG, *FLAGS, f"-march={self._setup.march}", "-fPIC", "-fno-caret-diagnostics"]
        done = execute(*command, *flags, "-S", self._folder / "kernels.c", "-o", "-")
        return done.stdout, done.stderr

    def _library(self, build: str, placement: int) -> Path:
        library = self._folder / f"{build}{placement}.so"
        if not library.exists():
            padding = rf".p2align 6\n.skip {placement}, 0xcc\n\g<0>"
            source = library.with_suffix(".s")
            source.write_text(re.sub(r"\t\.type\t\S+,@function", padding, self._assembly[build]))
            execute(CLANG, "-shared", "-fuse-ld=lld-22", source, "-lm", "-o", library)
        return library

    def _time(self, names: Collection[str], rounds: int, placement: int) -> list[Point]:
        if not names:
            return []
        settings = [str(self._setup.seed), str(rounds), ",".join(map(str, self._setup.counts))]
        libraries = [self._library(build, placement) for build in self._assembly]
        lines = execute(self._folder / "timer", *settings, *libraries, *names).stdout.splitlines()
        return [
            Point(loop, int(count), data, layout, *map(float, figures))
            for loop, count, data, layout, *figures in (line.split("\t") for line in lines)
        ]
