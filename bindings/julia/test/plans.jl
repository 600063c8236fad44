# Loops as Julia's users write them, under plans that the model would not choose.

struct Pixel
    red::UInt8
    green::UInt8
    blue::UInt8
end

function checked_search(v, n)
    for i in 1:n
        v[i] < -90 && return i
    end
    return 0
end

function checked_add!(out, v, n)
    for i in 1:n
        out[i] += v[i]
    end
end

function keep_positive!(out, v)
    count = 0
    for x in v
        x > 0 && (out[count += 1] = x)
    end
    return count
end

function running_total!(v)
    total = zero(eltype(v))
    for i in eachindex(v)
        v[i] = total += v[i]
    end
end

function place_of_least(v)
    least, place = typemax(eltype(v)), 0
    for (i, x) in pairs(v)
        x < least && ((least, place) = (x, i))
    end
    return least, place
end

function brighten!(pixels)
    for (i, pixel) in pairs(pixels)
        pixels[i] = Pixel(pixel.green, pixel.blue, pixel.red + 0x07)
    end
end

function column_sums!(out, matrix)
    @inbounds for j in axes(matrix, 2)
        total = zero(eltype(out))
        for i in axes(matrix, 1)
            total += matrix[i, j]
        end
        out[j] = total
    end
end

function narrow!(out, v)
    for i in eachindex(out, v)
        out[i] = 2v[i]
    end
end

function fill_missing!(v)
    for i in eachindex(v)
        ismissing(v[i]) && (v[i] = 7)
    end
end

function copy_references!(out, v)
    for i in eachindex(out, v)
        @inbounds out[i] = v[i]
    end
end

overlapping_add!(v, n, shift) = checked_add!(view(v, (1 + shift):length(v)), v, n)

"Calls on `n` elements. Those that get a count past it, or narrow a large number, throw part way."
function calls_of_length(n)
    integers = Int32[(i * 7919) % 199 - 99 for i in 1:n]
    floats = Float32[i % 41 == 0 ? NaN : i % 13 == 0 ? -0.0 : x / 7 for (i, x) in pairs(integers)]
    return Any[
        (checked_search, integers, n),
        (checked_search, abs.(integers), n + 9),
        (checked_add!, floats, reverse(floats), n),
        (checked_add!, floats, floats[1:(n ÷ 2)], n),
        (checked_add!, floats, view(repeat(floats, 2), (2n):-2:1), n),
        (overlapping_add!, [integers; integers], n, min(n, 3)),
        (keep_positive!, zeros(Int32, n), integers),
        (keep_positive!, zeros(Int32, n ÷ 4), integers),
        (running_total!, integers),
        (place_of_least, floats),
        (brighten!, [Pixel(x % UInt8, 3x % UInt8, 5x % UInt8) for x in integers]),
        (column_sums!, zeros(Float32, n), Float32[x / i for i in 1:7, x in integers]),
        (narrow!, zeros(Int8, n), Int32.(1:n)),
        (fill_missing!, Union{Missing,Int32}[x > 0 ? x : missing for x in integers]),
        (copy_references!, Vector{Any}(1:n), Any[string(x) for x in integers]),
    ]
end

@testset "random plans, seed $seed" for seed in 1:3
    Lanewise.clear_cache()
    withenv("LANEWISE_OPTIONS" => ENV["LANEWISE_OPTIONS"] * " force=random:$seed") do
        @test is_vectorized() do
            for n in (0, 1, 7, 31, 32, 33, 100, 1000), call in calls_of_length(n)
                test_same(call...)
            end
        end
    end
end
Lanewise.clear_cache()
