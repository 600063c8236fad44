"""From a jaxpr to StableHLO in which Lanewise's kernels stand in for XLA's."""

import textwrap
from contextvars import ContextVar
from dataclasses import dataclass

import jax
from jax.extend.core import ClosedJaxpr, Jaxpr, jaxpr_as_fun
from jaxlib import _jax
from jaxlib._hlo import XlaComputation, hlo_module_from_text

from lanewise import _tool
from lanewise._fallback import UnsupportedError
from lanewise._jax import _hlo, _xla
from lanewise._jax._kernels import Kernel, compile_kernels

# True while a function is lowered for Lanewise, of which those that it calls are then a part.
inside_program = ContextVar("inside_program", default=False)


@dataclass(frozen=True)
class Program:
    module: _hlo.Module
    kernels: list[Kernel]

    def stablehlo(self) -> str:
        calls = {each.launch.instruction: each.call for each in self.kernels if each.call}
        if not calls:
            reasons = dict.fromkeys(kernel.verdict for kernel in self.kernels)
            raise UnsupportedError(
                f"every kernel is left to XLA ({'; '.join(reasons)})"
                if reasons
                else "XLA generates no kernel for it"
            )
        try:
            parsed = hlo_module_from_text(self.module.rewrite(calls))
            computation = XlaComputation(parsed.as_serialized_hlo_module_proto())
            text: str = _jax.mlir.xla_computation_to_mlir_module(computation)
        except jax.errors.JaxRuntimeError as error:
            raise UnsupportedError(f"XLA cannot read its optimized form back: {error}") from error
        _xla.check_module(text)
        return text

    def explain(self) -> str:
        return "\n".join(map(self._explain_kernel, self.kernels))

    def _explain_kernel(self, kernel: Kernel) -> str:
        launch = kernel.launch
        results = ", ".join(map(str, self.module.instructions[launch.instruction].results))
        count = launch.workgroups[0]
        text = (
            f"kernel {launch.instruction} -> {results}, {count} workgroup{'s' * (count != 1)}: "
            f"{'Lanewise' if kernel.call else 'left to XLA'}: {kernel.verdict}\n"
        )
        if kernel.ir:
            report = _tool.explain(kernel.ir.encode(), _tool.current_options())
            text += textwrap.indent(report, "  ")
        return text


def compile_program(jaxpr: Jaxpr, options: _xla.Options) -> Program:
    compilation = _xla.compile_module(_lower_alone(jaxpr), options)
    module = _hlo.Module(compilation.hlo)
    return Program(module, compile_kernels(compilation, module))


def _lower_alone(jaxpr: Jaxpr) -> str:
    if jaxpr.effects:
        raise UnsupportedError("it has side effects")
    function = jax.jit(jaxpr_as_fun(ClosedJaxpr(jaxpr, ())), keep_unused=True)
    token = inside_program.set(True)
    try:
        traced = function.trace(*(variable.aval for variable in jaxpr.invars))
        text: str = traced.lower(lowering_platforms=("cpu",)).as_text()
    finally:
        inside_program.reset(token)
    # A callback is known by its index in one executable.
    if "@xla_ffi_python_cpu_callback" in text:
        raise UnsupportedError("it calls back into Python")
    # The first compilation drops barriers, so the second would optimize across them.
    if "stablehlo.optimization_barrier" in text:
        raise UnsupportedError("it has an optimization barrier")
    return text
