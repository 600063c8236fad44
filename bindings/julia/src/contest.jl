# Decides which methods are better off with Lanewise's code than with Julia's.
#
# `lanewise opt` measures a plan against what LLVM 22 makes of our IR. Julia has another LLVM and
# other passes, so `lanewise diff` then prices each method that took a plan against Julia's own.

struct Verdict
    wins::Bool
    reason::String
end

"What Julia's reflection gives, as for `@code_llvm`."
struct OptimizedFunction
    owner::Handle
    f::Handle
end

"Adds the function that Julia's own compiler makes of `unit` to `ir`."
function add_julia_function!(ir::Handle, unit::Unit, symbol::String)::Nothing
    result = Ref{OptimizedFunction}()
    @ccall jl_get_llvmf_defn(
        result::Ref{OptimizedFunction}, method_instance(unit.instance)::Any, unit.code::Any,
        false::Bool, true::Bool, codegen_parameters()::Base.CodegenParams,
    )::Cvoid
    (; owner, f) = result[]
    f == C_NULL && throw(Obstacle("Julia generates no code for $(method_instance(unit.instance))"))
    foreach(other -> set_linkage!(other, internal_linkage), definitions(module_of(f)))
    foreach(each -> is_declaration(each) || set_linkage!(each, internal_linkage), variables(module_of(f)))
    set_name!(f, symbol)
    set_linkage!(f, external_linkage)
    try
        link_copy!(ir, module_of(f))
    finally
        @llvm OrcDisposeThreadSafeModule(owner::Handle)::Cvoid
    end
end

function write_julia_code(program::Program, units::Vector{Unit}, path::String)::String
    context = @llvm ContextCreate()::Handle
    try
        ir = @llvm ModuleCreateWithNameInContext("julia"::Cstring, context::Handle)::Handle
        foreach(unit -> add_julia_function!(ir, unit, symbol_of(program, unit)), units)
        return write_bitcode(ir, path)
    finally
        @llvm ContextDispose(context::Handle)::Cvoid
    end
end

function cycles_of(region::Dict{String,Any}, plan::String)::Float64
    at = findfirst(candidate -> candidate["plan"] == plan, region["candidates"])
    return at === nothing ? NaN : something(region["candidates"][at]["cycles"], NaN)
end

"A comparison of inner loops misses this gain, and Julia reorders no nest."
is_clear_nest_gain(region::Dict{String,Any})::Bool =
    region["kind"] == "loop nest" && cycles_of(region, "stock") >= 2 * cycles_of(region, region["chosen"])

"Such a loop waits for memory, which the comparison does not see."
function only_moves_elements(figures::Dict{String,Any})::Bool
    return figures["shuffles"] + figures["gathers"] >= max(1, figures["cycles"])
end

"With no plan, that is LLVM's doing, once a call has been inlined."
gains_vectors(loop::Dict{String,Any})::Bool = loop["verdict"] == "faster" && loop["new"]["width"] > loop["old"]["width"]

"Entering our code costs some ten cycles, which a hundred iterations should win back."
function is_clear_loop_gain(loop::Dict{String,Any})::Bool
    loop["verdict"] == "faster" || return false
    loop["old"]["bottleneck"] != "latency" && only_moves_elements(loop["new"]) && return false
    julias, ours = loop["old"]["cycles"], loop["new"]["cycles"]
    return julias - ours >= 0.1 || julias >= 2ours
end

"""
`plans` are the regions of a method that Lanewise changes, and `loops` all of its loops in the
comparison. Any loop may be the one that takes the time, so none may be slower.
"""
function verdict_on(plans::Vector{Any}, loops::Vector{Any})::Verdict
    isempty(plans) && !any(gains_vectors, loops) && return Verdict(false, "no loop of it takes a plan")
    any(plan -> plan["grounds"] == "option", plans) && return Verdict(true, "the options ask for a plan")
    # Both sides have the source's lines, so loops that share none are not the same loop.
    loops = filter(loop -> get(loop, "matched_by", "") == "location", loops)
    slowdowns = Float64[loop["new"]["cycles"] / loop["old"]["cycles"] for loop in loops if loop["verdict"] == "slower"]
    isempty(slowdowns) ||
        return Verdict(false, "one of its loops would take $(round(maximum(slowdowns); digits=2)) times as long")
    any(is_clear_loop_gain, loops) || any(is_clear_nest_gain, plans) ||
        return Verdict(false, "no plan is clearly faster than what Julia makes")
    return Verdict(true, "a plan is clearly faster than what Julia makes")
end

"The objects of a report's `list` whose `key` names `unit`."
entries_for(program::Program, unit::Unit, list::Vector{Any}, key::String)::Vector{Any} =
    filter(each -> each[key] == symbol_of(program, unit), list)

"Writes what Lanewise makes of `units` to `path`. Returns the regions that it changes."
function write_our_code(program::Program, units::Vector{Unit}, world::UInt, path::String)::Vector{Any}
    report = with_module(program, world, units) do ir, callees
        lower!(ir)
        bind_declarations!(ir, callees)
        with_files(new_file -> run_tool("opt", write_bitcode(ir, new_file(".bc")), "-o", path; option="explain=json"))
    end
    return filter(region -> region["chosen"] != "stock", parse_report(report)["regions"])
end

"One for each unit. Call this with the compiler's lock held."
function verdicts(program::Program, units::Vector{Unit}, world::UInt)::Vector{Verdict}
    regions, compared = with_files() do new_file
        ours = new_file(".bc")
        plans = write_our_code(program, units, world, ours)
        inlines(unit) = !isempty(unit.loops) && any(is_elementary, unit.callees)
        changed = filter(unit -> inlines(unit) || !isempty(entries_for(program, unit, plans, "function")), units)
        isempty(changed) && return plans, Any[]
        julias = write_julia_code(program, changed, new_file(".bc"))
        # A slower loop makes the status 1.
        return plans, parse_report(run_tool("diff", julias, ours, "--format", "json"; worst_status=1))["functions"]
    end
    loops_of(unit) = Any[loop for f in entries_for(program, unit, compared, "name") for loop in f["loops"]]
    return [verdict_on(entries_for(program, unit, regions, "function"), loops_of(unit)) for unit in units]
end

"Gives the verdicts. A test puts its own here, to reach every way in which the two kinds of code meet."
const judge = Ref{Function}(verdicts)

"A method that only passes on to a nested use of the macro holds that call's loops, but does not run them."
function contestants(program::Program)::Vector{Unit}
    only_passes_on(unit) = isempty(unit.loops) && any(is_nested_use, unit.callees)
    return filter(unit -> !is_task_launcher(unit) && !only_passes_on(unit), program.units)
end

function winners(program::Program, world::UInt)::Vector{Unit}
    units = contestants(program)
    return isempty(units) ? units : units[Bool[verdict.wins for verdict in judge[](program, units, world)]]
end
