"""What Lanewise's code needs of Numba's settings and of the process."""

import platform

import llvmlite.binding as llvm
from numba.core import codegen, config

from lanewise import _tool
from lanewise._fallback import UnsupportedError


def check(generator: codegen.CPUCodegen) -> None:
    if platform.system() != "Linux":
        raise UnsupportedError("Lanewise needs Linux")
    _, cpu, features = generator.magic_tuple()
    if (cpu, features) != (llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()):
        raise UnsupportedError("Numba is set to compile for another CPU than this one")
    if config.OPT < 2 or not config.LOOP_VECTORIZE or not config.LLVM_REFPRUNE_PASS:
        raise UnsupportedError(
            "NUMBA_OPT, NUMBA_LOOP_VECTORIZE or NUMBA_LLVM_REFPRUNE_PASS turns an optimization off"
        )
    if config.USING_SVML:
        raise UnsupportedError("Numba uses SVML, which Lanewise's code would not")


def options() -> str:
    return _tool.current_options() + ("" if _HAS_VECTOR_MATH else " disable=veclib")


def _load_vector_math() -> bool:
    """Plans refer to glibc's vector functions weakly, but the JIT aborts if one is missing."""
    try:
        llvm.load_library_permanently("libmvec.so.1")
    except RuntimeError:
        return False
    # One of those that came last, in glibc 2.35.
    return bool(llvm.address_of_symbol("_ZGVbN2v_erfc"))


# Code from the disk cache needs these too. A search reads ahead with inline assembly.
llvm.initialize_native_asmparser()
_HAS_VECTOR_MATH = _load_vector_math()
