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

"Runs `lanewise command` on the module. Returns the path of its output, which ends in `extension`."
function run_tool(command::String, ir::Handle, extension::String)::String
    stem = tempname(scratch(); cleanup=false)
    input, output, log = stem .* (".bc", extension, ".log")
    try
        write_bitcode(ir, input)
        words = Base.shell_escape_posixly(find_tool(), command, input, "--cpu", "native", "-o", output)
        line = "$words >$(Base.shell_escape_posixly(log)) 2>&1"
        # Unlike `run`, this does not yield. Nor does Julia's compiler, and code relies on that.
        status = @ccall gc_safe = true system(line::Cstring)::Cint
        status == 0 || throw(Obstacle("`lanewise $command` failed: $(strip(read(log, String)))"))
        return output
    finally
        foreach(path -> rm(path; force=true), (input, log))
    end
end
