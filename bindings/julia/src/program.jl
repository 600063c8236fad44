# Finds the methods that may gain in one call: those on a path from the call to a loop or to the
# start of a task.

"Bounds the search, which could otherwise wander through all of Base."
const MOST_METHODS = 200

"A method with its optimized code, specialized for some argument types."
struct Unit
    "The instance that callers name."
    instance::CodeInstance
    code::CodeInfo
    "Those that it calls on the way to a return. A path that must throw is not worth compiling."
    callees::Vector{CodeInstance}
    loops::Vector{UnitRange{Int}}
end

struct Program
    "The first is the entry."
    units::Vector{Unit}
    "The elementary functions that those call."
    inlined::Vector{Unit}
    "It is stale once any of these is."
    dependencies::Vector{CodeInstance}
end

Program() = Program([], [], [])

method_instance(instance::CodeInstance)::MethodInstance = Compiler.get_ci_mi(instance)

method_of(instance::CodeInstance)::Method = method_instance(instance).def

"An instance of the same method with no machine code yet. It is in no cache, so only our code calls it."
private_copy(instance::CodeInstance, @nospecialize(result::Type)=instance.rettype)::CodeInstance =
    CodeInstance(method_instance(instance), @__MODULE__, result, Any, nothing, nothing, Int32(0),
        instance.min_world, instance.max_world, instance.ipo_purity_bits, nothing, instance.debuginfo, Core.svec())

is_in_base(instance::CodeInstance)::Bool = Base.moduleroot(method_of(instance).module) in (Base, Core)

"The scheduler and the streams have many loops, and nothing to gain."
function is_runtime(instance::CodeInstance)::Bool
    is_in_base(instance) || return false
    files = ("task.jl", "partr.jl", "lock.jl", "locks-mt.jl", "condition.jl", "channels.jl")
    return string(method_of(instance).file) in files ||
           any(type -> type isa Type && type <: IO, Base.unwrap_unionall(method_instance(instance).specTypes).parameters)
end

is_ours(instance::CodeInstance)::Bool = method_of(instance).module === @__MODULE__

"Whether this callee shows that its caller uses `@lanewise` itself."
is_nested_use(callee::CodeInstance)::Bool = fieldtype(method_instance(callee).specTypes, 1) === typeof(renew!)

"The signature of the call that such a use makes."
nested_signature(callee::CodeInstance)::Type = fieldtype(method_instance(callee).specTypes, 2).parameters[1].parameters[1]

"Whether statement `at` runs only if a nested use of `@lanewise` has found nothing to gain."
function is_plain_path(code::CodeInfo, at::Int)::Bool
    frames = Base.IRShow.buildLineInfoNode(code.debuginfo, :unknown, at)
    return any(frame -> frame.method isa MethodInstance && frame.method.def in methods(plain), frames)
end

function callee_of(@nospecialize(statement))::Union{CodeInstance,Nothing}
    isexpr(statement, (:invoke, :invoke_modify)) || return nothing
    target = statement.args[1]
    return target isa CodeInstance && target.def isa MethodInstance && target.owner === nothing ? target : nothing
end

all_callees(code::CodeInfo)::Vector{CodeInstance} = filter(!isnothing, map(callee_of, code.code))

starts_task(@nospecialize(statement))::Bool =
    isexpr(statement, :foreigncall) && statement.args[1] === QuoteNode(:jl_new_task)

starts_tasks(unit::Unit)::Bool = any(starts_task, unit.code.code)

"The loops that start and await the tasks of `Threads.@threads` have nothing to gain."
is_task_launcher(unit::Unit)::Bool = is_in_base(unit.instance) && starts_tasks(unit)

"The operands of `jl_new_task`, of which the first is the task's function."
task_operands(statement::Expr)::Vector{Any} = statement.args[6:8]

"For each statement, whether a return can follow it."
function may_return(code::CodeInfo)::BitVector
    blocks = Compiler.compute_basic_blocks(code.code).blocks
    returns(statement) = statement isa Core.ReturnNode && isdefined(statement, :val)
    marks = falses(length(code.code))
    pending = findall(block -> returns(code.code[last(block.stmts)]), blocks)
    while !isempty(pending)
        block = blocks[pop!(pending)]
        marks[first(block.stmts)] && continue
        marks[first(block.stmts):last(block.stmts)] .= true
        append!(pending, filter(!iszero, block.preds))
    end
    return marks
end

"The statements from the target of each backward jump to the jump."
function loops(code::CodeInfo)::Vector{UnitRange{Int}}
    ranges = UnitRange{Int}[]
    for (at, statement) in pairs(code.code)
        statement isa Core.GotoNode && push!(ranges, (statement.label):at)
        statement isa Core.GotoIfNot && push!(ranges, (statement.dest):at)
    end
    return filter!(!isempty, ranges)
end

"Whether a loop with this statement stays scalar. The call in which `push!` grows a vector is rare."
function is_opaque_call(@nospecialize(statement))::Bool
    callee = callee_of(statement)
    callee === nothing && return isexpr(statement, (:invoke, :foreigncall))
    return !is_elementary(callee) && !(is_in_base(callee) && startswith(string(method_of(callee).name), "#_growend!"))
end

