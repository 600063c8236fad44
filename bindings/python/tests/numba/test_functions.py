"""The benchmark's functions give Numba's results."""

import numpy as np
import pytest
from checks import both, plans
from functions import CASES, argmin, first_above, sample

LENGTHS = (1, 2, 3, 7, 16, 33, 64, 131, 1000)
WITHOUT_PLAN = {"histogram", "positives", "sigmoid"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.function.__name__)
def test_function(case):
    ours, theirs = both(case.function, **case.options)
    tolerance = 1e-9 if case.options.get("fastmath") else 0
    for length in LENGTHS:
        args = case.arguments(length)
        np.testing.assert_allclose(ours(*args), theirs(*args), rtol=tolerance)
    assert plans(ours) or case.function.__name__ in WITHOUT_PLAN


def test_every_position_and_stride():
    ours, theirs = both(first_above)
    for at in range(70):
        a = sample(70)
        a[at] = 500
        for view in (a, a[::2], a[::-1], a[at:at]):
            assert ours(view, 200.0) == theirs(view, 200.0)


def test_ties_and_nans():
    ours, theirs = both(argmin)
    random = np.random.default_rng(0)
    for length in range(1, 200):
        a = random.choice([np.nan, -0.0, 0.0, 1.0, np.inf], length)
        assert ours(a) == theirs(a)


def test_vector_math():
    def exponentials(a):
        out = np.empty_like(a)
        for i in range(len(a)):
            out[i] = np.exp(a[i])
        return out

    ours, theirs = both(exponentials, fastmath=True)
    np.testing.assert_allclose(ours(sample(99)), theirs(sample(99)), rtol=1e-14)
    assert "_ZGV" in ours.inspect_llvm(ours.signatures[0])
