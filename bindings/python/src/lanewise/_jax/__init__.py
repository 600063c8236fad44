"""Compiles JAX's CPU kernels with the Lanewise vectorizer."""

import functools
from collections.abc import Callable
from typing import Any, overload

import jax
import jaxlib.version
from jax.stages import Wrapped

from lanewise._fallback import warn

# XLA's dumps and JAX's internals change without notice, and misreading them could corrupt memory.
_TESTED_JAX = "0.10.2"


def _version_problem() -> str | None:
    if jax.__version__ == jaxlib.version.__version__ == _TESTED_JAX:
        return None
    return (
        f"Lanewise needs jax and jaxlib {_TESTED_JAX}, "
        f"but found {jax.__version__} and {jaxlib.version.__version__}"
    )


def _name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


@overload
def jit(function: Callable[..., Any], /, **options: Any) -> Wrapped: ...
@overload
def jit(**options: Any) -> Callable[[Callable[..., Any]], Wrapped]: ...
def jit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    if function is None:
        return functools.partial(jit, **options)
    if not callable(function):
        raise TypeError(f"lanewise.jit needs a function, but got {function!r}")
    if problem := _version_problem():
        warn(_name_of(function), "JAX", problem)
        return jax.jit(function, **options)
    from lanewise._jax._primitive import mark

    xla_options = tuple((options.get("compiler_options") or {}).items())
    return jax.jit(mark(function, _name_of(function), xla_options), **options)


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    if problem := _version_problem():
        return problem
    from lanewise._jax._primitive import explain_jaxpr

    traceable = function if isinstance(function, Wrapped) else jax.jit(function)
    return explain_jaxpr(traceable.trace(*args, **kwargs).jaxpr.jaxpr, _name_of(function))
