"""What Lanewise cannot take runs in plain JAX, with a warning that says why."""

import jax
import jax.numpy as jnp
import pytest
from checks import ROWS, assert_same, check_fallback, row_energy, sample
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import lanewise


def with_callback(x):
    return row_energy(jax.pure_callback(lambda x: x + 1, x, x))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x, "XLA generates no kernel"),
        (lambda x: row_energy(x[:9]), "too small"),
        (lambda x: x.mean(), "outside a softmax or a norm"),
        (lambda x: jax.nn.softmax(x, 0), "competes with XLA's library only"),
        (lambda x: jnp.sin(x).sum(-1), "calls llvm.sin"),
        (lambda x: row_energy(jax.lax.optimization_barrier(x)), "optimization barrier"),
        (with_callback, "calls back into Python"),
    ],
)
def test_function(function, reason):
    check_fallback(function, reason)
    assert reason in lanewise.explain(function, sample(*ROWS))


def test_side_effects_still_happen():
    def noisy(x):
        jax.debug.callback(seen.append, x.size, ordered=True)
        return row_energy(x)

    seen = []
    check_fallback(noisy, "side effects")
    jax.effects_barrier()
    assert len(seen) == 3


def test_sharded():
    mesh = Mesh(jax.devices(), "rows")
    x = jax.device_put(sample(4000, 7), NamedSharding(mesh, PartitionSpec("rows")))
    check_fallback(row_energy, "sharded", x)


def test_export():
    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 7"), "float32")
    with pytest.warns(lanewise.FallbackWarning, match="exported"):
        exported = jax.export.export(lanewise.jit(row_energy))(shape)
    assert_same(exported.call(sample(*ROWS)), row_energy(sample(*ROWS)))


def test_other_platform():
    with pytest.warns(lanewise.FallbackWarning, match="compiled for cuda"):
        lanewise.jit(row_energy).trace(sample(*ROWS)).lower(lowering_platforms=("cuda",))


def test_no_plan(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "force=stock")
    check_fallback(row_energy, "no plan")


def test_half_precision():
    check_fallback(row_energy, "no plan", sample(*ROWS, dtype="float16"))


def test_bad_option(monkeypatch):
    monkeypatch.setenv("LANEWISE_OPTIONS", "nonsense")
    check_fallback(row_energy, "`lanewise opt` failed: .*nonsense")


def test_missing_tool(monkeypatch):
    monkeypatch.setenv("PATH", "")
    check_fallback(row_energy, "cannot run `lanewise`", sample(3333, 3))


def test_other_version(monkeypatch):
    monkeypatch.setattr(jax, "__version__", "0.9.2")
    check_fallback(row_energy, "needs jax and jaxlib .* found 0.9.2")
