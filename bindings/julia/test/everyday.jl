# Everyday loops take the plans that are meant for them, and give Julia's own results.

"Tests that the call runs one of Lanewise's loops under a plan with the word `plan`."
function test_plan(plan, f, args...)
    withenv("LANEWISE_OPTIONS" => ENV["LANEWISE_OPTIONS"] * " force=$plan") do
        Lanewise.clear_cache()
        @test contains(printed(() -> Lanewise.explain(f, args...)), Regex("vectorized with plan \\S*\\b$plan\\."))
        @test is_vectorized(() -> test_same(f, args...))
    end
end

function keep_positive(v)
    kept = eltype(v)[]
    for x in v
        x > 0 && push!(kept, x)
    end
    return kept
end

function push_places!(out, v)
    for i in eachindex(v)
        v[i] > 0 && push!(out, i)
    end
end

function push_doubled!(out, v)
    for x in v
        push!(out, 2x)
    end
end

"What is left of a queue starts in the middle of its memory."
function push_to_queue!(push, queue, v)
    append!(queue, 1:90)
    deleteat!(queue, 1:70)
    push(queue, v)
end

function wrap!(out, v, period)
    for i in eachindex(out, v)
        out[i] = mod(v[i], period)
    end
end

function text_hash(bytes)
    hash = UInt32(0)
    for byte in bytes
        hash = 0x1f * hash + byte
    end
    return hash
end

function valid_total(v, valid::BitVector)
    total = zero(eltype(v))
    for i in eachindex(v, valid)
        valid[i] && (total += v[i])
    end
    return total
end

grade(x) = x < -50 ? 0x01 : x < 0 ? 0x03 : x < 25 ? 0x04 : x < 70 ? 0x09 : x < 90 ? 0x11 : 0x20

function best_runs!(out, gaps, scores)
    best = zero(eltype(out))
    for i in eachindex(out, gaps, scores)
        out[i] = best = max(best + gaps[i], scores[i])
    end
end

function squares_at(v, places)
    total = zero(eltype(v))
    for i in places
        total += v[i]^2
    end
    return total
end

integers = Int32[(i * 7919) % 199 - 99 for i in 1:1500]

@testset "pushes" begin
    test_plan("compress", keep_positive, integers)
    test_plan("compress", push_to_queue!, push_places!, Int[], integers)
    test_plan("widen", push_to_queue!, push_doubled!, Int32[], integers)
end

@testset "integers" begin
    test_plan("reciprocal", wrap!, similar(integers), integers, Int32(-7))
    test_same(wrap!, zero(integers), integers, Int32(0))
    test_plan("linear", text_hash, integers .% UInt8)
    test_plan("bitmap", valid_total, integers, isodd.(integers))
    test_plan("cascade", (out, v) -> map!(grade, out, v), zeros(UInt8, 1500), integers)
    test_plan("compose", best_runs!, similar(integers), integers, reverse(integers))
end

@testset "a step of $step" for step in (3, -2)
    test_plan("widen", squares_at, integers, range(750; step, length=200))
    # This one leaves the array halfway.
    test_plan("widen", squares_at, integers, range(750; step, length=600))
end

@testset "extrema of $T" for T in (Float32, Float64)
    test_plan("widen", extrema, T.(integers))
    test_plan("widen", extrema, copysign.(zero(T), integers))
    test_plan("widen", extrema, setindex!(T.(integers), NaN, 700))
end

"Numbers of every size, and more of those near 1."
floats(T) = T[0, -0.0, Inf, NaN, (exp2.(range(-1080, 1024, 3000)))..., range(0, 3, 3000)..., range(3, 760, 3000)...]

@testset "$f of $T keeps its bits" for f in (exp, exp10, expm1, log, log2, log1p, tanh), T in (Float32, Float64)
    # Where the system image rounds otherwise than this CPU would, the calls stay.
    Lanewise.image_rounds_alike() || continue
    apply!(out, v) = out .= f.(v)
    test_plan("widen", apply!, floats(T), floats(T))
    f in (log, log2, log1p) || test_same(apply!, zeros(T, 100), fill(T(-1.8967075182290962), 100))
    # A logarithm throws at the first of these, with the others stored.
    test_same(apply!, [floats(T); floats(T)], [floats(T); -reverse(floats(T))])
end
Lanewise.clear_cache()
