# The parts of LLVM's C API that we use, from the copy of LLVM inside Julia.

const libllvm = Base.libllvm_name

"Any of LLVM's opaque references."
const Handle = Ptr{Cvoid}

"`@llvm Name(arguments...)::Result` calls `LLVMName`."
macro llvm(expression::Expr)
    (name, arguments...), result = expression.args[1].args, expression.args[2]
    return esc(:(@ccall libllvm.$(Symbol(:LLVM, name))($(arguments...))::$result))
end

function linked_list(next::Function, item::Handle)::Vector{Handle}
    items = Handle[]
    while item != C_NULL
        push!(items, item)
        item = next(item)
    end
    return items
end

functions(ir::Handle)::Vector{Handle} =
    linked_list(f -> @llvm(GetNextFunction(f::Handle)::Handle), @llvm GetFirstFunction(ir::Handle)::Handle)

variables(ir::Handle)::Vector{Handle} =
    linked_list(v -> @llvm(GetNextGlobal(v::Handle)::Handle), @llvm GetFirstGlobal(ir::Handle)::Handle)

blocks(f::Handle)::Vector{Handle} =
    linked_list(b -> @llvm(GetNextBasicBlock(b::Handle)::Handle), @llvm GetFirstBasicBlock(f::Handle)::Handle)

function instructions(f::Handle)::Vector{Handle}
    next(instruction) = @llvm GetNextInstruction(instruction::Handle)::Handle
    return [i for b in blocks(f) for i in linked_list(next, @llvm GetFirstInstruction(b::Handle)::Handle)]
end

name_of(value::Handle)::String = unsafe_string(@llvm GetValueName(value::Handle)::Cstring)

set_name!(value::Handle, name::String)::Nothing = @llvm SetValueName(value::Handle, name::Cstring)::Cvoid

context_of(value::Handle)::Handle =
    @llvm GetTypeContext(@llvm(TypeOf(value::Handle)::Handle)::Handle)::Handle

module_of(f::Handle)::Handle = @llvm GetGlobalParent(f::Handle)::Handle

is_declaration(value::Handle)::Bool = @llvm(IsDeclaration(value::Handle)::Cint) != 0

definitions(ir::Handle)::Vector{Handle} = filter(!is_declaration, functions(ir))

is_intrinsic(value::Handle)::Bool = @llvm(GetIntrinsicID(value::Handle)::Cuint) != 0

is_call_instruction(value::Handle)::Bool = @llvm(IsACallInst(value::Handle)::Handle) != C_NULL

called_value(call::Handle)::Handle = @llvm GetCalledValue(call::Handle)::Handle

calls_intrinsic(call::Handle)::Bool = is_intrinsic(called_value(call))

"The definitions, and their calls: wherever a calling convention applies."
boundaries(ir::Handle)::Vector{Handle} =
    [definitions(ir); [i for f in definitions(ir) for i in instructions(f) if is_call_instruction(i) && !calls_intrinsic(i)]]

function_type(site::Handle)::Handle = is_call_instruction(site) ?
    @llvm(GetCalledFunctionType(site::Handle)::Handle) : @llvm(GlobalGetValueType(site::Handle)::Handle)

convention_of(site::Handle)::Cuint = is_call_instruction(site) ?
    @llvm(GetInstructionCallConv(site::Handle)::Cuint) : @llvm(GetFunctionCallConv(site::Handle)::Cuint)

const INTEGER_TYPE_KIND, POINTER_TYPE_KIND, VECTOR_TYPE_KIND = 8, 12, 13

kind_of(type::Handle)::Cint = @llvm GetTypeKind(type::Handle)::Cint

is_used(value::Handle)::Bool = @llvm(GetFirstUse(value::Handle)::Handle) != C_NULL

@enum Linkage::Cuint external_linkage = 0 internal_linkage = 8

set_linkage!(value::Handle, linkage::Linkage)::Nothing =
    @llvm SetLinkage(value::Handle, linkage::Cuint)::Cvoid

function address_constant(address::Ptr{Cvoid}, pointer_type::Handle)::Handle
    context = @llvm GetTypeContext(pointer_type::Handle)::Handle
    int64 = @llvm Int64TypeInContext(context::Handle)::Handle
    integer = @llvm ConstInt(int64::Handle, UInt(address)::Culonglong, false::Cint)::Handle
    return @llvm ConstIntToPtr(integer::Handle, pointer_type::Handle)::Handle
end

function replace_by_address!(value::Handle, address::Ptr{Cvoid})::Nothing
    constant = address_constant(address, @llvm TypeOf(value::Handle)::Handle)
    @llvm ReplaceAllUsesWith(value::Handle, constant::Handle)::Cvoid
end

"Makes each call of `callee` go to the address that is then in `slot`."
function call_through!(callee::Handle, slot::Ptr{Cvoid})::Nothing
    pointer = @llvm TypeOf(callee::Handle)::Handle
    builder = @llvm CreateBuilderInContext(context_of(callee)::Handle)::Handle
    for call in boundaries(module_of(callee))
        is_call_instruction(call) && called_value(call) == callee || continue
        @llvm PositionBuilderBefore(builder::Handle, call::Handle)::Cvoid
        target = @llvm BuildLoad2(builder::Handle, pointer::Handle, address_constant(slot, pointer)::Handle, ""::Cstring)::Handle
        @llvm SetOperand(call::Handle, (@llvm(GetNumOperands(call::Handle)::Cint) - 1)::Cuint, target::Handle)::Cvoid
    end
    @llvm DisposeBuilder(builder::Handle)::Cvoid
