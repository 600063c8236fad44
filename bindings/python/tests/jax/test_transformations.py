"""JAX's transformations reach through the decorator, and their kernels are Lanewise's too."""

import jax
import jax.numpy as jnp
import pytest
from checks import ROWS, assert_same, check, row_energy, sample
from jax.experimental import checkify

import lanewise


def scaled(x):
    return x * row_energy(x)[:, None]


def total(function):
    return lambda x: (function(x) * x).sum()


TRANSFORMATIONS = {
    "grad": lambda f: jax.grad(total(f)),
    "jvp": lambda f: lambda x: jax.jvp(f, (x,), (x + 1,)),
    "linearize": lambda f: lambda x: jax.linearize(f, x)[1](x + 1),
    "second derivative": lambda f: lambda x: jax.jvp(jax.grad(total(f)), (x / 2,), (x,))[1],
    "vmap": lambda f: lambda x: jax.vmap(f, 1, 2)(jnp.stack([x, -x, x / 2], 1)),
    "vmap of grad": lambda f: lambda x: jax.vmap(jax.grad(total(f)))(jnp.stack([x, x / 2])),
    "checkpoint": lambda f: jax.grad(total(jax.checkpoint(f))),
    "grad of scan": lambda f: jax.grad(
        total(lambda x: jax.lax.scan(lambda y, _: (f(y / 2), None), x, length=2)[0])
    ),
    "checkify": lambda f: lambda x: checkify.checkify(f, checkify.float_checks)(x)[1],
}


@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_transformation(name):
    check(scaled, sample(*ROWS), transform=TRANSFORMATIONS[name])


def test_custom_derivative_is_kept():
    surprising = jax.custom_vjp(scaled)
    surprising.defvjp(lambda x: (scaled(x), x), lambda x, g: (scaled(x + g) / 9,))
    check(surprising, sample(*ROWS), transform=TRANSFORMATIONS["grad"], kernels=2)


def test_derivative_through_a_closure():
    def through(decorate):
        return jax.grad(lambda x: decorate(lambda y: scaled(x * y))(x + 1).sum())

    x = sample(*ROWS) / 2
    assert_same(through(lanewise.jit)(x), through(jax.jit)(x))


def test_nested_decorators_make_one_program():
    inner = lanewise.jit(lambda x: x * x)
    x = sample(*ROWS)
    report = lanewise.explain(lanewise.jit(lambda x: inner(x).sum(-1)), x)
    assert "Lanewise compiles 1 of 1 kernels" in report


def test_mutable_array():
    def accumulate(sums, x):
        sums[...] += row_energy(x)

    x, sums = sample(*ROWS), jax.new_ref(jnp.ones(ROWS[0]))
    lanewise.jit(accumulate)(sums, x)
    assert_same(sums[...], row_energy(x) + 1)
