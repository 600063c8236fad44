"""Compiles JAX's CPU kernels and Numba's functions with the Lanewise vectorizer.

Neither of the two is imported before it is used.
"""

import importlib
import importlib.util
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lanewise._fallback import FallbackWarning

__all__ = ["FallbackWarning", "explain", "jit", "njit"]

if TYPE_CHECKING:
    from numba.core.decorators import njit

    from lanewise._jax import jit
else:

    def jit(function=None, /, **options):
        """Like `jax.jit`, with its options, but Lanewise compiles the kernels that it speeds up.

        If it compiles none, the function runs in plain JAX, and a `FallbackWarning` says why.
        """
        return _support_for("jax", "jit").jit(function, **options)

    def njit(*args, **options):
        """Like `numba.njit`, with its arguments, but Lanewise vectorizes the function's loops.

        A function that would gain nothing keeps Numba's code. So does one that Lanewise cannot
        compile, and then a `FallbackWarning` says why.
        """
        return _support_for("numba", "njit").njit(*args, **options)


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Tells what becomes of each loop of `function(*args, **kwargs)`, without running it.

    `function` is decorated with `jit` or `njit`, or calls or transforms functions that have `jit`.
    Any other is explained as if it had `jit`, or `njit` if it is Numba's or only Numba is there.
    """
    only_numba = _is_installed("numba") and not _is_installed("jax")
    host = "numba" if only_numba or hasattr(function, "__numba__") else "jax"
    return str(_support_for(host, "explain").explain(function, *args, **kwargs))


def _is_installed(host: str) -> bool:
    return importlib.util.find_spec(host) is not None


def _support_for(host: str, user: str) -> ModuleType:
    if not _is_installed(host):
        raise ModuleNotFoundError(
            f"lanewise.{user} needs {host}: install it, or this package with its extra [{host}]",
            name=host,
        )
    return importlib.import_module(f"lanewise._{host}")
