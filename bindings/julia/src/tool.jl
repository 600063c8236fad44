# Runs the `lanewise` program.

function find_tool()::String
    setting = get(ENV, "LANEWISE_PROGRAM", "")
    path = Sys.which(isempty(setting) ? "lanewise" : setting)
    path === nothing || return path
    reason = isempty(setting) ? "`lanewise` is not on PATH, and LANEWISE_PROGRAM is not set" :
             "LANEWISE_PROGRAM is '$setting', which is not a program"
    throw(Obstacle(reason; general=true))
end

"Lasts as long as the process, because a stack trace reads its lines from the libraries in it."
const scratch = OncePerProcess{String}(() -> mktempdir(; prefix="lanewise-"))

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
