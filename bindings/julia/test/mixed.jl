# Lanewise's code and Julia's call each other, in every order. The methods are the entry, `outer`,
# `middle` and `inner`.

@noinline inner(v, pair) = (first_negative(v) + pair[1], string(pair[2], v[pair[1]]))

@noinline function middle(v, depth)
    kept = Any[]
    for i in 1:3
        push!(kept, inner(v, (i + depth, "at ")))
        GC.gc(false)
    end
    depth > 0 && push!(kept, outer(v, depth - 1)::Vector{Any})
    return kept
end

@noinline outer(v, depth) = push!(middle(v, depth), depth)

"Julia passes more than three arguments boxed, if all are objects."
@noinline boxed(a, b, c, d) = push!(a, first_negative(b) + length(c) + length(d))
@noinline boxed_outer(a, b, c, d) = boxed(copy(a), b, c, d)

@testset "the winners are $(bitstring(UInt8(choice))[5:end])" for choice in (0b0001, 0b1000, 0b0101, 0b1010, 0b1001, 0b0110)
    with_winners(at -> isodd(choice >> (at - 1))) do
        @test is_vectorized(() -> test_same(outer, haystack(), 2)) == (choice >= 0b1000)
        # This throws in `inner`.
        frames = try
            @lanewise outer(haystack(), 998)
        catch
            stacktrace(catch_backtrace())
        end
        @test filter(in((:inner, :middle, :outer)), getfield.(frames, :func)) == [:inner, :middle, :outer]
    end
end

@testset "boxed arguments, winner $winner" for winner in 1:3
    with_winners(==(winner)) do
        @test is_vectorized(() -> test_same(boxed_outer, [1], haystack(), [2], [3])) == (winner == 3)
    end
end

@testset "a callee that Julia has not compiled yet is called directly" begin
    @eval @noinline fresh_shift(x) = (x[2] + 1.0, x[1])
    @eval @noinline fresh_search(v) = first_negative(v)
    @eval fresh_caller(v) = fresh_shift((fresh_search(v) / 2, 2.0))
    @eval fresh_allocations(v) = @allocated Base.donotdelete(@lanewise fresh_caller(v))
    Core.@latestworld
    v = haystack()
    @test is_vectorized(() -> fresh_allocations(v))
    @test fresh_allocations(v) == 0
end

@testset "a task gains where the method that starts it does not" begin
    in_task(v) = fetch(Threads.@spawn first_negative(v))::Int
    @test is_vectorized(() -> @test compilations(() -> test_same(in_task, haystack())) == 1)
end
