"""The decorated function is called as a jitted one is, and leaves the rest of the program alone."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from checks import ROWS, assert_same, check, row_energy, sample

import lanewise


def test_pytrees_keywords_and_static_arguments():
    def summary(data, how, *, scale=1.0, axis):
        return {"total": getattr(data["x"] * data["weights"][0] * scale, how)(axis), "none": None}

    ours = lanewise.jit(static_argnums=1, static_argnames="axis")(summary)
    data = {"x": sample(5, 301, 7), "weights": [sample(7), sample(3)]}
    for how, options in ("sum", {"axis": 2}), ("max", {"axis": 0, "scale": 2}):
        assert_same(ours(data, how, **options), summary(data, how, **options))
    assert ours.__name__ == "summary"
    assert "Lanewise compiles 1 of 1" in lanewise.explain(ours, data, "sum", axis=2)


def test_one_array_as_two_arguments():
    x = sample(*ROWS)
    check(lambda a, b: (a * b[::-1]).sum(-1), x, x)


def test_donated_argument():
    def reverse(x):
        return x[::-1] * row_energy(x)[:, None]

    x = sample(*ROWS)
    donated = x + 0
    assert_same(lanewise.jit(reverse, donate_argnums=0)(donated), reverse(x))
    assert donated.is_deleted()


def test_numpy_arrays_of_any_alignment_and_order():
    ours, x = lanewise.jit(row_energy), np.asarray(sample(*ROWS))
    for offset in range(16):
        shifted = np.empty(x.size + offset, x.dtype)[offset:].reshape(x.shape)
        shifted[...] = x
        assert_same(ours(shifted), row_energy(jnp.asarray(x)))
        assert_same(ours(jnp.from_dlpack(shifted)), row_energy(jnp.asarray(x)))
    assert_same(ours(np.asfortranarray(x)), row_energy(jnp.asarray(x)))


def test_concurrent_compilation_and_calls():
    def run(seed):
        ours, x = lanewise.jit(row_energy), sample(100_000, 5, seed=seed)
        results = [ours(x) for _ in range(50)]
        assert_same(results[0], row_energy(x))
        assert all(np.array_equal(result, results[0]) for result in results)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))


def test_other_functions_compile_as_before():
    def compiled_text():
        return jax.jit(lambda x: x.sum(-1)).lower(x).compile().as_text()

    x, environment = sample(*ROWS), dict(os.environ)
    lanewise.jit(lambda x: x.sum(-1))(x)
    assert "ynn_fusion" in compiled_text()
    assert os.environ == environment


def test_persistent_cache_and_paths_with_spaces(tmp_path):
    program = """
import jax, lanewise, numpy
hits = []
jax.monitoring.register_event_listener(lambda event: hits.append(event.endswith("cache_hits")))
print(numpy.asarray(lanewise.jit(lambda x: x.sum(-1))(numpy.ones((2000, 7)))).sum(), any(hits))
"""
    scratch = tmp_path / "a scratch folder"
    scratch.mkdir()
    environment = os.environ | {
        "TMPDIR": str(scratch),
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    command = [sys.executable, "-Werror", "-c", program]
    outputs = [subprocess.check_output(command, env=environment, text=True) for _ in range(2)]
    assert outputs == ["14000.0 False\n", "14000.0 True\n"]
    assert not list(scratch.iterdir())


def test_compiler_options_keep_roundings():
    def rounded(x):
        return row_energy(x.astype("bfloat16").astype(x.dtype)), row_energy(x + 1e5 - 1e5)

    options = {"xla_allow_excess_precision": False, "xla_disable_hlo_passes": "algsimp"}
    x = sample(*ROWS)
    assert_same(lanewise.jit(rounded, compiler_options=options)(x), rounded(x))


def test_xla_flags_and_many_workgroups():
    program = """
import lanewise, numpy
x = numpy.random.default_rng(0).random((200_003, 7), "float32")
function = lanewise.jit(lambda x: (x + 1e5 - 1e5).argmax(-1))
assert numpy.array_equal(function(x), (x + 1e5 - 1e5).argmax(-1))
print(lanewise.explain(function, x))
"""
    environment = os.environ | {"XLA_FLAGS": "--xla_disable_hlo_passes=algsimp", "PJRT_NPROC": "7"}
    command = [sys.executable, "-Werror", "-c", program]
    assert "7 workgroups: Lanewise" in subprocess.check_output(command, env=environment, text=True)


def test_no_tracer_leaks():
    with jax.checking_leaks(), jax.enable_checks():
        check(lambda x: (1, row_energy(x), np.arange(3), x), sample(*ROWS))


def test_explanation():
    report = lanewise.explain(lambda x: (row_energy(x), x[0] * 2), sample(*ROWS))
    assert "Lanewise compiles 1 of 2 kernels" in report
    assert "-> f32[1301], 1 workgroup: Lanewise: " in report
    assert "-> f32[7], 1 workgroup: left to XLA: it is too small" in report
    assert "vectorized with plan" in report


def test_errors_are_the_users_own():
    with pytest.raises(TypeError, match="needs a function"):
        lanewise.jit(3)
    with pytest.raises(jax.errors.TracerBoolConversionError):
        lanewise.jit(lambda x: x if x.sum() else -x)(sample(3))
    with pytest.raises(TypeError, match=r"component \[1\], which is not a valid JAX type"):
        lanewise.jit(lambda x: (x, "text"))(sample(3))
