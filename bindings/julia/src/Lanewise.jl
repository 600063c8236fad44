"""
Compiles Julia calls with the Lanewise vectorizer. See [`@lanewise`](@ref) and
[`@code_lanewise`](@ref).
"""
module Lanewise

export @lanewise, @code_lanewise

include("fallback.jl")
include("macros.jl")

# These files use internals of Julia and of its LLVM, which another version may not even have.
if platform_obstacle() === nothing
    include("call.jl")
    include("program.jl")
    include("llvm.jl")
    include("elementary.jl")
    include("passes.jl")
    include("vectors.jl")
    include("integers.jl")
    include("emit.jl")
    include("tool.jl")
    include("settings.jl")
    include("json.jl")
    include("contest.jl")
    include("link.jl")
    include("kernel.jl")
    include("locations.jl")
    include("explain.jl")
    include("precompile.jl")
else
    include("unsupported.jl")
end

"""
    Lanewise.clear_cache()

Make every call compile anew, and warn anew if it cannot. Use this after installing `lanewise`, or
to apply changed settings at once.
"""
function clear_cache()::Nothing
    clear_kernels()
    @lock warned_lock empty!(warned)
    return nothing
end

end
