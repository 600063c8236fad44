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

# From a tuple of the rest, LLVM no longer knows that an array's header can be read, and leaves such loads in the loop.
for args in (Symbol.(:x, 1:count) for count in 1:8)
    @eval (::Entry{Result})(f, $(args...)) where {Result} = f($(args...))::Result
end

"How one signature runs, in the worlds where all of `instances` are valid. It is never freed."
mutable struct Kernel  # So that finding one allocates no box.
    const closure::Union{OpaqueClosure,Nothing}
    "The closure's address, or null. A caller that holds only this needs no frame for the collector."
    const address::Ptr{Cvoid}
    const instances::Vector{CodeInstance}
    "The last world that it was found valid in, so that a call does not pay for each instance."
    @atomic checked_world::UInt

    function Kernel(@nospecialize(closure::Union{OpaqueClosure,Nothing}), instances::Vector{CodeInstance}, world::UInt)
        address = closure === nothing ? C_NULL : @ccall jl_value_ptr(closure::Any)::Ptr{Cvoid}
        return new(closure, address, instances, world)
    end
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
    "What `read_settings` gave before those were made."
    @atomic settings::Vector{String}
end

const cache = Cache(IdDict(), [])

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

"The kernel that one type of closure used last. A call's code holds its address, so it needs no table."
mutable struct Shortcut{Closure}
    @atomic kernel::Kernel
end

"No world has the number 0."
const NO_KERNEL = Kernel(nothing, CodeInstance[], UInt(0))

@generated shortcut_for(::Type{Closure}) where {Closure} = Shortcut{Closure}(NO_KERNEL)

@noinline function renew!(shortcut::Shortcut{Closure})::Kernel where {Closure}
    # Hidden from inference, so that no caller depends on the compiler's methods.
    kernel = invokelatest(find_kernel, Request(Closure, Base.tls_world_age()))::Kernel
    return @atomic :release shortcut.kernel = kernel
end

"Keeps the spills for the other case off the usual path."
@inline likely(test::Bool)::Bool = ccall("llvm.expect.i1", llvmcall, Bool, (Bool, Bool), test, true)

@inline function current_kernel(::Type{Closure})::Kernel where {Closure}
    shortcut = shortcut_for(Closure)
    kernel = @atomic :acquire shortcut.kernel
    return likely((@atomic :monotonic kernel.checked_world) == Base.tls_world_age()) ? kernel : renew!(shortcut)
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
        (; address) = current_kernel(Closure)
        return address == C_NULL ? plain(f, args...) : (unsafe_pointer_to_objref(address)::Closure)(f, args...)
    end
end

"Julia inlines `f` here if it would without the macro. `is_plain_path` knows that code by this name."
@generated plain(f, args...) = :($(Expr(:meta, :inline)); f(args...))

"Takes the place of the runtime's `jl_new_task` in compiled code, so that the task gains too."
new_task(body::F, @nospecialize(completion), stack_size::Int) where {F} =
    Core._Task(() -> call(run_task, body), stack_size, completion)

@inline run_task(body::F) where {F} = body()
