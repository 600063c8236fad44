# Each vector body that runs then counts itself, in its library.
ENV["LANEWISE_OPTIONS"] = "count-bodies strict"

using Base.Libc: Libdl

libraries() = filter(contains(r"/lanewise-\w+/\w+\.so$"), Libdl.dllist())

function vector_bodies()
    return sum(libraries(); init=0) do path
        counter = Libdl.dlsym(Libdl.dlopen(path), :lanewise_vector_bodies; throw_error=false)
        counter === nothing ? 0 : unsafe_load(Ptr{Int}(counter))
    end
end

"Whether `action` runs a loop that Lanewise has vectorized."
function is_vectorized(action)
    before = vector_bodies()
    action()
    return vector_bodies() > before
end

"How many libraries `action` compiles."
function compilations(action)
    before = length(libraries())
    action()
    return length(libraries()) - before
end

outcome(action) =
    try
        action()
    catch error
        (typeof(error), sprint(showerror, error))
    end

closure_for(f, args...) =
    Lanewise.current_kernel(Lanewise.closure_type_of(Tuple{Core.Typeof(f),map(Core.Typeof, args)...})).closure

"Runs `action` with Lanewise's code in the methods whose place in the call `wins` picks, gain or not."
function with_winners(action, wins=Returns(true))
    Lanewise.clear_cache()
    Lanewise.judge[] = (_, units, _) -> [Lanewise.Verdict(wins(at), "") for at in eachindex(units)]
    try
        return action()
    finally
        Lanewise.judge[] = Lanewise.verdicts
        Lanewise.clear_cache()
    end
end

"""
Tests that the call is compiled, with no warning, and returns, throws and stores what Julia does.
Where Julia cannot infer the closure's type it enters with boxed arguments, so that is tested too.
"""
function test_same(f, args...)
    ours, boxed, theirs = deepcopy(args), deepcopy(args), deepcopy(args)
    expected = outcome(() -> f(theirs...))
    actual = @test_logs outcome(() -> @lanewise f(ours...))
    closure = closure_for(f, args...)
    @testset let f = f, types = typeof(args)
        @test closure !== nothing
        from_boxed = outcome(() -> Base.inferencebarrier(closure)(f, boxed...))
        @test typeof(actual) == typeof(from_boxed) == typeof(expected)
        @test isequal(actual, expected) && isequal(from_boxed, expected)
        @test isequal(ours, theirs) && isequal(boxed, theirs)
    end
end

"A search, which only Lanewise vectorizes, so it takes a plan on any CPU."
@inline function first_negative(v)
    for i in eachindex(v)
        @inbounds v[i] < 0 && return i
    end
    return 0
end

haystack(at=900) = setindex!(ones(Int32, 1000), -1, at)

function printed(action)
    return mktemp() do path, io
        redirect_stdout(action, io)
        flush(io)
        read(path, String)
    end
end

"Runs `code` in a new Julia. Returns what it prints, and its warnings."
function run_julia(code, flags=``; environment=())
    julia = joinpath(Sys.BINDIR, "julia")
    command = `$julia --startup-file=no --project=$(pkgdir(Lanewise)) $flags -e $code`
    output, errors = IOBuffer(), IOBuffer()
    success(pipeline(addenv(command, environment...); stdout=output, stderr=errors)) || error(String(take!(errors)))
    return String(take!(output)), String(take!(errors))
end
