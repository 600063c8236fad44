# Makes one closure of Lanewise's code for some methods and Julia's for the rest.
#
# The winners come from a library. Julia compiles a private copy of each method that leads to a winner
# or starts a task, which differs from the original only in what it calls.

"A private instance, and where the library finds its code."
struct Copy
    instance::CodeInstance
    slot::Base.RefValue{Ptr{Cvoid}}
end

"Julia's JIT and our libraries are never unloaded, and both have the addresses of these."
const all_copies = Copy[]

"Stack traces hide a library's frames as C code, unless it is registered as an image."
function register_image(address_within::Ptr{Cvoid})::Nothing
    info = Ref{NTuple{4,Ptr{Cvoid}}}()
    @ccall dladdr(address_within::Ptr{Cvoid}, info::Ptr{Cvoid})::Cint
    base, no_functions = info[][2], zeros(UInt, 8)
    @ccall jl_register_fptrs(base::Ptr{Cvoid}, no_functions::Ptr{UInt}, C_NULL::Ptr{Cvoid}, 0::Csize_t)::Cvoid
end

"The copies that Julia compiles have no address yet, so the library calls them through their slots."
function build_library(program::Program, winners::Vector{Unit}, copies::IdDict{CodeInstance,Copy}, world::UInt)::Handle
    path = tempname(scratch(); cleanup=false) * ".so"
    with_module(program, world, winners) do ir, callees
        lower!(ir)
        for f in functions(ir)
            code = get(callees, name_of(f), nothing)
            code !== nothing && haskey(copies, code.instance) &&
                call_through!(f, pointer_from_objref(copies[code.instance].slot))
        end
        bind_declarations!(ir, callees)
        with_files(new_file -> run_tool("opt", write_bitcode(ir, new_file(".bc")), "-o", path))
    end
    library = Libc.Libdl.dlopen(path, Libc.Libdl.RTLD_NOW | Libc.Libdl.RTLD_LOCAL)
    register_image(Libc.Libdl.dlsym(library, symbol_of(program, winners[1])))
    return library
end

"Gives `instance` the library's code for `symbol`, as the JIT would give it its own."
function adopt!(instance::CodeInstance, library::Handle, symbol::String)::Nothing
    is_specialized, is_complete = 0b01, 0b10
    wrapper = Libc.Libdl.dlsym(library, wrapper_of(symbol); throw_error=false)
    @atomic instance.specptr = Libc.Libdl.dlsym(library, symbol)
    @atomic instance.invoke = something(wrapper, boxed_invoker())
    @atomic instance.specsigflags = wrapper === nothing ? is_complete : is_complete | is_specialized
    return nothing
end

"Has Julia compile the copies of `units`."
function compile_copies!(program::Program, units::Vector{Unit}, copies::IdDict{CodeInstance,Copy}, world::UInt)::Nothing
    # The JIT would reach a callee that has no code yet through the runtime, for good.
    targets = IdDict(callee => code.instance for (callee, code) in outside_callees!(program, units, world))
    foreach(((callee, copy),) -> targets[callee] = copy.instance, copies)
    for unit in units
        code = copy(with_tasks_routed(unit.code))
        for statement in code.code
            isexpr(statement, :invoke) && (statement.args[1] = get(targets, statement.args[1], statement.args[1]))
        end
        @ccall jl_add_codeinst_to_jit(copies[unit.instance].instance::Any, code::Any)::Cvoid
    end
    for unit in units
        (; instance) = copies[unit.instance]
        @ccall jl_compile_codeinst(instance::Any)::Cint
        instance.invoke == C_NULL && throw(Obstacle("Julia generates no code for $(method_instance(instance))"))
    end
end

"There is no closure if the call would be all Julia's. Call this with the compiler's lock held."
function link(
    @nospecialize(closure_type::Type), program::Program, winners::Vector{Unit}, world::UInt
)::Union{OpaqueClosure,Nothing}
    needed = units_leading_to(unit -> unit in winners || starts_tasks(unit), program.units)
    program.units[1].instance in needed || return nothing
    copies = IdDict{CodeInstance,Copy}(each => Copy(private_copy(each), Ref(C_NULL)) for each in needed)
    append!(all_copies, values(copies))
    if !isempty(winners)
        library = build_library(program, winners, copies, world)
        foreach(unit -> adopt!(copies[unit.instance].instance, library, symbol_of(program, unit)), winners)
    end
    compile_copies!(program, filter(unit -> unit.instance in needed && !(unit in winners), program.units), copies, world)
    foreach(copy -> copy.slot[] = copy.instance.specptr, values(copies))

    entry = copies[program.units[1].instance].instance
    code = machine_code(entry)
    (code === nothing || code.is_boxed) && throw(Obstacle("Julia does not specialize on its argument types"))
    # Capturing the program keeps alive whatever its code refers to.
    fields = Any[program, Int(world), method_of(entry), entry.invoke, code.address]
    return @ccall jl_new_structv(closure_type::Any, fields::Ptr{Any}, length(fields)::UInt32)::Any
end
