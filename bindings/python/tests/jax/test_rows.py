"""Softmax and norms over long rows, for which Lanewise competes with XLA's library."""

import platform
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from checks import check, check_fallback, kernel_calls, sample
from jax import lax

import lanewise
from lanewise._jax import _build, _kernels

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 competes")


@pytest.fixture(autouse=True)
def as_on_avx2(monkeypatch):
    """With AVX-512, whether a softmax is taken depends on the CPU's model."""
    monkeypatch.setattr(_kernels, "_cpu_vector_bits", lambda: 256)
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict disable=transpose")


def rms_norm(x):
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)


def layer_norm(x):
    return rms_norm(x - x.mean(-1, keepdims=True)) * x[0] + x[1]


@pytest.mark.parametrize("length", [128, 1000, 1024])
@pytest.mark.parametrize("function", [jax.nn.softmax, jax.nn.log_softmax, layer_norm])
def test_long_rows(function, length):
    check(function, sample(3, 23, length), kernels=2)


@pytest.mark.parametrize("length", [16, 33, 100])
def test_shorter_rows_need_a_plan(monkeypatch, length):
    x = sample(601, length)
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=v4")
    check(jax.nn.softmax, x, kernels=4)
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=stock")
    check_fallback(lambda x: jax.nn.softmax(x), f"can lose to XLA's library on rows of {length}", x)


def test_shorter_rows_need_their_maps_too(monkeypatch):
    def function(x):
        return jnp.sin(layer_norm(x))

    check(function, sample(601, 128), kernels=2)
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=v4")
    check_fallback(function, "only together with .* it calls", sample(601, 48))


def test_one_reduction_needs_its_maps_too(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=widen")
    check(rms_norm, sample(64, 256), kernels=2)
    check_fallback(
        lambda x: jnp.sin(rms_norm(x)), "only together with .* it calls", sample(64, 256)
    )


def test_gradient():
    check(jax.grad(lambda x: (jax.nn.softmax(x) * x).sum()), sample(64, 256), kernels=3)


def test_masked_rows_over_several_workgroups():
    x = jnp.where(jnp.tri(1001, 512, -1, dtype=bool), sample(1001, 512) * 30, -jnp.inf)
    check(jax.nn.softmax, x[1:], kernels=2)
    assert np.isnan(lanewise.jit(jax.nn.softmax)(x)[0]).all()


def test_longest_rows_are_summed_accurately():
    def function(x):
        return x * x.max(-1, keepdims=True) / x.sum(-1, keepdims=True)

    x = sample(16, 4096) + 2
    ours, exact = lanewise.jit(function)(x), function(np.asarray(x, float))
    np.testing.assert_allclose(ours, exact, rtol=6 * np.finfo("float32").eps)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("extremum", [jnp.max, jnp.min])
def test_extrema_of_long_rows(monkeypatch, extremum, dtype):
    def function(x):
        best = extremum(x, -1, keepdims=True)
        return best, x - best

    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=widen")
    limits = np.finfo(dtype)
    values = np.array(
        [0, 1, 1 + limits.eps, limits.tiny, limits.max, np.inf, np.nan, np.nan], dtype
    )
    # The NaN that lies next to infinity.
    bits = values.view(f"u{values.itemsize}")
    bits[-1] = bits[-3] + 1
    values = np.concatenate([values, -values])
    # Each value fills rows in which each other one occurs once.
    x = np.repeat(values, len(values) * 131).reshape(-1, 131)
    rows = np.arange(len(x))
    x[rows, rows % 131] = np.tile(values, len(values))
    with jax.enable_x64():
        # XLA's library loses NaNs.
        unfused = jax.jit(function, compiler_options={"xla_cpu_experimental_ynn_fusion_type": ""})
        ours, theirs = (np.asarray(each(x)[0]) for each in (lanewise.jit(function), unfused))
    np.testing.assert_array_equal(np.isnan(ours[:, 0]), np.isnan(x).any(-1))
    np.testing.assert_array_equal(ours, theirs)
    numbers = ~np.isnan(theirs)
    np.testing.assert_array_equal(np.signbit(ours)[numbers], np.signbit(theirs)[numbers])


@pytest.mark.parametrize(
    ("function", "shape", "reason"),
    [
        (lambda x: x.sum(-1), (64, 256), "outside a softmax or a norm"),
        (lambda x: jax.nn.softmax(x, 0), (256, 256), "only on rows that are contiguous"),
        (lambda x: rms_norm(x) + x.sum(0), (256, 256), "only on rows that are contiguous"),
        (lambda x: rms_norm(x[:, ::2]), (64, 512), "only on rows that are contiguous"),
        (lambda x: jax.nn.softmax(x.astype("bfloat16")), (64, 256), "in float32 and float64"),
        (lambda x: x / jnp.sin(x + 2).sum(-1, keepdims=True), (64, 256), "it calls llvm.sin"),
        (rms_norm, (4, 4097), "over 4096 elements"),
        (rms_norm, (257, 1024), "over 1 MiB"),
        (jax.nn.softmax, (513, 1024), "over 2 MiB"),
        (layer_norm, (2049, 1024), "over 8 MiB"),
        (rms_norm, (4, 1024), "too small"),
    ],
)
def test_left_to_the_library(function, shape, reason):
    check_fallback(function, reason, sample(*shape))
    assert reason in lanewise.explain(function, sample(*shape))


def test_double_precision():
    with jax.enable_x64():
        x = sample(64, 256, dtype="float64")
        check(layer_norm, x)
        check_fallback(jax.nn.softmax, "exp and its like in float64", x)


def test_library_has_more_threads(monkeypatch):
    x = sample(1024, 1024)
    monkeypatch.setenv("PJRT_NPROC", "64")
    check_fallback(layer_norm, "more threads", x)
    check(layer_norm, x[:128])


def test_library_has_wider_vectors(monkeypatch):
    monkeypatch.setattr(_kernels, "_cpu_vector_bits", lambda: 512)
    monkeypatch.setattr(_kernels, "_LEAST_GAIN_FROM_WIDTH", 100)
    check_fallback(jax.nn.softmax, "exp and its like in 512 bits", sample(65, 256))
    check(layer_norm, sample(65, 256))


def test_long_row_is_not_summed_in_order(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "strict force=outer.transpose")
    check_fallback(rms_norm, "in order", sample(66, 256))


def test_wider_vectors_than_xlas_are_a_gain(monkeypatch):
    def gelu(bits):
        return lanewise.jit(jax.nn.gelu, compiler_options={"xla_cpu_prefer_vector_width": bits})

    def without_plans(*arguments, compile_kernel=_build.compile_kernel):
        """Whether a plan pays depends on the CPU."""
        library = compile_kernel(*arguments)
        return replace(library, plans=(), stock=replace(library.stock, won=True))

    monkeypatch.setattr(_build, "compile_kernel", without_plans)
    monkeypatch.setattr(_kernels, "_LEAST_GAIN_FROM_WIDTH", 1.1)
    x = sample(64, 256) * 6
    assert kernel_calls(gelu(128).lower(x)) == 1
    assert "wider vectors than XLA's 128 bits" in lanewise.explain(gelu(128), x)
    np.testing.assert_allclose(gelu(128)(x), jax.jit(jax.nn.gelu)(x), atol=1e-6)
    with pytest.warns(lanewise.FallbackWarning, match="XLA runs too, in vectors as wide"):
        gelu(512)(x)
    monkeypatch.setattr(_kernels, "_LEAST_GAIN_FROM_WIDTH", 100)
    assert "gain little from vectors of over 128 bits" in lanewise.explain(gelu(128), x)
