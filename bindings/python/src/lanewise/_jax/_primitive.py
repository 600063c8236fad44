"""Marks a function's operations for Lanewise, in a way that outlasts JAX's transformations.

The mark is a call primitive. JAX batches and differentiates one by transforming its body, so the
kernels that Lanewise compiles are those of the batched function, or of the derivative.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
from jax._src import core
from jax._src.interpreters import ad, mlir, partial_eval
from jax._src.sharding_impls import ShardingContext
from jax._src.state import discharge
from jax.extend import linear_util
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import func

from lanewise._fallback import UnsupportedError, warn
from lanewise._jax._program import compile_program, inside_program
from lanewise._jax._xla import Options


def mark(function: Callable[..., Any], name: str, options: Options) -> Callable[..., Any]:
    @functools.wraps(function, updated=())
    def marked(*args: Any, **kwargs: Any) -> Any:
        structure = jax.tree.structure(None)
        # Leaves that are not traced go straight to `jax.jit`, which can name one that is no array.
        untraced: dict[int, Any] = {}

        # Tracing turns what this closes over into operands, and leaves static arguments alone.
        def flat() -> list[Any]:
            nonlocal structure, untraced
            leaves, structure = jax.tree.flatten(function(*args, **kwargs))
            untraced = {i: x for i, x in enumerate(leaves) if not isinstance(x, core.Tracer)}
            return [x for i, x in enumerate(leaves) if i not in untraced]

        debug_info = jax.api_util.debug_info("lanewise.jit", function, (), {})
        body = linear_util.wrap_init(flat, debug_info=debug_info.with_unknown_names())
        leaves = list(lanewise_p.bind(subfuns=(body,), name=name, options=options))
        for index, leaf in untraced.items():
            leaves.insert(index, leaf)
        return jax.tree.unflatten(structure, leaves)

    return marked


def explain_jaxpr(jaxpr: core.Jaxpr, name: str) -> str:
    """Explains each marked part, or else the whole."""
    live, _ = partial_eval.dce_jaxpr(
        partial_eval.convert_constvars_jaxpr(jaxpr), [True] * len(jaxpr.outvars)
    )
    parts = [_explain(**call.params) for call in _marked_calls(live)]
    return "\n".join(parts) if parts else _explain(name, (), live)


def _marked_calls(jaxpr: core.Jaxpr) -> Iterator[core.JaxprEqn]:
    for equation in jaxpr.eqns:
        if equation.primitive is lanewise_p:
            yield equation
        else:
            for inner in core.jaxprs_in_params(equation.params):
                yield from _marked_calls(inner)


def _explain(name: str, options: Options, call_jaxpr: core.Jaxpr) -> str:
    kernels = ""
    try:
        program = compile_program(call_jaxpr, options)
        kernels = program.explain()
        program.stablehlo()
    except UnsupportedError as reason:
        return f"{name} runs in plain JAX: {reason}\n\n{kernels}"
    taken = sum(kernel.call is not None for kernel in program.kernels)
    return f"{name}: Lanewise compiles {taken} of {len(program.kernels)} kernels\n\n{kernels}"


def _lower(
    context: mlir.LoweringRuleContext,
    *operands: Any,
    name: str,
    options: Options,
    call_jaxpr: core.Jaxpr,
) -> Any:
    if not inside_program.get():
        try:
            _check_setting(context.module_context)
            return _splice(context, compile_program(call_jaxpr, options).stablehlo(), operands)
        except UnsupportedError as reason:
            warn(name, "JAX", str(reason))
    return mlir.core_call_lowering(context, *operands, name=name, call_jaxpr=call_jaxpr)


def _check_setting(outer: mlir.ModuleContext) -> None:
    if outer.lowering_parameters.for_export:
        raise UnsupportedError("it is being exported, and Lanewise's kernels live in this process")
    if tuple(outer.platforms) != ("cpu",):
        raise UnsupportedError(f"it is compiled for {', '.join(outer.platforms)}, not for the CPU")
    if not isinstance(outer.axis_context, ShardingContext) or outer.axis_context.num_devices > 1:
        raise UnsupportedError("it is sharded over devices")


def _splice(context: mlir.LoweringRuleContext, text: str, operands: Sequence[Any]) -> Any:
    outer = context.module_context
    module = ir.Module.parse(text)
    main = ir.SymbolTable(module.operation)["main"]
    signature = ir.TypeAttr(main.attributes["function_type"]).value
    results = [mlir.aval_to_ir_type(outer, aval) for aval in context.avals_out]
    if signature != ir.FunctionType.get([operand.type for operand in operands], results):
        raise UnsupportedError(f"compiled on its own, it has another type: {signature}")
    callee = mlir.merge_mlir_modules(outer.module, "lanewise", module, outer.symbol_table)
    return func.CallOp(results, ir.FlatSymbolRefAttr.get(callee), operands).results


lanewise_p = core.CallPrimitive("lanewise")
lanewise_p.def_impl(core.call_impl)
mlir.register_lowering(lanewise_p, _lower)
ad.fancy_transposes[lanewise_p] = functools.partial(ad.call_transpose_fancy, lanewise_p)
partial_eval.dce_rules[lanewise_p] = partial_eval.dce_jaxpr_call_rule
partial_eval.partial_eval_jaxpr_custom_rules[lanewise_p] = (
    partial_eval.partial_eval_jaxpr_custom_rules[core.call_p]
)
discharge.register_discharge_rule(lanewise_p)(
    functools.partial(discharge._call_primitive_discharge_rule, lanewise_p)
)