"A loop that calls is never vectorized. A user wants to be told so of their own, but not of Base's."
function has_work(unit::Unit)::Bool
    statements = unit.code.code
    (starts_tasks(unit) || any(is_nested_use, unit.callees)) && return true
    is_in_base(unit.instance) || return !isempty(unit.loops)
    calls = may_return(unit.code) .& map(is_opaque_call, statements)
    return any(loop -> !any(view(calls, loop)), unit.loops)
end

"Julia's JIT finishes these constructs as it links, which it does not do for us."
function unsupported_construct(code::CodeInfo)::Union{String,Nothing}
    for statement in code.code
        isexpr(statement, :cfunction) && return "@cfunction"
        isexpr(statement, :new_opaque_closure) && return "an opaque closure"
    end
    return nothing
end

function Unit(instance::CodeInstance, code::CodeInfo)
    counts = may_return(code)
    ranges = loops(code)
    if any(is_nested_use, all_callees(code))
        counts .&= .!is_plain_path.((code,), eachindex(counts))
        filter!(loop -> !is_plain_path(code, last(loop)), ranges)
    end
    return Unit(instance, code, filter(!isnothing, map(callee_of, code.code[counts])), ranges)
end

"Infers `method`, or finds it in Julia's cache. There is no code if the result is a constant."
function infer(interpreter::Compiler.NativeInterpreter, method::MethodInstance)
    instance = Compiler.typeinf_ext(interpreter, method, Compiler.SOURCE_MODE_GET_SOURCE)
    instance isa CodeInstance || throw(Obstacle("Julia cannot infer $method"))
    code = Compiler.use_const_api(instance) ? nothing : get(interpreter.codegen, instance, nothing)
    return instance, code::Union{CodeInfo,Nothing}
end

"Adds the units that `program` calls, nearest first."
function add_callees!(program::Program, interpreter::Compiler.NativeInterpreter)::Nothing
    seen = IdSet{CodeInstance}()
    for unit in program.units, callee in unit.callees
        length(seen) < MOST_METHODS || break
        (callee in seen || is_task_launcher(unit) || is_ours(callee) || is_runtime(callee)) && continue
        push!(seen, callee)
        instance, code = infer(interpreter, method_instance(callee))
        # A second inference of a recursive method may give another result type, and so another ABI.
        code !== nothing && instance.rettype === callee.rettype || continue
        is_in_base(callee) && unsupported_construct(code) !== nothing && continue
        instance === callee || push!(program.dependencies, instance)
        push!(program.units, Unit(callee, code))
    end
end

"The instances of the units that are `wanted`, and of those that lead to one."
function units_leading_to(wanted::Function, units::Vector{Unit})::IdSet{CodeInstance}
    chosen = IdSet{CodeInstance}(unit.instance for unit in units if wanted(unit))
    leads_there(unit) = !(unit.instance in chosen) && any(in(chosen), unit.callees)
    while (at = findlast(leads_there, units)) !== nothing
        push!(chosen, units[at].instance)
    end
    return chosen
end

function type_of(unit::Unit, @nospecialize(operand))::Type
    static_types = Compiler.sptypes_from_meth_instance(method_instance(unit.instance))
    return Compiler.widenconst(Compiler.argextype(operand, unit.code, static_types))
end

function dispatches_at_run_time(unit::Unit)::Bool
    return !is_in_base(unit.instance) && any(unit.code.code[may_return(unit.code)]) do statement
        isexpr(statement, :call) || return false
        callee = type_of(unit, statement.args[1])
        return !(callee <: Core.Builtin) || callee <: Union{typeof(Core._apply_iterate),typeof(invokelatest)}
    end
end

is_task(@nospecialize(signature::Type))::Bool = fieldtype(signature, 1) === typeof(run_task)

"""
Fills an empty `program` for a call of type `signature` that returns `result`. It stays without
units if there is nothing to gain, and has its dependencies even if an `Obstacle` is thrown.
"""
function gather!(program::Program, @nospecialize(signature::Type), @nospecialize(result::Type), world::UInt)::Nothing
    interpreter = Compiler.NativeInterpreter(world)
    entry_signature = Tuple{Entry{result},signature.parameters...}
    method = Compiler.specialize_method(Base._which(entry_signature; world))
    instance, code = infer(interpreter, method)
    push!(program.dependencies, instance)
    if result === Union{}
        # With no method, the error says it all.
        is_task(signature) || !Core._hasmethod(signature) || throw(Obstacle("it never returns"))
        return nothing
    end
    code === nothing && return nothing

    # The closure's type fixes the result's ABI, even where inference has found a narrower type.
    exact = private_copy(instance, result)
    (; units) = program
    push!(units, Unit(exact, code))
    add_callees!(program, interpreter)
    append!(program.inlined, splice!(units, findall(unit -> unit !== units[1] && is_elementary(unit.instance), units)))

    chosen = units_leading_to(has_work, units)
    if isempty(chosen)
        if is_task(signature)
            empty!(units)
            return nothing
        elseif any(dispatches_at_run_time, units)
            throw(Obstacle("it has no loop of its own, and picks a callee at run time; " *
                           "put @lanewise on the function that has the loop"))
        end
    end
    # Straight-line code can gain too, so the function that was asked for is always tried.
    union!(chosen, [exact], units[1].callees)
    filter!(unit -> unit.instance in chosen, units)
    for unit in units
        construct = unsupported_construct(unit.code)
        construct === nothing || throw(Obstacle("$(method_of(unit.instance).name) uses $construct"))
    end
end
