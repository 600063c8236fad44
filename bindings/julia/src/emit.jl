# Turns a program into a module of plain LLVM IR, with every address that it needs built in.

const ENTRY_SYMBOL = "lanewise_entry"
const BOXED_ENTRY_SYMBOL = "lanewise_boxed_entry"

"What `jl_get_function_id` gives for a function that takes its arguments boxed."
const BOXED_CONVENTION = -1

const ASYNCHRONOUS_UNWIND_TABLE = 2

"Julia's machine code for a callee."
struct JuliaCode
    address::Ptr{Cvoid}
    is_boxed::Bool
end

"Without a result, the callee is reached through the runtime, which boxes its arguments."
function julia_code!(program::Program, callee::CodeInstance, world::UInt)::Union{JuliaCode,Nothing}
    compiled = @ccall jl_compile_method_internal(method_instance(callee)::Any, world::UInt)::Ref{CodeInstance}
    compiled.def === callee.def && compiled.rettype === callee.rettype || return nothing
    flags, invoke, address = Ref{UInt8}(), Ref{Ptr{Cvoid}}(), Ref{Ptr{Cvoid}}()
    @ccall jl_read_codeinst_invoke(
        compiled::Any, flags::Ref{UInt8}, invoke::Ref{Ptr{Cvoid}}, address::Ref{Ptr{Cvoid}}, true::Cint
    )::Cvoid
    is_specialized = isodd(flags[])
    is_boxed = invoke[] == unsafe_load(cglobal(:jl_fptr_args_addr, Ptr{Cvoid}))
    address[] != C_NULL && (is_specialized || is_boxed) || return nothing
    compiled === callee || push!(program.dependencies, compiled)
    return JuliaCode(address[], is_boxed)
end

function outside_callees!(program::Program, world::UInt)::IdDict{CodeInstance,JuliaCode}
    inside = IdSet{CodeInstance}(unit.instance for unit in program.units)
    outside = IdDict{CodeInstance,JuliaCode}()
    for unit in program.units, callee in all_callees(unit.code)
        (callee in inside || haskey(outside, callee)) && continue
        code = julia_code!(program, callee, world)
        code === nothing || (outside[callee] = code)
    end
    return outside
end

"An empty body, so that Julia tells us which LLVM function stands for `callee`."
function placeholder(callee::CodeInstance, world::UInt)::CodeInfo
    code = Compiler.codeinfo_for_const(Compiler.NativeInterpreter(world), method_instance(callee), nothing)
    code.code[1] = Core.ReturnNode()
    code.ssavaluetypes = Any[Union{}]
    return code
end

function with_tasks_routed(code::CodeInfo)::CodeInfo
    any(starts_task, code.code) || return code
    code = copy(code)
    for at in findall(starts_task, code.code)
        code.code[at] = Expr(:call, new_task, task_operands(code.code[at])...)
    end
    return code
end

"The function with an instance's body, and the wrapper that unboxes for it, or else a convention."
function function_ids(native::Handle, instance::CodeInstance)::NTuple{2,Int32}
    wrapper, body = Ref{Int32}(0), Ref{Int32}(0)
    @ccall jl_get_function_id(native::Handle, instance::Any, wrapper::Ref{Int32}, body::Ref{Int32})::Cvoid
    body[] > 0 || throw(Obstacle("Julia generates no code for $(method_instance(instance))"))
    return body[], wrapper[]
end

function_with_id(native::Handle, id::Int32)::Handle =
    @ccall jl_get_llvm_function(native::Handle, (id - 1)::UInt32)::Handle

"Points the module's variables at the Julia objects that they stand for. Julia keeps those alive."
function bind_objects!(native::Handle)::Nothing
    count = Ref{Csize_t}()
    @ccall jl_get_llvm_gvs(native::Handle, count::Ref{Csize_t}, C_NULL::Ptr{Handle})::Cvoid
    objects, slots = Vector{Handle}(undef, count[]), Vector{Handle}(undef, count[])
    @ccall jl_get_llvm_gvs(native::Handle, count::Ref{Csize_t}, objects::Ptr{Handle})::Cvoid
    @ccall jl_get_llvm_gvs_globals(native::Handle, count::Ref{Csize_t}, slots::Ptr{Handle})::Cvoid
    for (slot, object) in zip(slots, objects)
        address = address_constant(object, @llvm GlobalGetValueType(slot::Handle)::Handle)
        @llvm SetInitializer(slot::Handle, address::Handle)::Cvoid
        @llvm SetGlobalConstant(slot::Handle, true::Cint)::Cvoid
    end
end

