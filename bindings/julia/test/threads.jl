using Base.Threads

@test nthreads() > 1

@testset "@threads :$schedule" for schedule in (:dynamic, :static, :greedy)
    search_all = @eval function (out, haystacks)
        @threads $(QuoteNode(schedule)) for i in eachindex(out)
            out[i] = first_negative(haystacks[i]::Vector{Int32})
        end
    end
    Core.@latestworld
    haystacks = haystack.(500:520)
    # The model expects a search inside another loop to be short.
    withenv("LANEWISE_OPTIONS" => ENV["LANEWISE_OPTIONS"] * " force=exit") do
        @test is_vectorized(() -> test_same(search_all, zeros(Int, 21), haystacks))
    end
    @test_throws CompositeException @lanewise search_all(zeros(Int, 22), haystacks)
end

@testset "@spawn" begin
    both(v, w) = (task = @spawn first_negative(v); (fetch(task)::Int, length(w)))
    @test is_vectorized(() -> test_same(both, haystack(), [1]))

    no_loop(x) = fetch(@spawn x + 1)
    @test compilations(() -> test_same(no_loop, 1)) == 1
end

@testset "concurrent first calls compile once" begin
    fresh(v) = first_negative(v) + 1
    @test 2 == compilations() do
        tasks = [@spawn @lanewise fresh(isodd(i) ? haystack(i) : float(haystack(i))) for i in 1:16]
        @test fetch.(tasks) == 2:17
    end
end

@testset "tasks allocate, throw and collect at once" begin
    function labels!(out)
        @threads for i in eachindex(out)
            kept = Any[]
            for k in 1:200
                try
                    push!(kept, (string(k), [k, i][k % 3]))
                catch error
                    push!(kept, (error::BoundsError).a)
                end
                k == 100 && i % 10 == 0 && GC.gc(false)
            end
            out[i] = kept
        end
    end
    test_same(labels!, Any[nothing for _ in 1:100])
end

@testset "the cache is cleared while its code runs" begin
    @eval function paused(v, started, resumed)
        notify(started), wait(resumed)
        return string(first_negative(v), $(string(" only", " here")))
    end
    Core.@latestworld
    started, resumed = Event(), Event()
    task = @spawn @lanewise paused(haystack(), started, resumed)
    wait(started)
    Lanewise.clear_cache()
    @eval paused(v, started, resumed) = nothing
    GC.gc()
    @test is_vectorized(() -> (notify(resumed); @test fetch(task) == "900 only here"))
end

@testset "a first call does not yield" begin
    fresh(v) = first_negative(v) + 2
    other = @task nothing
    call_first() = (schedule(other); @lanewise fresh(haystack()); istaskstarted(other))
    @test compilations(() -> @test !call_first()) == 1
end

include("../../../bench/julia/tuple_problem.jl")

@testset "the tuple problem" begin
    for n in (1, 7, 50, 203)
        d = rand(Float32, n, n)
        r = fill(NaN32, n, n)
        vectorized = @test_logs is_vectorized(() -> @lanewise two_step_paths!(r, d))
        @test vectorized || n < 50
        @test r == [minimum(d[i, :] + d[:, j]) for i in 1:n, j in 1:n]
    end
end
