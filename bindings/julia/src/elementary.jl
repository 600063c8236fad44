# Base keeps `exp`, `log` and their relatives out of line, and no loop with a call is vectorized. Their
# own code is inlined here, so the results keep their bits.

const ELEMENTARY = (
    :exp, :exp2, :exp10, :exp_fast, :exp2_fast, :exp10_fast, :expm1, :log, :log2, :log10, :log1p, :sinh, :cosh, :tanh,
)

"A system image for an older CPU rounds twice in each `muladd`, where code for this one rounds once."
const image_rounds_alike = OncePerProcess{Bool}() do
    # Evaluated here, since precompiled code may have been built for another CPU.
    inlined = @eval (x::Float32) -> @inline exp(x)
    all(x -> invokelatest(inlined, x) === invokelatest(exp, x), (k / 7.0f0 for k in 1:256))
end

function is_elementary(callee::CodeInstance)::Bool
    method = method_of(callee)
    return method.module === Base.Math && method.name in ELEMENTARY &&
           method_instance(callee).specTypes <: Tuple{Any,Union{Float32,Float64}} && image_rounds_alike()
end

"Its entry's safepoint would be a barrier in each iteration. Julia leaves that out where it inlines, too."
function drop_safepoints!(f::Handle)::Nothing
    is_safepoint(instruction) =
        @llvm(IsAFenceInst(instruction::Handle)::Handle) != C_NULL ||
        is_call_instruction(instruction) && name_of(called_value(instruction)) == "julia.safepoint"
    foreach(erase!, filter(is_safepoint, instructions(f)))
end

"A `muladd` is two instructions that may be fused. They would not be once two branches share the product."
function join_muladds!(f::Handle)::Nothing
    add, multiply, allows_contraction = 9, 13, 1 << 5
    is_part(value, opcode) = @llvm(GetInstructionOpcode(value::Handle)::Cint) == opcode &&
                             @llvm(GetFastMathFlags(value::Handle)::Cuint) == allows_contraction
    operand(value, number) = @llvm GetOperand(value::Handle, number::Cuint)::Handle
    for sum in filter(each -> is_part(each, add) && is_part(operand(each, 0), multiply), instructions(f))
        product = operand(sum, 0)
        replace_by_intrinsic!(sum, "llvm.fmuladd", [operand(product, 0), operand(product, 1), operand(sum, 1)])
    end
end

function mark_for_inlining!(f::Handle)::Nothing
    remove_attribute!(f, on_function, "noinline")
    add_attribute!(f, "alwaysinline")
    drop_safepoints!(f)
    join_muladds!(f)
end
