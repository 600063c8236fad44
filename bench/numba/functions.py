"""Everyday Numba functions, undecorated, and their arguments for a given length."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba import prange
from numpy.typing import NDArray

Array = NDArray[Any]


def find(a: Array, wanted: int) -> int:
    for i in range(len(a)):
        if a[i] == wanted:
            return i
    return -1


def first_above(a: Array, limit: float) -> int:
    for i, x in enumerate(a):
        if x > limit:
            return i
    return -1


def has_nan(a: Array) -> bool:
    for x in a:  # noqa: SIM110
        if np.isnan(x):
            return True
    return False


def is_sorted(a: Array) -> bool:
    for i in range(len(a) - 1):  # noqa: SIM110
        if a[i] > a[i + 1]:
            return False
    return True


def mismatch(a: Array, b: Array) -> int:
    i = 0
    while i < len(a) and a[i] == b[i]:
        i += 1
    return i


def last_above(a: Array, limit: float) -> int:
    for i in range(len(a) - 1, -1, -1):
        if a[i] > limit:
            return i
    return -1


def argmin(a: Array) -> int:
    low, at = a[0], 0
    for i in range(1, len(a)):
        if a[i] < low:
            low, at = a[i], i
    return at


def largest(a: Array) -> Any:
    high = a[0]
    for x in a:
        if x > high:
            high = x
    return high


def bounds(a: Array) -> tuple[Any, Any]:
    low = high = a[0]
    for x in a:
        low = min(low, x)
        high = max(high, x)
    return low, high


def numpy_argmax(a: Array) -> Any:
    return np.argmax(a)


def numpy_max(a: Array) -> Any:
    return a.max()


def positives(a: Array) -> Array:
    out = np.empty_like(a)
    count = 0
    for x in a:
        if x > 0:
            out[count] = x
            count += 1
    return out[:count]


def running_total(a: Array) -> Array:
    out = np.empty_like(a)
    total = 0
    for i in range(len(a)):
        total += a[i]
        out[i] = total
    return out


def count_between(a: Array, low: float, high: float) -> int:
    count = 0
    for x in a:
        if low < x < high:
            count += 1
    return count


def histogram(a: Array) -> Array:
    counts = np.zeros(256, np.int64)
    for x in a:
        counts[x] += 1
    return counts


def axpy(a: Array, b: Array) -> Array:
    return 2.5 * a + b


def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def sigmoid(a: Array) -> Array:
    out = np.empty_like(a)
    for i in range(len(a)):
        out[i] = 1 / (1 + np.exp(-a[i]))
    return out


def smooth(a: Array) -> Array:
    out = np.zeros_like(a)
    for i in range(1, len(a) - 1):
        out[i] = (a[i - 1] + a[i] + a[i + 1]) / 3
    return out


def row_sums(a: Array) -> Array:
    out = np.empty(a.shape[0], a.dtype)
    for i in range(a.shape[0]):
        total = 0.0
        for j in range(a.shape[1]):
            total += a[i, j]
        out[i] = total
    return out


def nearest(points: Array, x: float, y: float) -> int:
    best, at = np.inf, -1
    for i in range(len(points)):
        distance = (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2
        if distance < best:
            best, at = distance, i
    return at


def grey(image: Array) -> Array:
    out = np.empty(len(image), np.uint8)
    for i in range(len(image)):
        out[i] = (77 * image[i, 0] + 150 * image[i, 1] + 29 * image[i, 2]) >> 8
    return out


def matmul(a: Array, b: Array) -> Array:
    out = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                out[i, j] += a[i, k] * b[k, j]
    return out


def row_peaks(a: Array) -> Array:
    out = np.empty(len(a), a.dtype)
    for i in prange(len(a)):
        high = a[i, 0]
        for j in range(a.shape[1]):
            if a[i, j] > high:
                high = a[i, j]
        out[i] = high
    return out


def each_row(callee: Callable[[Array], Any]) -> Callable[[Array], Any]:
    def total(a: Array) -> Any:
        result = 0
        for i in range(len(a)):
            result += callee(a[i])
        return result

    return total


def sample(*shape: int, dtype: str = "float64", seed: int = 0) -> Array:
    low = 0 if dtype == "uint8" else -100
    return np.random.default_rng(seed).uniform(low, 100, shape).astype(dtype)


def rows(n: int, dtype: str = "float64") -> Array:
    """A square of about n elements."""
    return sample(round(n**0.5), round(n**0.5), dtype=dtype)


@dataclass(frozen=True)
class Case:
    function: Callable[..., Any]
    arguments: Callable[[int], tuple[Any, ...]]
    options: dict[str, Any] = field(default_factory=dict)


# No search finds anything, so each reads its whole array.
CASES = [
    Case(find, lambda n: (sample(n, dtype="int32"), 1000)),
    Case(first_above, lambda n: (sample(n), 1000.0)),
    Case(has_nan, lambda n: (sample(n, dtype="float32"),)),
    Case(is_sorted, lambda n: (np.sort(sample(n)),)),
    Case(mismatch, lambda n: (sample(n, dtype="uint8"), sample(n, dtype="uint8"))),
    Case(last_above, lambda n: (sample(n), 1000.0)),
    Case(argmin, lambda n: (sample(n, dtype="float32"),)),
    Case(largest, lambda n: (sample(n),)),
    Case(bounds, lambda n: (sample(n, dtype="float32"),)),
    Case(numpy_argmax, lambda n: (sample(n),)),
    Case(numpy_max, lambda n: (sample(n),)),
    Case(positives, lambda n: (sample(n, dtype="float32"),)),
    Case(running_total, lambda n: (sample(n, dtype="int64"),)),
    Case(count_between, lambda n: (sample(n), -50.0, 50.0)),
    Case(histogram, lambda n: (sample(n, dtype="uint8"),)),
    Case(axpy, lambda n: (sample(n), sample(n, seed=1))),
    Case(dot, lambda n: (sample(n), sample(n, seed=1)), {"fastmath": True}),
    Case(sigmoid, lambda n: (sample(n),), {"fastmath": True, "error_model": "numpy"}),
    Case(smooth, lambda n: (sample(n),)),
    Case(row_sums, lambda n: (rows(n),)),
    Case(nearest, lambda n: (sample(n, 2), 1.0, 2.0)),
    Case(grey, lambda n: (sample(n, 3, dtype="uint8"),)),
    Case(matmul, lambda n: (rows(n), rows(n))),
    Case(row_peaks, lambda n: (rows(n, "float32"),), {"parallel": True}),
]
