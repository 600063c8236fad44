"""Numba's disk cache, in files of our own, and keyed by Lanewise too."""

import dataclasses
import functools
import hashlib
import shutil
from pathlib import Path
from typing import Any

from numba.core import caching, codegen, compiler

from lanewise import _tool
from lanewise._fallback import UnsupportedError
from lanewise._numba import _settings
from lanewise._numba._library import Library


class _Entries(caching.CompileResultCacheImpl):
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return f"lanewise-{super().get_filename_base(fullname, abiflags)}"

    def reduce(self, result: compiler.CompileResult) -> Any:
        outcome = dataclasses.replace(result.library.outcome, problem=result.library.problem)
        return super().reduce(result), outcome

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        code, outcome = payload
        result = super().rebuild(target_context, code)
        result.library.__class__ = Library
        result.library.outcome = outcome
        return result


class Cache(caching.FunctionCache):
    _impl_class = _Entries

    def _index_key(self, signature: Any, generator: codegen.CPUCodegen) -> Any:
        # Numba's key has the CPU and its features.
        return super()._index_key(signature, generator), _package_digest(), _state(generator)

    def _save_overload(self, signature: Any, result: compiler.CompileResult) -> None:
        # A failure that the key does not foresee may not happen again.
        if result.library.problem in (None, _state(result.codegen)):
            super()._save_overload(signature, result)


def _state(generator: codegen.CPUCodegen) -> str:
    """The tool and its options, or else why it cannot be used."""
    options = _settings.options()
    try:
        _settings.check(generator)
        # Asking takes longer than loading a function, but any option with a value may name a file.
        if (path := shutil.which("lanewise")) and "=" not in _tool.current_options():
            status = Path(path).stat()
            return _remembered_fingerprint(options, status.st_ino, status.st_ctime_ns)
        return _tool.fingerprint(options)
    except UnsupportedError as problem:
        return str(problem)


@functools.cache
def _remembered_fingerprint(options: str, *_identity_of_tool: int) -> str:
    return _tool.fingerprint(options)


@functools.cache
def _package_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
