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

"A call to compile. Closures that captured these fields would be compiled again for each type."
struct Request
    closure_type::DataType
    world::UInt
end

"Also returns what stopped it, if anything. Call this with the compiler's lock held."
function compile_kernel(request::Request)::Tuple{Kernel,Union{Obstacle,Nothing}}
    (; closure_type, world) = request
    # Another thread may have been first.
    kernel = cached_kernel(closure_type, world)
    kernel === nothing || return kernel, nothing
    program, closure, obstacle = Program(), nothing, nothing
    try
        check_julia_options()
        gather!(program, closure_type.parameters[1], closure_type.parameters[2], world)
        isempty(program.units) || (closure = build_closure(closure_type, program, world))
    catch failure
        failure isa InterruptException && rethrow()
        obstacle = failure isa Obstacle ? failure : Obstacle("of an error: $(sprint(showerror, failure))")
    end
    kernel = Kernel(closure, program.dependencies, world)
    remember(closure_type, kernel)
    return kernel, obstacle
end

function compile_closure(request::Request)::Union{OpaqueClosure,Nothing}
    can_compile_here() || return nothing
    kernel, obstacle = with_compiler_lock(() -> compile_kernel(request))
    obstacle === nothing || warn_once(obstacle, describe_call(request.closure_type.parameters[1]))
    return kernel.closure
end

"Cleared tables. Another thread may still be running their code."
const retired_tables = IdDict{Type,Vector{Kernel}}[]

function clear_kernels()::Nothing
    with_compiler_lock() do
        push!(retired_tables, @atomicswap cache.table = IdDict{Type,Vector{Kernel}}())
    end
    return nothing
end
