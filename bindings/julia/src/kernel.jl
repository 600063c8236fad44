# Finds a call's kernel in the cache, or compiles it.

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
        isempty(program.units) || (closure = link(closure_type, program, winners(program, world), world))
    catch failure
        failure isa InterruptException && rethrow()
        obstacle = failure isa Obstacle ? failure : Obstacle("of an error: $(sprint(showerror, failure))")
    end
    kernel = Kernel(closure, program.dependencies, world)
    remember(closure_type, kernel)
    return kernel, obstacle
end

function find_kernel(request::Request)::Kernel
    notice_settings()
    kernel = cached_kernel(request.closure_type, request.world)
    kernel === nothing || return kernel
    can_compile_here() || return NO_KERNEL
    kernel, obstacle = with_compiler_lock(() -> compile_kernel(request))
    obstacle === nothing || warn_once(obstacle, describe_call(request.closure_type.parameters[1]))
    return kernel
end

"Cleared tables. Another thread may still be running their code."
const retired_tables = IdDict{Type,Vector{Kernel}}[]

function clear_kernels()::Nothing
    with_compiler_lock() do
        table = @atomicswap cache.table = IdDict{Type,Vector{Kernel}}()
        push!(retired_tables, table)
        for kernels in values(table), kernel in kernels
            @atomic :monotonic kernel.checked_world = 0
        end
    end
    return nothing
end

"Clears the cache if its kernels were made under other settings."
function notice_settings()::Nothing
    can_compile_here() || return nothing
    settings = read_settings()
    settings == (@atomic cache.settings) || with_compiler_lock() do
        settings == (@atomicswap cache.settings = settings) || clear_kernels()
    end
    return nothing
end
