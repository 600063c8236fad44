"""Has a Numba pipeline lower its function into one of our libraries. Nothing global is touched."""

import copy
import functools
import uuid
from typing import Any

from numba.core import codegen, compiler

from lanewise._numba._library import Library, ParallelBody


class _Pipeline(compiler.CompilerBase):
    is_cached = False

    def _compile_core(self) -> Any:
        state = self.state
        if self.is_cached:
            # Symbols are numbered in each process, so one from the disk could take another's name.
            state.func_id.unique_id = uuid.uuid4().int >> 64
        shared = state.targetctx.codegen()
        state.library = library = Library(shared, state.func_id.func_qualname)
        library.enable_object_caching()

        def create_library(name: str) -> codegen.CodeLibrary:
            if not name.startswith("__numba_parfor_gufunc"):
                return shared.create_library(name)
            library.parallel_bodies += (ParallelBody(shared, name),)
            return library.parallel_bodies[-1]

        if state.flags.auto_parallel.enabled:
            # The context is this compilation's own copy.
            state.targetctx._internal_codegen = copy.copy(shared)
            state.targetctx.codegen().create_library = create_library
        return super()._compile_core()


@functools.cache
def with_lanewise(pipeline: type, *, cached: bool = False) -> type:
    bases = (pipeline,) if issubclass(pipeline, _Pipeline) else (_Pipeline, pipeline)
    return type(pipeline.__name__, bases, {"is_cached": cached})
