function three_loops(v, w; scale=1)
    total = 0.0
    for x in v
        total += x * scale
    end
    i = 1
    while i < length(w) && @inbounds(w[i]) >= 0
        i += 1
    end
    Threads.@threads for column in 1:2
        for k in eachindex(w)
            @inbounds w[k] += column
        end
    end
    return total + i
end
const START = @__LINE__() - 16

@lanewise function annotated_search(v)
    for i in eachindex(v)
        @inbounds v[i] < 0 && return i
    end
    return 0
end

heading(line, name, text) = "explain.jl:$(START + line): loop in $name\n  $(START + line) | $text\n"

@testset "each loop has its line" begin
    w = haystack()
    report = printed(() -> @code_lanewise three_loops(rand(10), w; scale=2))
    @test w == haystack()
    @test contains(report, heading(2, "three_loops", "for x in v") * "  left to LLVM: regrouping")
    @test contains(report, "put @simd on the loop")
    @test contains(report, Regex("$(START + 6): loop in three_loops\n.*while i <.*\n  vectorized"))
    @test contains(report, "$(START + 10) | for k in eachindex(w)")
    @test !contains(report, r"threading_run|pragma|julia_")
end

@testset "an annotated method" begin
    report = printed(() -> @code_lanewise annotated_search(haystack()))
    @test contains(report, heading(19, "annotated_search", "for i in eachindex(v)") * "  vectorized with plan")
end

@testset "it says whose code runs" begin
    report = printed(() -> @code_lanewise annotated_search(haystack()))
    @test count("loop in", report) == 1
    @test endswith(report, "\n\nannotated_search runs as Lanewise's code: a plan is clearly faster than what Julia makes.\n")
    report = printed(() -> @code_lanewise three_loops(rand(10), haystack()))
    @test count(r"^(three_loops|an anonymous function) (runs|keeps)"m, report) == count(r" code: ", report) == 2

    @test endswith(printed(() -> @code_lanewise foldl(+, rand(9))), "keeps Julia's own code: no loop of it takes a plan.\n")
    @test !contains(printed(() -> @code_lanewise foldl(+, rand(9))), r"@simd|4294967295")
    report = with_winners(() -> printed(() -> @code_lanewise first_negative(haystack())), Returns(false))
    @test contains(report, "\n  not used: vectorized with plan") && contains(report, "first_negative keeps Julia's own code")
end

@test startswith(printed(() -> @code_lanewise abs(1)), "No loops")
@test_throws MethodError @code_lanewise three_loops()
