# The public macros. Each only rewrites a call, or a method's body, to go through `Routed`.

"Stands in for `f`, and hands each call to `route(f, args...)`, with keywords made positional."
struct Routed{Route,F}
    route::Route
    f::F
end

routed(route::Route, f::F) where {Route,F} = Routed{Route,Core.Typeof(f)}(route, f)

@inline (r::Routed)(args::Vararg{Any,N}; keywords...) where {N} =
    isempty(keywords) ? r.route(r.f, args...) : r.route(Core.kwcall, values(keywords), r.f, args...)

"""
    @lanewise f(args...; keywords...)
    @lanewise function f(args...; keywords...) ... end

Run one call, or every call of a method, as code that Lanewise has compiled. That code includes the
loops of the functions that `f` calls, and of the tasks that it starts.

The first call with given argument types compiles; later ones use the cache, until a redefinition
changes what the call does. A method that would not gain keeps Julia's own code. A call that cannot
be compiled runs as plain Julia, with one warning.

The `lanewise` program is the one that `ENV["LANEWISE_PROGRAM"]` names, or else the one on `PATH`.
"""
macro lanewise(expression)
    notice_settings()  # A call itself cannot afford to read files.
    return within_escapes(expression) do inner
        is_definition(inner) && return route_definition(inner)
        is_call(inner) && return route_call(call, inner)
        throw(ArgumentError("@lanewise needs a function call or a method definition: $inner"))
    end
end

"""
    @code_lanewise f(args...; keywords...)

Print what Lanewise decides for each loop of the call, and why. The arguments are evaluated, but
`f` is not called.
"""
macro code_lanewise(expression)
    return within_escapes(expression) do inner
        is_call(inner) && return route_call(explain, inner)
        throw(ArgumentError("@code_lanewise needs a function call: $inner"))
    end
end

using Base.Meta: isexpr

"A macro's result. Its argument comes escaped when another macro passes it on."
within_escapes(rewrite::Function, expression)::Expr =
    esc(isexpr(expression, :escape) ? within_escapes(rewrite, expression.args[1]) : rewrite(expression))

function is_call(expression)::Bool
    isexpr(expression, :do) && return is_call(expression.args[1])
    isexpr(expression, :call) || return false
    callee = expression.args[1]
    # These look like calls, but Julia gives them another meaning.
    is_broadcast = callee isa Symbol && startswith(string(callee), '.')
    is_literal_power = callee === :^ && expression.args[end] isa Integer
    return !is_broadcast && !is_literal_power && callee !== :ccall
end

function route_call(route::Function, expression::Expr)::Expr
    head, rest... = expression.args
    head = isexpr(expression, :do) ? route_call(route, head) : :($routed($route, $head))
    return Expr(expression.head, head, rest...)
end

"The call in a signature, without the `where` and the result's type."
bare_signature(signature) =
    isexpr(signature, (:where, :(::))) ? bare_signature(signature.args[1]) : signature

function is_definition(expression)::Bool
    if isexpr(expression, :macrocall)
        # A generator's body builds code, so there is nothing in it to vectorize.
        return !endswith(string(expression.args[1]), "@generated") &&
               is_definition(expression.args[end])
    end
    return isexpr(expression, (:function, :(=)), 2) &&
           isexpr(bare_signature(expression.args[1]), :call)
end

"The variables that a part of a signature binds."
function bound_names(part)::Vector{Symbol}
    part isa Symbol && return all(==('_'), string(part)) ? Symbol[] : [part]
    isexpr(part, (:parameters, :tuple)) && return mapreduce(bound_names, vcat, part.args; init=Symbol[])
    isexpr(part, :macrocall) && return bound_names(part.args[end])
    isexpr(part, (:kw, :(=), :...)) || isexpr(part, :(::), 2) ? bound_names(part.args[1]) : Symbol[]
end

"The variables that the `where` clauses of a signature bind."
function static_parameters(signature)::Vector{Symbol}
    isexpr(signature, :where) || return Symbol[]
    name(bounded) = isexpr(bounded, :comparison) ? bounded.args[3] :
                    isexpr(bounded, (:<:, :>:)) ? bounded.args[1] : bounded
    return [static_parameters(signature.args[1]); filter(x -> x isa Symbol, name.(signature.args[2:end]))]
end

"""
Move the body to a local function. It takes the arguments rather than capturing them, because Julia
boxes a captured variable that is assigned to. It takes the static parameters too, because capturing
one that the call leaves unbound is an error. `Union{}` leaves it unbound there as well.
"""
function route_definition(definition::Expr)::Expr
    if isexpr(definition, :macrocall)
        return Expr(:macrocall, definition.args[1:(end - 1)]..., route_definition(definition.args[end]))
    end
    signature, body = definition.args
    callee, parameters... = bare_signature(signature).args
    names = bound_names(Expr(:tuple, parameters...))
    isexpr(callee, :(::)) && prepend!(names, bound_names(callee))
    inner = Symbol(callee, "#lanewise")
    statics = unique(static_parameters(signature))
    received = [:(::$Type{<:$Val{$name}}) for name in statics]
    passed = [:($(Expr(:isdefined, name)) ? $Val{$name} : $(Union{})) for name in statics]
    inner_definition = Expr(:function, Expr(:where, Expr(:call, inner, received..., names...), statics...), body)
    line = isexpr(body, :block) ? filter(x -> x isa LineNumberNode, first(body.args, 1)) : []
    outer_body = Expr(:block, line..., inner_definition, Expr(:call, call, inner, passed..., names...))
    return Expr(definition.head, signature, outer_body)
end
