# Refuses the calls in which Julia's LLVM and ours pass a wide integer differently.
#
# If it does not fit the registers that are left, Julia's leaves those unused, or fills them with a
# part of it. Ours gives them to the arguments that follow. On the stack, they agree only on how to
# align 128 bits.

const ARGUMENT_REGISTERS = 6
const SWIFT_CONVENTION = 16

bits_of(type::Handle)::Int = kind_of(type) == INTEGER_TYPE_KIND ? @llvm(GetIntTypeWidth(type::Handle)::Cuint) : 0

"The integer registers that an argument takes. Julia passes aggregates by address."
function integer_registers(type::Handle)::Int
    kind_of(type) == POINTER_TYPE_KIND && return 1
    kind_of(type) == INTEGER_TYPE_KIND && return cld(nextpow(2, bits_of(type)), 64)
    kind_of(type) == VECTOR_TYPE_KIND || return 0
    lane = integer_registers(@llvm GetElementType(type::Handle)::Handle)
    return lane > 1 ? lane * nextpow(2, @llvm GetVectorSize(type::Handle)::Cuint) : 0
end

"`site` is a function or a call."
function splits_wide_integer(site::Handle)::Bool
    type = function_type(site)
    parameters = Vector{Handle}(undef, @llvm CountParamTypes(type::Handle)::Cuint)
    @llvm GetParamTypes(type::Handle, parameters::Ptr{Handle})::Cvoid
    left = ARGUMENT_REGISTERS
    for (index, parameter) in enumerate(parameters)
        # These two have registers of their own.
        has_attribute(site, index, "swiftself") && continue
        has_attribute(site, index, "sret") && convention_of(site) == SWIFT_CONVENTION && continue
        needed = integer_registers(parameter)
        needed > max(left, 1) && (left > 0 || bits_of(parameter) != 128) && return true
        left -= needed
    end
    return false
end

function check_integer_abi(ir::Handle)::Nothing
    any(splits_wide_integer, boundaries(ir)) &&
        throw(Obstacle("it passes an integer of over 64 bits where the registers for arguments run out"))
    return nothing
end
