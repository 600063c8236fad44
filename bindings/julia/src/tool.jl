# Runs the `lanewise` program.

function find_tool()::String
    setting = get(ENV, "LANEWISE_PROGRAM", "")
    path = Sys.which(isempty(setting) ? "lanewise" : setting)
    path === nothing || return path
    reason = isempty(setting) ? "`lanewise` is not on PATH, and LANEWISE_PROGRAM is not set" :
             "LANEWISE_PROGRAM is '$setting', which is not a program"
    throw(Obstacle("$reason; mend that, then call Lanewise.clear_cache()"; general=true))
end

const scratch_path = Ref("")

"""
A folder that lasts as long as the process, because a stack trace reads its lines from the libraries
in it. It is replaced if the system has cleaned it away. Call this with the compiler's lock held.
"""
function scratch()::String
    status = stat(scratch_path[])
    isdir(status) && status.uid == Libc.geteuid() && return scratch_path[]
    return scratch_path[] = abspath(mktempdir(; prefix="lanewise-"))
end

"A stride of one element shows in an array's type, so one that is known only at run time is seldom that."
const JULIA_OPTIONS = "disable=unitstride"

"Calls `use` with a function that names a new file by its extension. Those files are then removed."
function with_files(use::Function)
    paths = String[]
    try
        return use(extension -> last(push!(paths, tempname(scratch(); cleanup=false) * extension)))
    finally
        foreach(path -> rm(path; force=true), paths)
    end
end

"""
Runs `lanewise` for this CPU, with one `option` more than the user's, and returns what it prints. An
exit status over `worst_status` is an obstacle.
"""
function run_tool(command::String, arguments::String...; option::String="", worst_status::Int=0)::String
    with_files() do new_file
        output, log = new_file(".txt"), new_file(".log")
        quoted = Base.shell_escape_posixly
        options = "LANEWISE_OPTIONS=$(quoted("$JULIA_OPTIONS $(get(ENV, "LANEWISE_OPTIONS", "")) $option"))"
        words = quoted(find_tool(), command, arguments..., "--cpu", "native")
        line = "$options $words >$(quoted(output)) 2>$(quoted(log))"
        # Unlike `run`, this does not yield. Nor does Julia's compiler, and code relies on that.
        status = @ccall gc_safe = true system(line::Cstring)::Cint
        status in (0:worst_status) .<< 8 || throw(Obstacle("`lanewise $command` failed: $(strip(read(log, String)))"))
        return read(output, String)
    end
end