end

erase!(instruction::Handle)::Nothing = @llvm InstructionEraseFromParent(instruction::Handle)::Cvoid

"The intrinsic `name` is overloaded on the type of `instruction`."
function replace_by_intrinsic!(instruction::Handle, name::String, arguments::Vector{Handle})::Nothing
    ir = module_of(@llvm GetBasicBlockParent(@llvm(GetInstructionParent(instruction::Handle)::Handle)::Handle)::Handle)
    id = @llvm LookupIntrinsicID(name::Cstring, sizeof(name)::Csize_t)::Cuint
    type = @llvm TypeOf(instruction::Handle)::Handle
    callee = @llvm GetIntrinsicDeclaration(ir::Handle, id::Cuint, type::Ref{Handle}, 1::Csize_t)::Handle
    builder = @llvm CreateBuilderInContext(context_of(instruction)::Handle)::Handle
    @llvm PositionBuilderBefore(builder::Handle, instruction::Handle)::Cvoid
    call = @llvm BuildCall2(
        builder::Handle, function_type(callee)::Handle, callee::Handle, arguments::Ptr{Handle}, length(arguments)::Cuint, ""::Cstring
    )::Handle
    @llvm DisposeBuilder(builder::Handle)::Cvoid
    @llvm ReplaceAllUsesWith(instruction::Handle, call::Handle)::Cvoid
    erase!(instruction)
end

"Links a copy of `source`, which may belong to another context, into `ir`."
function link_copy!(ir::Handle, source::Handle)::Nothing
    buffer, copy = @llvm(WriteBitcodeToMemoryBuffer(source::Handle)::Handle), Ref{Handle}()
    context = @llvm GetModuleContext(ir::Handle)::Handle
    failed = @llvm ParseBitcodeInContext2(context::Handle, buffer::Handle, copy::Ref{Handle})::Cint
    @llvm DisposeMemoryBuffer(buffer::Handle)::Cvoid
    failed == 0 && @llvm(LinkModules2(ir::Handle, copy[]::Handle)::Cint) == 0 || error("LLVM cannot link two modules")
    return nothing
end

"LLVM makes `name` unique. The calls keep their own attributes, and the old function is left unused."
function replace_by_declaration!(ir::Handle, f::Handle, name::String)::Handle
    type = @llvm GlobalGetValueType(f::Handle)::Handle
    declaration = @llvm AddFunction(ir::Handle, name::Cstring, type::Handle)::Handle
    convention = @llvm GetFunctionCallConv(f::Handle)::Cuint
    @llvm SetFunctionCallConv(declaration::Handle, convention::Cuint)::Cvoid
    @llvm ReplaceAllUsesWith(f::Handle, declaration::Handle)::Cvoid
    return declaration
end

"Where an attribute sits."
@enum AttributeIndex::Cuint on_result = 0 on_function = typemax(Cuint)

attribute_kind(name::String)::Cuint =
    @llvm GetEnumAttributeKindForName(name::Cstring, sizeof(name)::Csize_t)::Cuint

function add_attribute!(f::Handle, name::String, value::Int=0)::Nothing
    attribute = @llvm CreateEnumAttribute(context_of(f)::Handle, attribute_kind(name)::Cuint, value::UInt64)::Handle
    @llvm AddAttributeAtIndex(f::Handle, on_function::Cuint, attribute::Handle)::Cvoid
end

"`site` is a function or a call, and its parameters count from 1."
function has_attribute(site::Handle, parameter::Int, name::String)::Bool
    kind = attribute_kind(name)
    is_call_instruction(site) &&
        return @llvm(GetCallSiteEnumAttribute(site::Handle, parameter::Cuint, kind::Cuint)::Handle) != C_NULL
    return @llvm(GetEnumAttributeAtIndex(site::Handle, parameter::Cuint, kind::Cuint)::Handle) != C_NULL
end

"`value` is a function or a call."
function remove_attribute!(value::Handle, index::AttributeIndex, name::String)::Nothing
    kind = attribute_kind(name)
    if is_call_instruction(value)
        @llvm RemoveCallSiteEnumAttribute(value::Handle, index::Cuint, kind::Cuint)::Cvoid
    else
        @llvm RemoveEnumAttributeAtIndex(value::Handle, index::Cuint, kind::Cuint)::Cvoid
    end
end

metadata_kind(instruction::Handle, name::String)::Cuint =
    @llvm GetMDKindIDInContext(context_of(instruction)::Handle, name::Cstring, sizeof(name)::Cuint)::Cuint

"A null `node` removes it."
set_metadata!(instruction::Handle, name::String, node::Handle)::Nothing =
    @llvm SetMetadata(instruction::Handle, metadata_kind(instruction, name)::Cuint, node::Handle)::Cvoid

function write_bitcode(ir::Handle, path::String)::String
    buffer = @llvm WriteBitcodeToMemoryBuffer(ir::Handle)::Handle
    start = @llvm GetBufferStart(buffer::Handle)::Ptr{UInt8}
    bitcode = unsafe_string(start, @llvm GetBufferSize(buffer::Handle)::Csize_t)
    @llvm DisposeMemoryBuffer(buffer::Handle)::Cvoid
    write(path, bitcode)
    return path
end
