"""Calls, exceptions and reference counts are as in Numba."""

import gc
import sys

import numba
import numpy as np
import pytest
from checks import both, check, plans
from functions import argmin, each_row, find, has_nan, row_peaks, sample
from numba.core.runtime import rtsys

import lanewise

A = sample(99)
ROWS = sample(9, 99)
EXPECTED = ROWS.argmin(1).sum()


@lanewise.njit
def sorted_copy(a):
    if len(a) < 2:
        return a.copy()
    at = 0
    for i in range(len(a)):
        if a[i] < a[at]:
            at = i
    high = a[0]
    for x in a:
        high = max(high, x)
    return np.append(a[at], sorted_copy(np.delete(a, at))) if high == high else a


def doubled_until_large(a):
    out = np.empty_like(a)
    for i in range(len(a)):
        if a[i] > 200:
            raise ValueError("too large", i)
    for i in range(len(a)):
        out[i] = 2 * a[i]
    return out[1:]


def live_arrays():
    gc.collect()
    counts = rtsys.get_allocation_stats()
    return counts.mi_alloc - counts.mi_free


@pytest.mark.parametrize("callee", [lanewise, numba])
def test_callee_is_planned_in_its_caller(callee):
    caller = lanewise.njit(each_row(callee.njit(argmin)))
    assert caller(ROWS) == EXPECTED
    assert plans(caller)


def test_search_goes_along_its_row(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict")
    caller = lanewise.njit(each_row(lanewise.njit(has_nan)))
    assert caller(np.where(ROWS > 99, np.nan, ROWS)) == (ROWS > 99).any(1).sum()
    assert not any("outer" in plan for plan in plans(caller))


def test_plain_caller_gets_numbas_code():
    callee = lanewise.njit(argmin)
    with pytest.warns(lanewise.FallbackWarning, match="argmin .* caller is not") as caught:
        results = [numba.njit(each_row(callee))(ROWS) for _ in range(2)]
    assert results == [EXPECTED] * 2
    assert len(caught) == 1
    assert callee(A) == A.argmin()


def test_parallel_callee():
    callee = lanewise.njit(parallel=True)(row_peaks)
    caller = lanewise.njit(lambda a: callee(a).argmin())
    assert caller(ROWS) == ROWS.max(1).argmin()
    assert plans(caller)


def test_callee_in_parallel_loop():
    callee = lanewise.njit(argmin)

    @lanewise.njit(parallel=True)
    def total(a):
        result = 0
        for i in numba.prange(len(a)):
            result += callee(a[i])
        return result

    assert total(ROWS) == EXPECTED
    assert plans(total)


def test_recursion():
    np.testing.assert_equal(sorted_copy(A), np.sort(A))
    assert plans(sorted_copy)


def test_generator():
    def peaks(a):
        for row in a:
            yield row.argmax()

    assert list(lanewise.njit(peaks)(ROWS)) == list(ROWS.argmax(1))


def test_object_mode_block():
    def search(a):
        with numba.objmode(wanted="float64"):
            wanted = sorted(a.tolist())[3]
        for i in range(len(a)):
            if a[i] == wanted:
                return i
        return -1

    check(search, A)


def test_exception_and_reference_counts():
    def observe(function):
        good, bad = A.copy(), np.append(A, 500)
        function(good)
        before = live_arrays()
        result = function(good).tolist()
        after_result = live_arrays() - before, sys.getrefcount(good)
        with pytest.raises(ValueError) as raised:
            function(bad)
        return result, after_result, raised.value.args, live_arrays() - before, sys.getrefcount(bad)

    ours, theirs = both(doubled_until_large)
    assert observe(ours) == observe(theirs)
    assert plans(ours)


def test_stores_before_an_exception():
    def divide(a, b, out):
        for i in range(len(a)):
            out[i] = a[i] / b[i]

    with_zero = np.where(np.arange(99) == 70, 0, A)
    for error, divisors in ((ZeroDivisionError, with_zero), (IndexError, A[:50])):
        outs = np.zeros((2, 99))
        for function, out in zip(both(divide, boundscheck=True), outs, strict=True):
            with pytest.raises(error):
                function(A, divisors, out)
        np.testing.assert_equal(*outs)


def test_overlapping_arguments():
    def shift(source, out):
        for i in range(len(out)):
            out[i] = source[i] + 1

    arrays = np.zeros((2, 99))
    for function, a in zip(both(shift), arrays, strict=True):
        function(a[:-1], a[1:])
    np.testing.assert_equal(*arrays)


def test_function_as_argument():
    apply = lanewise.njit(lambda function, a: function(a, a[70]))
    assert apply(lanewise.njit(find), A) == 70