"Each placeholder becomes a declaration. Returns the addresses by name."
function declare_callees!(native::Handle, ir::Handle, callees::IdDict{CodeInstance,JuliaCode})::Dict{String,Ptr{Cvoid}}
    addresses = Dict{String,Ptr{Cvoid}}()
    for (callee, code) in callees
        body, wrapper = function_ids(native, callee)
        (code.is_boxed ? wrapper == BOXED_CONVENTION : wrapper > 0) ||
            throw(Obstacle("Julia calls $(method_instance(callee)) in an unexpected way"))
        declaration = replace_by_declaration!(ir, function_with_id(native, body), string(method_of(callee).name, "#"))
        addresses[name_of(declaration)] = code.address
    end
    return addresses
end

"Keeps the entry, and lets LLVM drop whatever that does not use."
function export_entry!(native::Handle, ir::Handle, instance::CodeInstance)::Nothing
    foreach(f -> set_linkage!(f, internal_linkage), definitions(ir))
    for (id, symbol) in zip(function_ids(native, instance), (ENTRY_SYMBOL, BOXED_ENTRY_SYMBOL))
        id > 0 || throw(Obstacle("Julia does not specialize on its argument types"))
        f = function_with_id(native, id)
        set_name!(f, symbol)
        set_linkage!(f, external_linkage)
    end
end

"""
Julia optimizes little once it has lowered its garbage collector's intrinsics, and leaves claims in
the IR that are by then untrue. A full pipeline would act on them, so they must go.
"""
function drop_untrue_claims!(ir::Handle)::Nothing
    # An allocator does read the caller's roots, and its result has a header in front.
    function make_opaque!(callee_or_call::Handle)
        foreach(name -> remove_attribute!(callee_or_call, on_function, name), ("memory", "allockind", "allocsize"))
        foreach(name -> remove_attribute!(callee_or_call, on_result, name), ("noalias", "dereferenceable"))
    end
    for f in filter(!is_intrinsic, functions(ir))
        make_opaque!(f)
        is_declaration(f) && continue
        # A caller and its callee give one stack slot different alias tags, so no access may move
        # from one to the other, by inlining or by argument promotion.
        remove_attribute!(f, on_function, "alwaysinline")
        add_attribute!(f, "noinline")
        set_linkage!(f, external_linkage)
        # A signal can ask for a stack trace anywhere, even in a function that cannot throw.
        add_attribute!(f, "uwtable", ASYNCHRONOUS_UNWIND_TABLE)
        for instruction in instructions(f)
            # An object is only constant while it is rooted.
            set_metadata!(instruction, "invariant.load", C_NULL)
            is_call_instruction(instruction) && !calls_intrinsic(instruction) && make_opaque!(instruction)
        end
    end
end

function lower!(ir::Handle)::Nothing
    run_julia_passes!(ir)
    drop_untrue_claims!(ir)
    check_integer_abi(ir)
    match_vector_abi!(ir)
end

function runtime_address(name::String)::Ptr{Cvoid}
    for library in (cglobal(:jl_libjulia_internal_handle, Handle), cglobal(:jl_RTLD_DEFAULT_handle, Handle))
        address = @ccall dlsym(unsafe_load(library)::Handle, name::Cstring)::Ptr{Cvoid}
        address == C_NULL || return address
    end
    throw(Obstacle("it needs the symbol $name, which this process lacks"))
end

"The runtime's symbols are not all visible to a library, and the callees have no symbols."
function bind_declarations!(ir::Handle, callees::Dict{String,Ptr{Cvoid}})::Nothing
    for value in [functions(ir); variables(ir)]
        is_declaration(value) && !is_intrinsic(value) && is_used(value) || continue
        name = name_of(value)
        replace_by_address!(value, get(() -> runtime_address(name), callees, name))
    end
end

"""
Calls `use` with the unoptimized module, which lives only that long, and with the addresses of its
outside callees. Call this with the compiler's lock held.
"""
function with_module(use::Function, program::Program, world::UInt)
    callees = outside_callees!(program, world)
    sources = Any[]
    foreach(unit -> push!(sources, unit.instance, with_tasks_routed(unit.code)), program.units)
    foreach(callee -> push!(sources, callee, placeholder(callee, world)), keys(callees))
    parameters = Base.CodegenParams(; debug_info_kind=Cint(2), gnu_pubnames=false)
    native = @ccall jl_emit_native(
        sources::Any, C_NULL::Handle, parameters::Ref{Base.CodegenParams}, false::Cint
    )::Handle
    try
        root = program.units[1].instance
        ir = @llvm GetGlobalParent(function_with_id(native, function_ids(native, root)[1])::Handle)::Handle
        bind_objects!(native)
        export_entry!(native, ir, root)
        return use(ir, declare_callees!(native, ir, callees))
    finally
        # The module is the first member of `native`, which Julia has no function to free.
        owner = @ccall jl_get_llvm_module(native::Handle)::Handle
        owner == native && @llvm OrcDisposeThreadSafeModule(owner::Handle)::Cvoid
    end
end
