# The path of every call: find the kernel for its types and world, and enter it.
#
# Machine code is entered as an opaque closure whose code pointers are ours. Julia then passes
# arguments and results in its own convention, with nothing boxed that a plain call would not box.

using Core: CodeInfo, CodeInstance, MethodInstance, OpaqueClosure

const Compiler = Base.Compiler

"""
The root of all compiled code. It takes the closure's place as the callee, and is passed by address
as a closure is, so both have the same ABI, whether the arguments come boxed or not.
"""
struct Entry{Result}
    unread::UInt
end

(::Entry{Result})(f, args...) where {Result} = f(args...)::Result

"How one signature runs, in the worlds where all of `instances` are valid."
mutable struct Kernel  # So that finding one allocates no box.
    const closure::Union{OpaqueClosure,Nothing}
    const instances::Vector{CodeInstance}
    "The last world that it was found valid in, so that a call does not pay for each instance."
    @atomic checked_world::UInt
end

is_valid(instance::CodeInstance, world::UInt)::Bool =
    (@atomic :monotonic instance.min_world) <= world <= (@atomic :monotonic instance.max_world)

function is_valid(kernel::Kernel, world::UInt)::Bool
    (@atomic :monotonic kernel.checked_world) == world && return true
    all(instance -> is_valid(instance, world), kernel.instances) || return false
    @atomic :monotonic kernel.checked_world = world
    return true
end

"Kernels by the type of their closure, newest first. A table is replaced, never changed."
mutable struct Cache
    @atomic table::IdDict{Type,Vector{Kernel}}
end

const cache = Cache(IdDict())

function cached_kernel(@nospecialize(closure_type::Type), world::UInt)::Union{Kernel,Nothing}
    kernels = get((@atomic :acquire cache.table), closure_type, nothing)
    kernels === nothing && return nothing
    for kernel in kernels
        is_valid(kernel, world) && return kernel
    end
    return nothing
end

"Call this with the compiler's lock held."
function remember(@nospecialize(closure_type::Type), kernel::Kernel)::Nothing
    table = copy(@atomic cache.table)
    table[closure_type] = [kernel; get(table, closure_type, Kernel[])]
    @atomic :release cache.table = table
    return nothing
end

"The closure to call, or `nothing` if the call must run as plain Julia."
@noinline function find_closure(@nospecialize(closure_type::Type))
    world = Base.tls_world_age()
    kernel = cached_kernel(closure_type, world)
    kernel === nothing || return kernel.closure
    # Hidden from inference, so that no caller depends on the compiler's methods.
    return invokelatest(compile_closure, Request(closure_type, world))
end

@inline function closure_type_of(::Type{Signature})::Type where {Signature<:Tuple}
    return OpaqueClosure{Signature,Core.Compiler.return_type(Signature)}
end

# Generated, because Julia does not otherwise specialize on functions and types that are passed on.
@generated function call(f, args...)
    # No signature can name a type such as `Vector.body`.
    types = [Base.has_free_typevars(type) ? typeof(type.parameters[1]) : type for type in (f, args...)]
    quote
        $(Expr(:meta, :inline))
        Closure = closure_type_of($(Tuple{types...}))
        closure = find_closure(Closure)
        return closure === nothing ? plain(f, args...) : (closure::Closure)(f, args...)
    end
end

"Out of line, to keep the callers small, and to mark a nested use of the macro in their code."
@generated plain(f, args...) = :($(Expr(:meta, :noinline)); f(args...))

"Takes the place of the runtime's `jl_new_task` in compiled code, so that the task gains too."
new_task(body::F, @nospecialize(completion), stack_size::Int) where {F} =
    Core._Task(() -> call(run_task, body), stack_size, completion)

@inline run_task(body::F) where {F} = body()
