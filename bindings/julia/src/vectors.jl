# Makes our code pass SIMD vectors in the registers where Julia's code expects them.
#
# Julia uses no wider register than its system image was built for. That is often AVX2, even on a
# CPU with AVX-512, and then one vector of 512 bits travels in two registers.

const Vector512 = NTuple{16,VecElement{Float32}}

after_vector(::Vector512, x::Float32)::Float32 = x

"Numbers the registers, and sees which of them Julia takes for the argument after a vector."
const julia_register_bits = OncePerProcess{Int}() do
    # Evaluated here, since precompiled code may have been built for another CPU.
    probe = @eval @cfunction(after_vector, Float32, (Vector512, Float32))
    512 ÷ Int(@ccall $probe(0::Float32, 1::Float32, 2::Float32, 3::Float32, 4::Float32)::Float32)
end

function widest_vector(layout::Handle, type::Handle)::Int
    kind_of(type) == VECTOR_TYPE_KIND &&
        return @llvm SizeOfTypeInBits(layout::Handle, type::Handle)::Culonglong
    parts = Vector{Handle}(undef, @llvm GetNumContainedTypes(type::Handle)::Cuint)
    @llvm GetSubtypes(type::Handle, parts::Ptr{Handle})::Cvoid
    return maximum(part -> widest_vector(layout, part), parts; init=0)
end

"The bits of the widest vector that is an argument or a result."
function widest_passed_vector(ir::Handle)::Int
    layout = @llvm GetModuleDataLayout(ir::Handle)::Handle
    types = Set(function_type.(boundaries(ir)))
    return maximum(type -> widest_vector(layout, type), types; init=0)
end

"Code that passes no wide vector keeps all of the CPU's registers."
function match_vector_abi!(ir::Handle, register_bits::Function=julia_register_bits)::Nothing
    widest = widest_passed_vector(ir)
    (widest <= 128 || widest <= register_bits() || register_bits() == 512) && return nothing
    # No attribute keeps LLVM from passing 256 bits in one register.
    register_bits() == 256 || throw(Obstacle("it passes vectors of $widest bits, and this Julia does not use AVX"))
    for f in definitions(ir), name in ("prefer-vector-width", "min-legal-vector-width")
        @llvm AddTargetDependentFunctionAttr(f::Handle, name::Cstring, "256"::Cstring)::Cvoid
    end
end
