"""Compiles JAX's CPU kernels with the Lanewise vectorizer."""

import functools
from collections.abc import Callable
from typing import Any, overload

import jax
import jaxlib.version
from jax.stages import Wrapped

from lanewise._fallback import FallbackWarning, warn

__all__ = ["FallbackWarning", "explain", "jit"]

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
    """Like `jax.jit`, with the same options, but Lanewise compiles the kernels that it speeds up.

    If it compiles none, the function runs in plain JAX, and a `FallbackWarning` says why.
    """
    if function is None:
        return functools.partial(jit, **options)
    if not callable(function):
        raise TypeError(f"lanewise.jit needs a function, but got {function!r}")
    if problem := _version_problem():
        warn(_name_of(function), problem)
        return jax.jit(function, **options)
    from lanewise._primitive import mark

    xla_options = tuple((options.get("compiler_options") or {}).items())
    return jax.jit(mark(function, _name_of(function), xla_options), **options)


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Tells what becomes of each kernel of `function(*args, **kwargs)`, without running it.

    `function` is decorated with `jit`, or calls or transforms functions that are. Any other is
    explained as if it were decorated.
    """
    if problem := _version_problem():
        return problem
    from lanewise._primitive import explain_jaxpr

    traceable = function if isinstance(function, Wrapped) else jax.jit(function)
    return explain_jaxpr(traceable.trace(*args, **kwargs).jaxpr.jaxpr, _name_of(function))
