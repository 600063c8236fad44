# Compiles a call that is not in the cache, and loads the result.

const compiler_lock = ReentrantLock()

"Waits without yielding, so that a first call lets no other task onto its thread."
function with_compiler_lock(action::Function)
    while !trylock(compiler_lock)
        @ccall gc_safe = true usleep(1000::Cuint)::Cint
    end
    try
        return action()
    finally
        unlock(compiler_lock)
    end
end

function load_library(path::String)::Handle
    library = Libc.Libdl.dlopen(path, Libc.Libdl.RTLD_NOW | Libc.Libdl.RTLD_LOCAL)
    # Stack traces hide a library's frames as C code, unless it is registered as an image.
    info = Ref{NTuple{4,Ptr{Cvoid}}}()
    @ccall dladdr(Libc.Libdl.dlsym(library, ENTRY_SYMBOL)::Ptr{Cvoid}, info::Ptr{Cvoid})::Cint
    base, no_functions = info[][2], zeros(UInt, 8)
    @ccall jl_register_fptrs(base::Ptr{Cvoid}, no_functions::Ptr{UInt}, C_NULL::Ptr{Cvoid}, 0::Csize_t)::Cvoid
    return library
end

function build_closure(@nospecialize(closure_type::Type), program::Program, world::UInt)::OpaqueClosure
    library = with_module(program, world) do ir, callees
        lower!(ir)
        bind_declarations!(ir, callees)
        load_library(run_tool("opt", ir, ".so"))
    end
    boxed_entry, entry = (Libc.Libdl.dlsym(library, name) for name in (BOXED_ENTRY_SYMBOL, ENTRY_SYMBOL))
    # Capturing the program keeps alive whatever its code refers to.
    fields = Any[program, Int(world), method_of(program.units[1].instance), boxed_entry, entry]
    return @ccall jl_new_structv(closure_type::Any, fields::Ptr{Any}, length(fields)::UInt32)::Any
end

function describe_call(@nospecialize(signature::Type))::String
    is_task(signature) && return "a task of type $(fieldtype(signature, 2))"
    return sprint(io -> Base.show_tuple_as_call(io, :call, signature; demangle=true))
end

"A library cannot be saved in a package's image, and the others may not take locks or print."
can_compile_here()::Bool =
    !Base.generating_output() && !GC.in_finalizer() && !@ccall(jl_is_in_pure_context()::Bool)

function compile_closure(@nospecialize(closure_type::Type), world::UInt)::Union{OpaqueClosure,Nothing}
    can_compile_here() || return nothing
    signature, result = closure_type.parameters
    closure, obstacle = with_compiler_lock() do
        kernel = cached_kernel(closure_type, world)
        kernel === nothing || return kernel.closure, nothing
        program = Program([], [])
        outcome = try
            check_julia_options()
            gather!(program, signature, result, world)
            (isempty(program.units) ? nothing : build_closure(closure_type, program, world)), nothing
        catch failure
            failure isa InterruptException && rethrow()
            nothing, failure isa Obstacle ? failure : Obstacle("of an error: $(sprint(showerror, failure))")
        end
        remember(closure_type, Kernel(outcome[1], program.dependencies))
        return outcome
    end
    obstacle === nothing || warn_once(obstacle, describe_call(signature))
    return closure
end
