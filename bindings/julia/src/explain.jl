# Prints Lanewise's report on a call, in Julia's terms.

"The calls that `unit` compiles when it gets to them: its tasks, and its own uses of `@lanewise`."
function deferred_signatures(unit::Unit)::Vector{Type}
    tasks = [type_of(unit, task_operands(each)[1]) for each in unit.code.code if starts_task(each)]
    nested = [nested_signature(each) for each in unit.callees if is_nested_use(each)]
    signatures = Type[[Tuple{typeof(run_task),each} for each in tasks]; nested]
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

function unit_name(program::Program, unit::Unit, @nospecialize(signature::Type))::String
    return unit === program.units[1] ? entry_name(signature) : written_name(string(method_of(unit.instance).name))
end

"Gives a heading the function's own name, and the text of its line."
function julia_heading(heading::RegexMatch, name::String)::String
    file, line, kind = heading
    title = "$kind in $name$(something(heading[5], ""))"
    (file === nothing || line == "0") && return title
    lines = source_lines(file)
    start = loop_start(lines, parse(Int, line))
    quotation = start in eachindex(lines) ? "\n  $start | $(strip(lines[start]))" : ""
    return "$file:$start: $title$quotation"
end

const HEADING = r"\A(?:(\S.*):(\d+):0: )?(\w[\w ]*) in (\S+)( \(\d+ copies\))?$"m

"A method that keeps Julia's code uses none of its plans."
function in_julia_terms(paragraph::AbstractString, name::String, verdict::Verdict)::String
    unused = verdict.wins ? () : (r"^  \K(?=vectorized with|kept scalar)"m => "not used: ",)
    text = replace(paragraph, HEADING => text -> julia_heading(match(HEADING, text), name), unused...)
    # A loop inside Base is placed at the line that calls it, where no @simd can go.
    return contains(text, r"^  \d+ \| .*\bfor\b"m) ? text : replace(text, r"\n  try .*@simd.*" => "")
end

"For each method that has a region: a paragraph on each of those, and then one on whose code runs."
function report_on(program::Program, @nospecialize(signature::Type), world::UInt)::Vector{String}
    units = contestants(program)
    isempty(units) && return String[]
    report = with_module(program, world, units) do ir, callees
        lower_with_source_lines!(ir)
        bind_declarations!(ir, callees)
        with_files(new_file -> run_tool("explain", write_bitcode(ir, new_file(".bc"))))
    end
    regions = split(chomp(report), r"\n+(?=\S)")
    paragraphs = String[]
    for (unit, verdict) in zip(units, judge[](program, units, world))
        is_own(region) = (heading = match(HEADING, region)) !== nothing && heading[4] == symbol_of(program, unit)
        any(is_own, regions) || continue
        name = unit_name(program, unit, signature)
        append!(paragraphs, in_julia_terms.(filter(is_own, regions), name, (verdict,)))
        push!(paragraphs, "$name $(verdict.wins ? "runs as Lanewise's code" : "keeps Julia's own code"): $(verdict.reason).")
    end
    return paragraphs
end

function explain(@nospecialize(f), @nospecialize(args...))::Nothing
    world = Base.tls_world_age()
    signatures = Type[Tuple{Core.Typeof(f),map(Core.Typeof, args)...}]
    Core._hasmethod(signatures[1]) || throw(MethodError(f, args, world))
    check_julia_options()
    paragraphs = String[]
    with_compiler_lock() do
        for signature in signatures
            program = Program()
            gather!(program, signature, Core.Compiler.return_type(signature), world)
            foreach(unit -> union!(signatures, deferred_signatures(unit)), program.units)
            append!(paragraphs, report_on(program, signature, world))
        end
    end
    isempty(paragraphs) && push!(paragraphs, "No loops are left after the earlier passes, so the call keeps Julia's own code.")
    println(join(paragraphs, "\n\n"))
end
