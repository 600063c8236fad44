# A method gets Lanewise's code only if that is ahead of Julia's own.

"The names of the methods that win in a call."
function winning(f, args...)
    world, program, signature = Base.get_world_counter(), Lanewise.Program(), Tuple{typeof(f),typeof.(args)...}
    Lanewise.gather!(program, signature, Core.Compiler.return_type(signature), world)
    return [Lanewise.unit_name(program, unit, signature) for unit in Lanewise.winners(program, world)]
end

"The counters would make our loops look slower than they are."
uncounted(action) = withenv(action, "LANEWISE_OPTIONS" => "strict")

@noinline search(v) = first_negative(v)

@noinline function in_order(v)
    total = 0.0
    for x in v
        total = total / 2 + x
    end
    return total
end

function simd_total(v)
    total = 0.0
    @inbounds @simd for i in eachindex(v)
        total += v[i]
    end
    return total
end

search_and_more(v) = in_order(v) + search(v)
row_sums(m) = [sum(view(m, i, :)) for i in axes(m, 1)]

@testset "without a gain, a call is plain Julia" begin
    m = rand(Float32, 30, 30)
    for (f, args...) in ((in_order, haystack()), (row_sums, m), (permutedims, m), (+, 1, 2))
        @test 0 == uncounted(() -> compilations(() -> @test (@test_logs @lanewise f(args...)) == f(args...)))
        @test uncounted(() -> closure_for(f, args...)) === nothing
    end
end

@testset "each method is judged alone" begin
    @test winning(search_and_more, haystack()) == ["search"]
    @test is_vectorized(() -> test_same(search_and_more, haystack()))
end

@testset "the options overrule the comparison" begin
    doubled!(v) = (@inbounds for i in eachindex(v); v[i] *= 2; end)
    @test isempty(withenv(() -> winning(doubled!, haystack()), "LANEWISE_OPTIONS" => "disable=all"))
    @test length(withenv(() -> winning(doubled!, haystack()), "LANEWISE_OPTIONS" => "force=widen.v2.x1")) == 1
end

@testset "the rival is what Julia's own vectorizer makes" begin
    world, program = Base.get_world_counter(), Lanewise.Program()
    Lanewise.gather!(program, Tuple{typeof(simd_total),Vector{Float64}}, Float64, world)
    loops = Lanewise.with_files() do new_file
        julias, scalar = Lanewise.write_julia_code(program, program.units, new_file(".bc")), new_file(".bc")
        Lanewise.with_module((ir, _) -> (Lanewise.lower!(ir); Lanewise.write_bitcode(ir, scalar)), program, world)
        report = Lanewise.run_tool("diff", julias, scalar, "--format", "json"; worst_status=1)
        only(Lanewise.parse_report(report)["functions"])["loops"]
    end
    @test only(loops)["old"]["width"] > only(loops)["new"]["width"] == 1
    plan = Dict{String,Any}("kind" => "loop", "grounds" => "cost")
    @test contains(Lanewise.verdict_on(Any[plan], loops).reason, r"one of its loops would take [\d.]+ times as long")
end

@testset "verdicts" begin
    figures(cycles, shuffles=0, width=1) = Dict{String,Any}(
        "cycles" => cycles, "shuffles" => shuffles, "gathers" => 0, "width" => width, "bottleneck" => "issue width",
    )
    loop(verdict, old, new...) = Dict{String,Any}(
        "verdict" => verdict, "matched_by" => "location", "old" => figures(old), "new" => figures(new...),
    )
    plan(kind="loop", stock=100.0) = Dict{String,Any}(
        "kind" => kind, "grounds" => "cost", "chosen" => "ours",
        "candidates" => [Dict("plan" => "ours", "cycles" => 50.0), Dict("plan" => "stock", "cycles" => stock)],
    )
    wins(region, loops...) = Lanewise.verdict_on(Any[region], Any[loops...]).wins
    gain = loop("faster", 2.0, 0.2)
    @test wins(plan(), gain, loop("same", 1.0, 1.0))
    @test wins(plan(), loop("faster", 0.06, 0.02))
    @test !wins(plan(), gain, loop("slower", 1.0, 1.2))
    @test wins(plan(), gain, merge(loop("slower", 1.0, 5.0), Dict("matched_by" => "structure")))
    @test !wins(plan(), loop("changed", 1.0, 0.95))
    @test !wins(plan(), loop("faster", 0.09, 0.07))
    @test !wins(plan(), loop("faster", 1.3, 0.6, 1))
    @test wins(plan("loop nest"))
    @test !wins(plan("loop nest", 60.0)) && !wins(plan("loop nest", nothing))
    @test !Lanewise.verdict_on(Any[], Any[gain]).wins
    @test Lanewise.verdict_on(Any[], Any[loop("faster", 2.0, 0.2, 0, 8)]).wins
end

@testset "a method that only leads to a nested use of the macro" begin
    @eval @lanewise inlined_search(v) = first_negative(v)
    @eval @lanewise called_search(v) = search(v)
    Core.@latestworld
    @test isempty(winning(inlined_search, haystack())) && isempty(winning(called_search, haystack()))
    @test is_vectorized(() -> @test compilations(() -> @lanewise called_search(haystack())) == 1)
end

@testset "reading a report" begin
    text = """{"a": [1, -2.5e1, null, true, {}], "b \\"{\\\\": "é\\n\\u0001\$", "c": false}"""
    @test Lanewise.parse_report(text) == Dict("a" => [1, -25, nothing, true, Dict()], "b \"{\\" => "é\n\x01\$", "c" => false)
    @test_throws "cut short" Lanewise.parse_report("{\"a\": [1")
end
