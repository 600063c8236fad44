# Turns a program into a module of plain LLVM IR, with every address that it needs built in.

"A plan file knows a loop by this name too, so it is the same in every process."
function symbol_of(program::Program, unit::Unit)::String
    at = findfirst(each -> each.instance === unit.instance, program.units)
    return at == 1 ? "lanewise_entry" : "julia_$(replace(string(method_of(unit.instance).name), r"\W"a => ""))_m$at"
end

"The function that unboxes the arguments for `symbol`. There is none if that takes them boxed."
wrapper_of(symbol::String)::String = symbol * "_boxed"

"What `jl_get_function_id` gives for a function that takes its arguments boxed."
const BOXED_CONVENTION = -1

const ASYNCHRONOUS_UNWIND_TABLE = 2

"The machine code of an instance."
struct MachineCode
    instance::CodeInstance
    address::Ptr{Cvoid}
    is_boxed::Bool
end

boxed_invoker()::Ptr{Cvoid} = unsafe_load(cglobal(:jl_fptr_args_addr, Ptr{Cvoid}))

"Without a result, the instance is reached through the runtime, which boxes its arguments."
function machine_code(instance::CodeInstance)::Union{MachineCode,Nothing}
    flags, invoke, address = Ref{UInt8}(), Ref{Ptr{Cvoid}}(), Ref{Ptr{Cvoid}}()
    @ccall jl_read_codeinst_invoke(
        instance::Any, flags::Ref{UInt8}, invoke::Ref{Ptr{Cvoid}}, address::Ref{Ptr{Cvoid}}, true::Cint
    )::Cvoid
    is_specialized = isodd(flags[])
    is_boxed = invoke[] == boxed_invoker()
    address[] != C_NULL && (is_specialized || is_boxed) || return nothing
    return MachineCode(instance, address[], is_boxed)
end

"What plain Julia runs for `callee`, if that has the same ABI."
function julia_code!(program::Program, callee::CodeInstance, world::UInt)::Union{MachineCode,Nothing}
    compiled = @ccall jl_compile_method_internal(method_instance(callee)::Any, world::UInt)::Ref{CodeInstance}
    compiled.def === callee.def && compiled.rettype === callee.rettype || return nothing
    compiled === callee || push!(program.dependencies, compiled)
    return machine_code(compiled)
end

function outside_callees!(program::Program, units::Vector{Unit}, world::UInt)::IdDict{CodeInstance,MachineCode}
    inside = IdSet{CodeInstance}(unit.instance for unit in units)
    outside = IdDict{CodeInstance,MachineCode}()
    for unit in units, callee in all_callees(unit.code)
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

"Each placeholder becomes a declaration. Returns their code by name."
function declare_callees!(native::Handle, ir::Handle, callees::IdDict{CodeInstance,MachineCode})::Dict{String,MachineCode}
    declared = Dict{String,MachineCode}()
    for (callee, code) in callees
        body, wrapper = function_ids(native, callee)
        (code.is_boxed ? wrapper == BOXED_CONVENTION : wrapper > 0) ||
            throw(Obstacle("Julia calls $(method_instance(callee)) in an unexpected way"))
        declaration = replace_by_declaration!(ir, function_with_id(native, body), string(method_of(callee).name, "#"))
        declared[name_of(declaration)] = MachineCode(callee, code.address, code.is_boxed)
    end
    return declared
end

"Keeps the units, and lets LLVM drop whatever they do not use."
function export_units!(native::Handle, ir::Handle, program::Program, units::Vector{Unit})::Nothing
    function export_as!(id::Int32, symbol::String)
        set_name!(function_with_id(native, id), symbol)
        set_linkage!(function_with_id(native, id), external_linkage)
    end
    foreach(f -> set_linkage!(f, internal_linkage), definitions(ir))
    for unit in units
        body, wrapper = function_ids(native, unit.instance)
        unit === program.units[1] && wrapper <= 0 && throw(Obstacle("Julia does not specialize on its argument types"))
        # Any other convention is for the runtime, which would not find our code.
        (wrapper > 0 || wrapper == BOXED_CONVENTION) && export_as!(body, symbol_of(program, unit))
        wrapper > 0 && export_as!(wrapper, wrapper_of(symbol_of(program, unit)))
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
function bind_declarations!(ir::Handle, callees::Dict{String,MachineCode})::Nothing
    for value in [functions(ir); variables(ir)]
        is_declaration(value) && !is_intrinsic(value) && is_used(value) || continue
        name = name_of(value)
        replace_by_address!(value, haskey(callees, name) ? callees[name].address : runtime_address(name))
    end
end

"Lines in full, for stack traces and for reports."
codegen_parameters()::Base.CodegenParams = Base.CodegenParams(; debug_info_kind=Cint(2), gnu_pubnames=false)

"""
Calls `use` with the unoptimized module of `units`, which lives only that long, and with Julia's code
for their other callees. Call this with the compiler's lock held.
"""
function with_module(use::Function, program::Program, world::UInt, units::Vector{Unit}=program.units)
    defined = [units; program.inlined]
    callees = outside_callees!(program, defined, world)
    sources = Any[]
    foreach(unit -> push!(sources, unit.instance, with_tasks_routed(unit.code)), defined)
    foreach(callee -> push!(sources, callee, placeholder(callee, world)), keys(callees))
    native = @ccall jl_emit_native(
        sources::Any, C_NULL::Handle, codegen_parameters()::Ref{Base.CodegenParams}, false::Cint
    )::Handle
    try
        ir = module_of(function_with_id(native, function_ids(native, units[1].instance)[1]))
        bind_objects!(native)
        export_units!(native, ir, program, units)
        foreach(unit -> mark_for_inlining!(function_with_id(native, function_ids(native, unit.instance)[1])), program.inlined)
        return use(ir, declare_callees!(native, ir, callees))
    finally
        # The module is the first member of `native`, which Julia has no function to free.
        owner = @ccall jl_get_llvm_module(native::Handle)::Handle
        owner == native && @llvm OrcDisposeThreadSafeModule(owner::Handle)::Cvoid
    end
end
