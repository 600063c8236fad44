"""Measure the figures of docs/numba.md. Needs the Python package, and `lanewise` on PATH."""

import argparse
import statistics
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba
import numpy as np
from functions import CASES, argmin, each_row, has_nan, largest, sample

import lanewise

LENGTHS = (4, 16, 100, 1000, 100_000)
SECONDS_A_TURN = 0.0005


@dataclass(frozen=True)
class Pair:
    name: str
    theirs: Any
    ours: Any
    arguments: Callable[[int], tuple[Any, ...]]
    tolerance: float = 0


def pairs() -> Iterator[Pair]:
    for case in CASES:
        theirs, ours = (host.njit(**case.options)(case.function) for host in (numba, lanewise))
        tolerance = 1e-9 if case.options.get("fastmath") else 0
        yield Pair(case.function.__name__, theirs, ours, case.arguments, tolerance)
    # Here no call from Python hides what a short row costs.
    for callee in (argmin, has_nan, largest):
        theirs, ours = (host.njit(each_row(host.njit(callee))) for host in (numba, lanewise))
        name = f"{callee.__name__}_of_rows"
        yield Pair(name, theirs, ours, lambda n: (sample(10**5 // n, n, dtype="float32"),))


def speedup(pair: Pair, length: int, seconds: float) -> float:
    """The median over short turns, in which the two alternate."""
    arguments = pair.arguments(length)
    theirs, ours = partial(pair.theirs, *arguments), partial(pair.ours, *arguments)
    np.testing.assert_allclose(ours(), theirs(), rtol=pair.tolerance, err_msg=pair.name)
    calls = 1 + int(SECONDS_A_TURN / min(timeit.repeat(theirs, number=1)))
    timers = [timeit.Timer(each) for each in (theirs, ours, ours, theirs)]
    ratios: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(ratios) < 3 or time.perf_counter() < deadline:
        a, b, c, d = (timer.timeit(calls) for timer in timers)
        ratios.append((a + d) / (b + c))
    return statistics.median(ratios)


def seconds_to_compile(function: Any) -> float:
    """The second time, when Numba has compiled the parts of NumPy that it uses."""
    start = time.perf_counter()
    function.recompile()
    return time.perf_counter() - start


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    everything = {pair.name: pair for pair in pairs()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(everything)}")
    parser.add_argument("--seconds", type=float, default=0.1, help="to time each length for")
    options = parser.parse_args()
    if unknown := set(options.names) - set(everything):
        parser.error(f"no function is named {', '.join(sorted(unknown))}")

    print(f"Numba {numba.__version__}. Lanewise's speed against Numba's, by length.\n")
    header = ["Function", "Code", *(f"{n:,}" for n in LENGTHS), "Compiling, ms"]
    print_row(header)
    print_row(["---"] * len(header))
    results = []
    for name in options.names or everything:
        pair = everything[name]
        ratios = [speedup(pair, length, options.seconds) for length in LENGTHS]
        results += [(ratio, name, n) for ratio, n in zip(ratios, LENGTHS, strict=True)]
        verdict = lanewise.explain(pair.ours, *pair.arguments(4)).partition("\n")[0]
        code = "Lanewise" if "Lanewise's code" in verdict else "Numba"
        times = (f"{1e3 * seconds_to_compile(each):.0f}" for each in (pair.theirs, pair.ours))
        print_row([name, code, *(f"{ratio:.2f}x" for ratio in ratios), " to ".join(times)])
    print("\nWorst: {:.2f}x, {} at {:,}".format(*min(results)))


if __name__ == "__main__":
    main()
