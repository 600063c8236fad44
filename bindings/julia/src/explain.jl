# Prints Lanewise's report on a call, in Julia's terms.

"The calls that `unit` compiles when it gets to them: its tasks, and its own uses of `@lanewise`."
function deferred_signatures(unit::Unit)::Vector{Type}
    tasks = [type_of(unit, task_operands(each)[1]) for each in unit.code.code if starts_task(each)]
    nested = [method_instance(each).specTypes for each in unit.callees if is_nested_use(each)]
    signatures = Type[[Tuple{typeof(run_task),each} for each in tasks]; Base.tuple_type_tail.(nested)]
    return filter(isdispatchtuple, signatures)
end

"Julia makes names such as `#f#12` for closures and for the bodies of methods with keywords."
function written_name(name::AbstractString)::String
    words = filter(word -> !all(isdigit, word), split(name, '#'))
    return isempty(words) ? "an anonymous function" : first(words)
end

function entry_name(@nospecialize(signature::Type))::String
    is_task(signature) && return "a task"
    callee = fieldtype(signature, fieldtype(signature, 1) === typeof(Core.kwcall) ? 3 : 1)
    return written_name(string(nameof(Base.isType(callee) ? callee.parameters[1] : callee)))
end

function source_lines(file::AbstractString)::Vector{String}
    path = Base.find_source_file(file)
    return path !== nothing && isfile(path) ? readlines(path) : String[]
end

"If `line` is the `end` of a loop, the line of its keyword."
function loop_start(lines::Vector{String}, line::Int)::Int
    ending = match(r"^(\s*)end\b", get(lines, line, ""))
    ending === nothing && return line
    start = findprev(contains(Regex("^$(ending[1])[^\\s#]")), lines, line - 1)
    return start !== nothing && contains(lines[start], r"\b(for|while)\b") ? start : line
end

"Gives a heading the function's own name, and the text of its line."
function julia_heading(heading::RegexMatch, entry::String)::String
    file, line, kind, name = heading
    title = "$kind in $(name === nothing ? entry : written_name(name))"
    file === nothing && return title
    lines = source_lines(file)
    start = loop_start(lines, parse(Int, line))
    quotation = start in eachindex(lines) ? "\n  $start | $(strip(lines[start]))" : ""
    return "$file:$start: $title$quotation"
end

const HEADING = r"^(?:(\S.*):(\d+):0: )?(\w[\w ]*) in (?:(?:julia|japi\d)_(.+)_\d+|lanewise_entry)$"m

"Lanewise's advice is worded for C."
const JULIA_ADVICE = (
    r"let it be inlined; for maths .*" => "let it be inlined, with @inline",
    r"put '#pragma clang fp reassociate.*" => "put @simd on the loop",
    r"add -ffinite-math-only.*" => "put @fastmath on the comparison",
    r"use separate arrays, and in C .*|declare the pointers that are written .*" =>
        "if no two iterations reach the same element, put @simd ivdep on the loop",
    r"if the loop is hot, add '#pragma .*" => "if the loop is hot, move it to a function of its own",
)

in_julia_terms(report::String, entry::String)::String =
    replace(report, HEADING => text -> julia_heading(match(HEADING, text), entry), JULIA_ADVICE...)

function report_on(program::Program, world::UInt)::String
    path = with_module(program, world) do ir, callees
        lower_with_source_lines!(ir)
        run_tool("explain", ir, ".txt")
    end
    report = read(path, String)
    rm(path)
    return report
end

"The loops that start and await the tasks of `Threads.@threads` are of no interest."
is_task_launcher(unit::Unit)::Bool = is_in_base(unit.instance) && any(starts_task, unit.code.code)

function explain(@nospecialize(f), @nospecialize(args...))::Nothing
    world = Base.tls_world_age()
    signatures = Type[Tuple{Core.Typeof(f),map(Core.Typeof, args)...}]
    Core._hasmethod(signatures[1]) || throw(MethodError(f, args, world))
    check_julia_options()
    reports = String[]
    with_compiler_lock() do
        for signature in signatures
            program = Program()
            gather!(program, signature, Core.Compiler.return_type(signature), world)
            foreach(unit -> union!(signatures, deferred_signatures(unit)), program.units)
            filter!(!is_task_launcher, program.units)
            isempty(program.units) || push!(reports, in_julia_terms(report_on(program, world), entry_name(signature)))
        end
    end
    filter!(!startswith("No loops"), reports)
    print(isempty(reports) ? "No loops are left after Julia's and LLVM's earlier passes.\n" : join(reports, '\n'))
end
