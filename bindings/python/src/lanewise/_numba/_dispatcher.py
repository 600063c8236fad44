"""The object that `njit` returns: Numba's, with another pipeline and another cache."""

from collections.abc import Callable
from typing import Any

from numba.core import compiler, registry, target_extension

from lanewise._fallback import warn
from lanewise._numba._cache import Cache
from lanewise._numba._pipeline import with_lanewise

TARGET = "lanewise"


class Dispatcher(registry.CPUDispatcher):
    def __init__(
        self,
        py_func: Callable[..., Any],
        locals: dict[str, Any] | None = None,
        targetoptions: dict[str, Any] | None = None,
        pipeline_class: type = compiler.Compiler,
    ) -> None:
        super().__init__(py_func, locals, targetoptions, with_lanewise(pipeline_class))
        self._has_warned = False

    def enable_caching(self) -> None:
        self._cache = Cache(self.py_func)
        self._compiler.pipeline_class = with_lanewise(self._compiler.pipeline_class, cached=True)

    def add_overload(self, result: compiler.CompileResult) -> None:
        super().add_overload(result)
        if (problem := result.library.problem) and not self._has_warned:
            self._has_warned = True
            warn(self.py_func.__name__, "Numba", problem)


class _Target(target_extension.CPU):
    """Only tells Numba's decorator which dispatcher to make. The code is compiled for the CPU."""


target_extension.target_registry[TARGET] = _Target
target_extension.dispatcher_registry[_Target] = Dispatcher
