"""Inspects and prepares Numba's LLVM modules."""

import graphlib
import re

import llvmlite.binding as llvm
from numba.core import codegen

# A function's entries from Python and from C. Reports demangle the first.
_WRAPPERS = ("_ZN7cpython", "cpython::", "cfunc.")
# What a thread runs of a parallel loop. It holds the loop's body, which is already compiled.
_THREAD_ENTRY = "__gufunc__."
_LABEL = r'("[^"]*"|[\w.$-]+)'


def is_wrapper(name: str) -> bool:
    return name.startswith(_WRAPPERS)


def has_loop(module: llvm.ModuleRef) -> bool:
    for function in module.functions:
        if function.name.startswith((*_WRAPPERS, _THREAD_ENTRY)):
            continue
        blocks = re.findall(rf"^{_LABEL}: +; preds = (.*)", str(function), re.M)
        graph = {block: re.findall(f"%{_LABEL}", sources) for block, sources in blocks}
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError:
            return True
    return False


def simplify(module: llvm.ModuleRef, generator: codegen.CPUCodegen) -> bytes:
    """Numba's own two stages, less vectorizing and unrolling. They prune reference counts."""
    for function in module.functions:
        if function.linkage != llvm.Linkage.linkonce_odr:
            continue
        if function.name.startswith(_THREAD_ENTRY):
            function.linkage = llvm.Linkage.available_externally
        elif function.name.startswith("_ZN"):
            # Of two weak definitions of a callee, the JIT would run the one that it has: Numba's.
            function.linkage = llvm.Linkage.internal
    passes, builder = generator._module_pass_manager(
        loop_vectorize=False, slp_vectorize=False, opt=0, cost="cheap"
    )
    passes.run(module, builder)

    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    tuning.loop_interleaving = tuning.loop_unrolling = False
    builder = llvm.create_pass_builder(generator._tm, tuning)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass(codegen._parse_refprune_flags())
    passes.run(module, builder)
    # Lanewise takes conda's name for a glibc without vector math. `_settings` asks this one.
    module.triple = module.triple.replace("-conda-", "-unknown-")
    return bytes(module.as_bitcode())


def load(bitcode: bytes) -> llvm.ModuleRef:
    module = llvm.parse_bitcode(bitcode)
    module.triple = llvm.get_process_triple()
    return module


def restore_thread_entries(module: llvm.ModuleRef, source: llvm.ModuleRef) -> None:
    """`simplify` drops them, but the disk cache needs a module that is whole."""
    if any(function.name.startswith(_THREAD_ENTRY) for function in module.functions):
        module.link_in(source, preserve=True)


def as_callee(module: llvm.ModuleRef) -> llvm.ModuleRef:
    """Lets several callers link the module in, as Numba does."""
    for function in module.functions:
        if not function.is_declaration and function.linkage == llvm.Linkage.external:
            function.linkage = llvm.Linkage.linkonce_odr
    return module


def without_wrappers(bitcode: bytes) -> bytes:
    """Nothing calls them, so the next pipeline drops them."""
    module = llvm.parse_bitcode(bitcode)
    for function in module.functions:
        if is_wrapper(function.name) and not function.is_declaration:
            function.linkage = llvm.Linkage.internal
    return bytes(module.as_bitcode())
