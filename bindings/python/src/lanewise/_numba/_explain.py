"""Explains a call by compiling a copy of its function, with today's options and no cache."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lanewise import _tool
from lanewise._numba import _modules
from lanewise._numba._dispatcher import Dispatcher
from lanewise._numba._library import Library


def explain_call(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    if not hasattr(function, "py_func"):
        function = Dispatcher(function, targetoptions={"nopython": True})
    library = _compile_copy(function, args, kwargs)
    name = function.py_func.__name__
    outcomes = [part.outcome for part in (library, *library.parallel_bodies)]
    if problem := library.problem:
        return f"{name} runs in plain Numba: {problem}\n"
    if plans := dict.fromkeys(plan for each in outcomes for plan in each.plans):
        verdict = f"{name} runs as Lanewise's code: {', '.join(plans)}\n"
    else:
        verdict = f"{name} keeps Numba's code: no loop of it takes a plan\n"
    return "\n".join(
        [verdict, *(_report(each.scalar, each.options) for each in outcomes if each.scalar)]
    )


def _report(bitcode: bytes, options: str) -> str:
    report = _tool.explain(_modules.without_wrappers(bitcode), options)
    report = re.sub(r"\S*__numba_parfor_gufunc\w*", "a prange", report)
    # A symbol has its module, a serial number, its options and its arguments' types.
    return re.sub(
        r" in (?:\w+::)*(.*?)\[abi:.*?( \(\d+ copies\))?$", r" in \1\2", report, flags=re.M
    )


def _compile_copy(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Library:
    _, types = function.fold_argument_types(
        [function.typeof_pyval(value) for value in args],
        {name: function.typeof_pyval(value) for name, value in kwargs.items()},
    )
    result = None
    if not function._can_compile:
        declared = function.nopython_signatures
        signature = function.typingctx.resolve_overload(function.py_func, declared, types, {})
        if signature is None:
            raise TypeError(f"{function.py_func.__name__} has no signature for {types}")
        types, result = signature.args, signature.return_type
    pipeline = function._compiler.pipeline_class
    copy = Dispatcher(function.py_func, function.locals, function.targetoptions, pipeline)
    # Past the dispatcher, which would warn of what the explanation is to say.
    library: Library = copy._compiler.compile(types, result).library
    return library
