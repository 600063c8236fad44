"""Everyday JAX functions, and the shapes of their arguments."""

from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
from jax import Array, lax

ATTENTION = (256, 12, 197, 7)
IMAGE = (1024, 1024)
HUGE = (16384, 1024)
TOKENS = ((256, 256), (1024, 768))
ROW_LENGTHS = (128, 256, 512, 1000, 1024)


@dataclass(frozen=True)
class Case:
    name: str
    function: Callable[[Array], Array]
    shape: tuple[int, ...]
    dtype: str = "float32"


def layer_norm(x: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-2)


def scaled_layer_norm(x: Array) -> Array:
    return layer_norm(x) * x[0] + x[1]


def rms_norm(x: Array, scale: Array | float) -> Array:
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-2) * scale


def exact_gelu(x: Array) -> Array:
    return jax.nn.gelu(x, approximate=False)


def normalize(x: Array) -> Array:
    return x / jnp.sqrt((x * x).sum(-1, keepdims=True))


def laplacian(x: Array) -> Array:
    return x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]


def max_pool(x: Array) -> Array:
    pooled: Array = lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (2, 2), "VALID")
    return pooled


def grey(x: Array) -> Array:
    return (x * jnp.array([0.299, 0.587, 0.114])).sum(-1)


def distances(x: Array) -> Array:
    return jnp.sqrt(((x[:, None] - x[None]) ** 2).sum(-1))


def diffuse(x: Array) -> Array:
    def step(_: int, y: Array) -> Array:
        return (jnp.roll(y, 1, 0) + jnp.roll(y, -1, 1)) / 2

    result: Array = lax.fori_loop(0, 10, step, x)
    return result


def ten_times(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """In one program, so that the cost of starting it hardly counts."""
    return lambda x: lax.fori_loop(0, 10, lambda _, y: function(y), x)


CASES = [
    Case("sum", lambda x: x.sum(-1), ATTENTION),
    Case("sum", lambda x: x.sum(-1), (4096, 7)),
    Case("sum", lambda x: x.sum(-1), (64, 7)),
    Case("sum", lambda x: x.sum(-1), (32768, 32)),
    Case("sum", lambda x: x.sum(-1), IMAGE),
    Case("column-sum", lambda x: x.sum(0), (16, 65536)),
    Case("max", lambda x: x.max(-1), ATTENTION),
    Case("argmax", lambda x: x.argmax(-1), (65536, 10)),
    Case("argmax", lambda x: x.argmax(-1), IMAGE),
    Case("softmax", jax.nn.softmax, (64, 12, 197, 7)),
    Case("softmax", jax.nn.softmax, (1024, 10)),
    *(Case("softmax", jax.nn.softmax, (65536 // n, n)) for n in ROW_LENGTHS),
    *(Case("softmax", jax.nn.softmax, (2**20 // n, n)) for n in ROW_LENGTHS),
    Case("softmax", jax.nn.softmax, HUGE),
    Case("layer-norm", layer_norm, (65536, 12)),
    *(Case("layer-norm", layer_norm, shape) for shape in (*TOKENS, HUGE)),
    *(Case("scaled-layer-norm", scaled_layer_norm, shape) for shape in TOKENS),
    *(Case("rms-norm", lambda x: rms_norm(x, x[0]), shape) for shape in TOKENS),
    Case("normalize", normalize, (262144, 3)),
    Case("cumsum", lambda x: x.cumsum(-1), (65536, 7)),
    Case("cumsum", lambda x: x.cumsum(-1), IMAGE),
    Case("laplacian", laplacian, IMAGE),
    Case("diffuse", diffuse, (256, 256)),
    Case("max-pool", max_pool, IMAGE),
    *(Case("gelu", jax.nn.gelu, shape) for shape in (*TOKENS, HUGE)),
    *(Case("exact-gelu", exact_gelu, shape) for shape in TOKENS),
    Case("ten-softmaxes", ten_times(jax.nn.softmax), (256, 256)),
    Case("ten-layer-norms", ten_times(layer_norm), (256, 256)),
    Case("ten-rms-norms", ten_times(lambda x: rms_norm(x, 1)), (256, 256)),
    Case("ten-gelus", ten_times(jax.nn.gelu), (256, 256)),
    Case("polynomial", lambda x: (x * 3 + 2) * x + 1, (128, 128)),
    Case("grey", grey, (*IMAGE, 3), "uint8"),
    Case("distances", distances, (1024, 3)),
    Case("dense", lambda x: jax.nn.relu(x @ x.T + x[:, 0]), (256, 64)),
]
