"""Has XLA compile a module on the side, to learn its kernels. No global flag is touched."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
from jax._src.compiler import get_compile_options
from jax.extend.backend import get_backend
from jaxlib._hlo import HloPrintOptions
from jaxlib.xla_client import CompileOptions

from lanewise._fallback import UnsupportedError
from lanewise._jax._launches import Launch, read_launches

# The user's `compiler_options`, in a form that can be hashed.
Options = tuple[tuple[str, Any], ...]

_OPTIONS: dict[str, Any] = {
    # Library calls have no IR. What Lanewise does not take is offered to the library again.
    "xla_cpu_experimental_ynn_fusion_type": "",
    # At this level XLA expands its own exp, log and the like, but vectorizes nothing.
    "xla_backend_optimization_level": 0,
    # Otherwise rsqrt is a scalar x86 intrinsic.
    "xla_cpu_enable_platform_dependent_math": False,
    # The user may be dumping only some modules.
    "xla_dump_hlo_module_re": ".*",
}


@dataclass(frozen=True)
class Compilation:
    hlo: str
    launches: list[Launch]
    ir_by_kernel: dict[str, str]


def compile_module(module: str, users_options: Options) -> Compilation:
    # The user's options and flags hold here too, since they may forbid a rewrite.
    options = {**dict(users_options), **_OPTIONS}
    # This needs a name: its parts do not keep it alive.
    defaults = CompileOptions()
    flags = defaults.executable_build_options.debug_options
    disabled = options.get("xla_disable_hlo_passes", flags.xla_disable_hlo_passes)
    # A long reduction must stay whole, to be offered to the library.
    options["xla_disable_hlo_passes"] = f"{disabled},tree_reduction_rewriter".lstrip(",")
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        executable = _compile(module, {**options, "xla_dump_to": folder})
        dumps = [path.read_text() for path in Path(folder).glob("*.ir-with-opt.ll")]
    style = HloPrintOptions()
    style.print_metadata = False
    style.print_operand_shape = False
    style.print_large_constants = True
    style.print_control_dependencies = False
    return Compilation(
        hlo=executable.hlo_modules()[0].to_string(style),
        launches=read_launches(executable.serialize()),
        ir_by_kernel={
            name: ir for ir in dumps for name in re.findall(r"^define ptr @([\w.-]+)\(", ir, re.M)
        },
    )


def check_module(module: str) -> None:
    """Finds now what would otherwise fail the compilation of the user's whole program."""
    _compile(module, {"xla_backend_optimization_level": 0, "xla_dump_to": ""})


def _compile(module: str, overrides: dict[str, Any]) -> Any:
    # Straight to the client: a hit in JAX's persistent cache would dump nothing.
    client = get_backend("cpu")
    devices = client.local_devices()[:1]
    options = get_compile_options(1, 1, [[devices[0].id]], overrides, backend=client)
    try:
        return client.compile_and_load(module, devices, options)
    except jax.errors.JaxRuntimeError as error:
        raise UnsupportedError(f"XLA cannot compile it on its own: {error}") from error
