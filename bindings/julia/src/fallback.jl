# When a call must run as plain Julia, and how the user hears of it.

"""
Why Lanewise cannot compile a call. A `general` obstacle stops every call, so it is reported once
in all.
"""
struct Obstacle <: Exception
    reason::String
    general::Bool
end

Obstacle(reason::String; general::Bool=false) = Obstacle(reason, general)

Base.showerror(io::IO, obstacle::Obstacle) =
    print(io, "Lanewise cannot compile this call: ", obstacle.reason)

function platform_obstacle(
    version::VersionNumber=VERSION, machine::String=Sys.MACHINE
)::Union{Obstacle,Nothing}
    reason = if !(v"1.12.5" <= version < v"1.13-")
        "it needs Julia 1.12, from 1.12.5 on, and this is Julia $version"
    elseif !occursin(r"^x86_64-.*linux-gnu$", machine)
        "it needs x86-64 Linux with glibc, and this is $machine"
    else
        return nothing
    end
    return Obstacle(reason; general=true)
end

function check_julia_options()::Nothing
    options = Base.JLOptions()
    unsafe_string(options.cpu_target) == "native" ||
        throw(Obstacle("it compiles for this CPU, and Julia runs with --cpu-target"; general=true))
    options.code_coverage == options.malloc_log == 0 ||
        throw(Obstacle("its code counts neither coverage nor allocations by line"; general=true))
    return nothing
end

const warned = Set{String}()
const warned_lock = ReentrantLock()

function warn_once(obstacle::Obstacle, call::String)::Nothing
    subject = obstacle.general ? "calls run" : "$call runs"
    message = "Lanewise: $subject as plain Julia, because $(obstacle.reason)"
    is_new = @lock warned_lock !(message in warned) && !isempty(push!(warned, message))
    is_new && @warn message _file = nothing _module = nothing
    return nothing
end
