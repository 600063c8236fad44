"""A function's code: Lanewise's if a loop takes a plan, and otherwise Numba's own."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen

from lanewise._fallback import UnsupportedError, warn
from lanewise._numba import _modules, _plans, _settings

_is_our_request = ContextVar("is_our_request", default=False)


@dataclass(frozen=True)
class Outcome:
    """What Lanewise made of a function. The disk cache keeps it with the code."""

    scalar: bytes | None = None
    """The bitcode that Lanewise was given. Our callers link it in, and plan its loops anew."""
    plans: tuple[str, ...] = ()
    options: str = ""
    problem: str | None = None


class Library(codegen.JITCodeLibrary):
    _final_module: llvm.ModuleRef
    outcome = Outcome()
    parallel_bodies: tuple["ParallelBody", ...] = ()
    _has_warned = False

    @property
    def problem(self) -> str | None:
        problems = (part.outcome.problem for part in (self, *self.parallel_bodies))
        return next(filter(None, problems), None)

    def finalize(self) -> None:
        # Numba is about to link the callees in, as they are after its vectorizer.
        self._own_code = self._final_module.clone()
        with _our_request():
            super().finalize()
        del self._own_code

    def serialize_using_object_code(self) -> Any:
        with _our_request():
            return super().serialize_using_object_code()

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        if not _modules.has_loop(self._final_module):
            return
        try:
            _settings.check(self.codegen)
            scalar = self._scalar_code()
            vectorized = _plans.vectorize(scalar)
        except UnsupportedError as problem:
            self.outcome = Outcome(problem=str(problem))
            return
        self.outcome = Outcome(scalar, vectorized.plans, vectorized.options)
        if self.outcome.plans:
            self._replace_code(_modules.load(vectorized.bitcode))

    def _scalar_code(self) -> bytes:
        for callee in dict.fromkeys(self._linking_libraries):
            if isinstance(callee, Library) and (scalar := callee.outcome.scalar):
                self._own_code.link_in(_modules.as_callee(_modules.load(scalar)))
            else:
                self._own_code.link_in(callee._get_module_for_linking(), preserve=True)
        return _modules.simplify(self._own_code, self.codegen)

    def _replace_code(self, module: llvm.ModuleRef) -> None:
        # Other callers get Numba's code. Ours is too large to inline, so it would lose on short
        # rows, and their disk caches would keep it whatever became of Lanewise.
        self._shared_module = _modules.as_callee(self._final_module)
        # That code is cached too, so its addresses count.
        self._finalize_dynamic_globals()
        _modules.restore_thread_entries(module, self._shared_module)
        self._final_module = module

    def _get_module_for_linking(self) -> Any:
        if self.outcome.plans and not (_is_our_request.get() or self._has_warned):
            self._has_warned = True
            warn(self.name, "Numba", "its caller is not a `lanewise.njit` function")
        return super()._get_module_for_linking()


class ParallelBody(Library):
    """A parallel loop. Its only caller is Numba's wrapper, once for each thread's share."""

    def _replace_code(self, module: llvm.ModuleRef) -> None:
        _modules.restore_thread_entries(module, _modules.as_callee(self._final_module))
        self._final_module = module

    def _get_module_for_linking(self) -> Any:
        with _our_request():
            return super()._get_module_for_linking()


@contextlib.contextmanager
def _our_request() -> Iterator[None]:
    token = _is_our_request.set(True)
    try:
        yield
    finally:
        _is_our_request.reset(token)
