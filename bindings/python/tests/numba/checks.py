"""Comparisons with plain Numba. Any warning fails a test, so none falls back unseen."""

import numba
import numpy as np

import lanewise


def plans(function):
    """Those in the code that runs, over all signatures."""
    libraries = [each.library for each in function.overloads.values()]
    parts = [part for library in libraries for part in (library, *library.parallel_bodies)]
    return [plan for part in parts for plan in part.outcome.plans]


def both(function, **options):
    return lanewise.njit(**options)(function), numba.njit(**options)(function)


def check(function, *args, **options):
    """Compares with plain Numba, and makes sure that the code is Lanewise's."""
    ours, theirs = both(function, **options)
    np.testing.assert_equal(ours(*args), theirs(*args))
    assert plans(ours)
    return ours
