"""What the benchmarks share: building cases, timing them, and printing tables."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
CLANG = "clang-22"
SCALAR = [CLANG, "-fno-vectorize", "-fno-slp-vectorize"]
# Aligned, so that where a function happens to land does not decide its speed.
LIBRARY_FLAGS = ["-shared", "-fPIC", "-falign-functions=64", f"-I{BENCH}"]


@dataclass(frozen=True)
class Builds:
    """Shared libraries of one case, by compiler. The first is the reference."""

    libraries: dict[str, Path]
    plans: list[str]
    tolerance: float = 0

    @property
    def plan_names(self) -> str:
        return ", ".join(f"`{plan}`" for plan in self.plans) or "left to LLVM"


@dataclass(frozen=True)
class Timing:
    """One build's best time in each of several processes, in nanoseconds."""

    runs: Sequence[float]

    @property
    def best(self) -> float:
        return min(self.runs)

    @property
    def noise(self) -> float:
        return max(self.runs) / self.best - 1


@dataclass(frozen=True, order=True)
class Usage:
    """What a process took. Time on a CPU is steadier than time on the clock."""

    seconds: float
    peak_kilobytes: int


def usage_of(command: Sequence[str], quiet: bool = False) -> Usage:
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL if quiet else None)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(used.ru_utime + used.ru_stime, used.ru_maxrss)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--build", type=Path, default=BENCH.parent / "build", help="Lanewise's build directory"
    )
    parser.add_argument("--milliseconds", type=positive, default=300, help="timing a case a run")
    parser.add_argument("--runs", type=positive, default=3, help="processes to time a case in")
    return parser


def execute(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a command, and ends the benchmark with its diagnostics if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}; scripts/demo installs and builds it")
    if done.returncode:
        line = shlex.join(map(str, command))
        sys.exit(f"failed with status {done.returncode}: {line}\n{done.stderr.rstrip()}")
    return done


def flags_of(case: Path) -> list[str]:
    line = re.search(r"^// flags:(.*)", case.read_text(), re.MULTILINE)
    return shlex.split(line[1]) if line else []


def plans_in(remarks: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"vectorized with plan ([^\s:]+)", remarks)))


def measure(
    cases: Sequence[Builds], scratch: Path, milliseconds: int, runs: int
) -> list[dict[str, Timing]]:
    """Checks every build against its case's reference, and times it."""
    harness = scratch / "harness"
    execute(CLANG, "-O2", "-rdynamic", BENCH / "harness.c", "-lm", "-o", harness)
    times: list[dict[str, list[float]]] = [{name: [] for name in c.libraries} for c in cases]
    # Runs of one case are far apart, to outlast a noisy spell.
    for _ in range(runs):
        for case, case_times in zip(cases, times, strict=True):
            done = execute(
                harness, str(milliseconds), str(case.tolerance), *case.libraries.values()
            )
            for build_times, line in zip(case_times.values(), done.stdout.split(), strict=True):
                build_times.append(float(line))
    return [{name: Timing(each) for name, each in case_times.items()} for case_times in times]


def host_cpu() -> str:
    """The CPU's name, with LLVM's for it, since virtual machines are vague."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    llvm_name = execute("llc-22", "--version").stdout.partition("Host CPU:")[2].split()[0]
    return f"{model[1]} ({llvm_name})" if model else llvm_name


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
