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

function source_line(file::AbstractString, line::Int)::String
    path = is_users_file(String(file)) ? file : Base.find_source_file(file)
    path !== nothing && isfile(path) || return ""
    lines = readlines(path)
    return checkbounds(Bool, lines, line) ? "\n  $line | $(strip(lines[line]))" : ""
end

"Gives each heading the function's own name, and the text of its line. Julia records no columns."
function in_julia_terms(report::String, entry::String)::String
    heading = r"^(?:(\S.*):(\d+):0: )?(\w[\w ]*) in (?:(?:julia|japi\d)_(.+)_\d+|lanewise_entry)$"m
    return replace(report, heading => function (text)
        file, line, kind, name = match(heading, text)
        title = "$kind in $(name === nothing ? entry : written_name(name))"
        return file === nothing ? title : "$file:$line: $title$(source_line(file, parse(Int, line)))"
    end)
end

function report_on(program::Program, world::UInt)::String
    path = with_module(program, world) do ir, callees
        use_source_lines!(ir)
        lower!(ir)
        run_tool("explain", ir, ".txt")
    end
    report = read(path, String)
    rm(path)
    return report
end

function explain(@nospecialize(f), @nospecialize(args...))::Nothing
    world = Base.tls_world_age()
    signatures = Type[Tuple{Core.Typeof(f),map(Core.Typeof, args)...}]
    Core._hasmethod(signatures[1]) || throw(MethodError(f, args, world))
    check_julia_options()
    reports = String[]
    for signature in signatures
        program = Program([], [])
        with_compiler_lock() do
            gather!(program, signature, Core.Compiler.return_type(signature), world)
            isempty(program.units) || push!(reports, in_julia_terms(report_on(program, world), entry_name(signature)))
        end
        foreach(unit -> union!(signatures, deferred_signatures(unit)), program.units)
    end
    print(join(reports))
end
