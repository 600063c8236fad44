"""Compiles Numba's functions with the Lanewise vectorizer."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba

from lanewise._fallback import warn

# The package subclasses Numba's internals, and exchanges bitcode with the LLVM of this version.
_TESTED_NUMBA = "0.68"


def _version_problem() -> str | None:
    if numba.__version__.startswith(f"{_TESTED_NUMBA}.") and llvm.llvm_version_info[0] == 22:
        return None
    return (
        f"Lanewise needs Numba {_TESTED_NUMBA} on LLVM 22, "
        f"but found {numba.__version__} on LLVM {llvm.llvm_version_info[0]}"
    )


def njit(*args: Any, **options: Any) -> Any:
    if problem := _version_problem():
        return _with_warning(numba.njit(*args, **options), problem)
    from lanewise._numba._dispatcher import TARGET

    options["_target"] = TARGET
    return numba.njit(*args, **options)


def _with_warning(made: Any, problem: str) -> Any:
    """`made` is a jitted function, or a decorator that is yet to get one."""
    if numba.config.DISABLE_JIT:
        return made
    if not hasattr(made, "py_func"):
        return lambda function: _with_warning(made(function), problem)
    warn(made.__name__, "Numba", problem)
    return made


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    if problem := _version_problem():
        return problem
    from lanewise._numba._explain import explain_call

    return explain_call(function, args, kwargs)
