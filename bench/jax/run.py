"""Measure the figures of docs/jax.md. Needs the Python package, and `lanewise` on PATH."""

import argparse
import itertools
import os
import statistics
import time
import warnings
from collections.abc import Callable, Sequence

import jax
import numpy as np
from functions import CASES, Case

import lanewise

NO_LIBRARY_FUSION: dict[str, str | bool] = {"xla_cpu_experimental_ynn_fusion_type": ""}
CALLS_A_TURN = 5


def median_microseconds(
    variants: Sequence[Callable[[jax.Array], jax.Array]], x: jax.Array, seconds: float
) -> list[float]:
    """The variants take turns in every order: each leaves the heap and the caches to the next."""
    times: list[list[float]] = [[] for _ in variants]
    orders = itertools.cycle(itertools.permutations(zip(variants, times, strict=True)))
    deadline = time.perf_counter() + seconds
    while not times[0] or time.perf_counter() < deadline:
        for variant, own_times in next(orders):
            for _ in range(CALLS_A_TURN):
                start = time.perf_counter()
                variant(x).block_until_ready()
                own_times.append(time.perf_counter() - start)
    return [1e6 * statistics.median(each) for each in times]


def measure(case: Case, seconds: float) -> list[str]:
    largest = 255 if case.dtype == "uint8" else 1
    x = jax.device_put(np.random.default_rng(0).uniform(0, largest, case.shape).astype(case.dtype))
    lowered = lanewise.jit(case.function).lower(x)
    variants = [
        jax.jit(case.function).lower(x).compile(),
        jax.jit(case.function).lower(x).compile(NO_LIBRARY_FUSION),
        lowered.compile(),
    ]
    expected, _, actual = (variant(x) for variant in variants)
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4, err_msg=case.name)
    default, unfused, ours = median_microseconds(variants, x, seconds)
    kernels = lowered.as_text().count("custom_call @lanewise_")
    return [
        case.name,
        f"{x.dtype.kind}{8 * x.itemsize}[{','.join(map(str, case.shape))}]",
        str(kernels or "falls back"),
        *(f"{each:.0f}" for each in (default, unfused, ours)),
        *(f"{each / ours:.2f}x" for each in (default, unfused)),
    ]


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    names = list(dict.fromkeys(case.name for case in CASES))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(names)}")
    parser.add_argument("--threads", type=int, choices=range(1, len(cpus) + 1), default=len(cpus))
    parser.add_argument("--seconds", type=float, default=0.7, help="to time each function for")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no function is named {', '.join(sorted(unknown))}")

    # XLA sizes its pool by the CPUs that it may use when it starts.
    os.sched_setaffinity(0, cpus[: options.threads])
    warnings.filterwarnings("ignore", ".*every kernel is left to XLA", lanewise.FallbackWarning)
    print(f"JAX {jax.__version__}, threads: {options.threads}. Median microseconds a call.\n")
    header = ["Function", "Input", "Kernels", "JAX", "No fusion", "Lanewise"]
    header += ["Against JAX", "Against no fusion"]
    print_row(header)
    print_row(["---"] * len(header))
    for case in CASES:
        if case.name in (options.names or names):
            print_row(measure(case, options.seconds))


if __name__ == "__main__":
    main()
