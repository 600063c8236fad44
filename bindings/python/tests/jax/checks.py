"""Inputs, and comparisons with plain JAX. Any warning fails a test, so none falls back unseen."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import lanewise

ROWS = (1301, 7)


def sample(*shape, dtype="float32", seed=0):
    values = np.random.default_rng([seed, *shape]).uniform(-1, 1, shape)
    if jnp.issubdtype(dtype, jnp.complexfloating):
        values = values + 1j * np.flip(values)
    elif jnp.issubdtype(dtype, jnp.bool_):
        values = values > 0.6
    elif jnp.issubdtype(dtype, jnp.integer):
        values = (values * 120).astype("int64")
    return jnp.asarray(values.astype(jnp.dtype(dtype)))


def row_energy(x):
    return (x * x).sum(-1)


def assert_same(actual, expected):
    """Floats may be summed in another order."""
    assert jax.tree.structure(actual) == jax.tree.structure(expected)
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert jax.typeof(ours) == jax.typeof(theirs)
        if jnp.issubdtype(theirs.dtype, jnp.inexact):
            tolerance = float(jnp.finfo(theirs.dtype).eps) * (2 if theirs.itemsize < 4 else 64)
            ours, theirs = np.asarray(ours, complex), np.asarray(theirs, complex)
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(ours, theirs)


def kernel_calls(lowered):
    return lowered.as_text().count("custom_call @lanewise_")


def check(function, *args, transform=lambda function: function, kernels=1):
    """Compares with plain JAX, and makes sure that enough kernels are Lanewise's."""
    lowered = jax.jit(transform(lanewise.jit(function))).lower(*args)
    assert kernel_calls(lowered) >= kernels
    assert_same(lowered.compile()(*args), jax.jit(transform(function))(*args))
    return lowered


def check_fallback(function, reason, x=None):
    x = sample(*ROWS) if x is None else x
    with pytest.warns(lanewise.FallbackWarning, match=f"runs in plain JAX: .*{reason}") as caught:
        ours = lanewise.jit(function)
        results = ours(x), ours(x)
    assert len(caught) == 1
    assert_same(results, (jax.jit(function)(x),) * 2)
