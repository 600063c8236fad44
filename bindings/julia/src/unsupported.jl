# What the macros call on a platform that Lanewise does not support.

function call(f::F, args::Vararg{Any,N}) where {F,N}
    isempty(warned) && ccall(:jl_generating_output, Cint, ()) == 0 &&
        warn_once(platform_obstacle(), "")
    return f(args...)
end

explain(f, args...) = throw(platform_obstacle())

clear_kernels() = nothing

notice_settings() = nothing
