"""Many kinds of function give what plain JAX gives."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from checks import ROWS, assert_same, check, row_energy, sample
from jax import lax

import lanewise


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-2)


def twice_the_same_kernel(x):
    return x.sum(-1), jnp.sort(x, axis=0).sum(-1)


def branches(x):
    return lax.cond(x[0, 0] > 0, row_energy, lambda x: x.max(-1), x)


def scanned(x):
    return lax.scan(lambda y, k: (y * k + x, row_energy(y)), x, jnp.linspace(0, 1, 3))


def shuffled_axes(x):
    cube = x[:1300].reshape(13, 100, 7).transpose(1, 2, 0)
    return (cube * cube).transpose(1, 2, 0).reshape(91, 100).T + 1, cube.sum(1)


def column_major_library_call(x):
    square = x[:100] @ x[:100].T / 7 + jnp.eye(100)
    return jnp.linalg.cholesky(square * 2).T * x[:100, :1]


def constants(x):
    table = jnp.asarray(np.linspace(-1, 1, x.size, dtype="float32").reshape(x.shape))
    specials = jnp.array([0.1, -0.0, jnp.inf, -jnp.inf, jnp.nan, 1e-30, 3e38])
    return (x * table + 0.1).sum(-1), jnp.where(x > 0.3, specials, -jnp.inf)


FUNCTIONS = {
    "argmax": lambda x: x.argmax(-1),
    "long argmin": lambda x: x.argmin(0),
    "layer norm": layer_norm,
    "log and tanh": lambda x: (jnp.log(x + 2) * jnp.tanh(x)).sum(-1),
    "pooling": lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 3), (2, 2), "VALID"),
    "gather out of bounds": lambda x: row_energy(x[(x[:, 0] * 2000).astype(int)]),
    "updates": lambda x: row_energy((x + 1).at[5].set(3).at[jnp.array([1, 1, 9])].add(2)),
    "bit casts": lambda x: (x.view("int32") >> 3).sum(-1).view("uint8"),
    "matrix product": lambda x: row_energy(x @ x[:7].T),
    "top k": lambda x: (lax.top_k(row_energy(x), 5)[0], lax.top_k(x, 2)),
    "long sums": lambda x: (row_energy(x), x.mean(), x.max(0)),
    "unused and empty arrays": lambda x: (row_energy(x) + x[:, :0].sum(-1), x[:0], x, None, 3),
    "twice the same kernel": twice_the_same_kernel,
    "branches": branches,
    "scan": scanned,
    "shuffled axes": shuffled_axes,
    "column-major library call": column_major_library_call,
    "constants": constants,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    check(FUNCTIONS[name], sample(*ROWS))


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", "int32", "int64", "bfloat16", "float64", "complex64"]
)
def test_dtype(dtype):
    def function(x):
        return (x * jnp.asarray(3.3).astype(dtype)).sum(-1), jnp.maximum(x, x[:, :1])

    with jax.enable_x64():
        check(function, sample(*ROWS, dtype=dtype))


@pytest.mark.parametrize("dtype", ["float16", "float8_e4m3fn", "int4"])
def test_narrow_dtype_beside_a_kernel(dtype):
    def function(x, narrow):
        return row_energy(x), row_energy(narrow.astype(x.dtype)), (x * 3).astype(dtype) == narrow

    x = sample(*ROWS)
    check(function, x, (x[::-1] * 3).astype(dtype))


def test_integer_edge_cases():
    edges = np.array([0, 1, -1, 7, 33, -(2**31), 2**31 - 1], "int32")
    a, b = np.random.default_rng(0).choice(edges, (2, 9001))
    check(lambda a, b: (a // b, a % b, a << b, a >> b, abs(a)), a, b, kernels=5)


def test_float_edge_cases():
    def function(x):
        # Reversed, since XLA vectorizes a plain map by itself.
        y = x[::-1]
        return y.astype(int), x.argmax(-1), jnp.exp(y), jnp.log(y), jnp.clip(x, y, 2)

    edges = np.array([0, -0.0, 1, -2.5, 3e9, 1e-40, np.inf, -np.inf, np.nan], "float32")
    check(function, np.random.default_rng(0).choice(edges, ROWS), kernels=4)


def test_random_keys():
    check(lambda key: jax.random.bits(key, (9000,)), jax.random.key(7))


def test_several_kernels_of_several_workgroups():
    x = sample(64, 12, 197, 7)
    check(jax.nn.softmax, x, kernels=4)
    assert "2 workgroups: Lanewise" in lanewise.explain(jax.nn.softmax, x)


@pytest.mark.parametrize("shape", [(200_001, 7), (333, 333, 3), (3, 50_000, 5)])
def test_workgroups_of_unequal_size(shape):
    x = sample(*shape)
    check(row_energy, x)
    assert "2 workgroups: Lanewise" in lanewise.explain(row_energy, x)


def test_unequal_workgroups_mask_no_access(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=rowtree")
    assert "2 workgroups: Lanewise: rowtree" in lanewise.explain(row_energy, sample(200_001, 7))


def test_operands_that_become_one_array_are_not_overwritten():
    def blend(a, b):
        return jnp.sort(a, 0) * 2 + jnp.sort(b, 0)[::-1]

    lowered = check(blend, sample(*ROWS), transform=lambda function: lambda x: function(x, x))
    assert "output_operand_alias<" in lowered.as_text()


def test_update_in_place_leaves_live_arrays_alone():
    def relax(x):
        return lax.fori_loop(0, 3, lambda _, y: y * row_energy(y)[:, None] / 7 + x, x), x

    lowered = check(relax, sample(*ROWS))
    assert "output_operand_alias<" in lowered.as_text()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_extrema_of_zeros_and_nans(dtype):
    def extrema(x):
        return x.max(-1), x.min(-1)

    values = np.array([0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan], dtype)
    x = np.random.default_rng(0).choice(values, (5000, 2))
    with jax.enable_x64():
        # XLA's library loses NaNs.
        unfused = jax.jit(extrema, compiler_options={"xla_cpu_experimental_ynn_fusion_type": ""})
        for ours, theirs in zip(lanewise.jit(extrema)(x), unfused(x), strict=True):
            np.testing.assert_array_equal(np.isnan(ours), np.isnan(x).any(-1))
            np.testing.assert_array_equal(ours, theirs)
            numbers = ~np.isnan(theirs)
            np.testing.assert_array_equal(np.signbit(ours)[numbers], np.signbit(theirs)[numbers])


@pytest.mark.parametrize("rows", [1301, 400_000])
def test_denormals_are_flushed_on_every_thread(rows):
    x = jnp.asarray(np.full((rows, 7), 1e-20, "float32"))
    assert not np.asarray(jax.jit(row_energy)(x)).any()
    assert not np.asarray(lanewise.jit(row_energy)(x)).any()


@pytest.mark.parametrize("seed", range(4))
def test_random_plans(monkeypatch, seed):
    monkeypatch.setenv("LANEWISE_OPTIONS", f"strict force=random:{seed}")
    check(layer_norm, sample(37, 41, 6 + seed))


def test_the_plan_that_the_model_chooses(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict")
    x = sample(256, 12, 197, 7)
    assert_same(lanewise.jit(lambda x: x.sum(-1))(x), x.sum(-1))
