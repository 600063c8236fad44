# Ordinary Julia code, which was not written with a vectorizer in mind.

function first_negative(v)
    for i in eachindex(v)
        v[i] < 0 && return i
    end
    return 0
end

function running_total!(out, v)
    total = zero(eltype(v))
    for i in eachindex(out, v)
        out[i] = total += v[i]
    end
    return out
end

function histogram(bytes)
    counts = zeros(Int, 256)
    for byte in bytes
        counts[byte + 1] += 1
    end
    return counts
end

function simd_dot(x, y)
    total = zero(eltype(x))
    @inbounds @simd for i in eachindex(x, y)
        total += x[i] * y[i]
    end
    return total
end

function pushed(v)
    kept = eltype(v)[]
    for x in v
        x > 0 && push!(kept, x)
    end
    return kept
end

function laplacian!(out, m)
    for j in 2:(size(m, 2) - 1), i in 2:(size(m, 1) - 1)
        out[i, j] = m[i - 1, j] + m[i + 1, j] + m[i, j - 1] + m[i, j + 1] - 4m[i, j]
    end
    return out
end

function product!(out, m, v)
    fill!(out, 0)
    for j in axes(m, 2), i in axes(m, 1)
        out[i] += m[i, j] * v[j]
    end
    return out
end

function edit_distance(a, b)
    row = collect(0:length(b))
    for (i, x) in enumerate(a)
        diagonal, row[1] = row[1], i
        for (j, y) in enumerate(b)
            diagonal, row[j + 1] = row[j + 1], min(row[j + 1] + 1, row[j] + 1, diagonal + (x != y))
        end
    end
    return row[end]
end

function sieve(n)
    is_prime = fill(true, n)
    for p in 2:isqrt(n), multiple in (p * p):p:n
        is_prime[multiple] = false
    end
    return count(is_prime) - 1
end

"A short search, which a plan speeds up, beside the loop that takes the time."
function search_then_row_sums(v, m)
    start = 0
    for i in eachindex(v)
        @inbounds v[i] < 0 && (start = i; break)
    end
    total = 0.0f0
    for i in axes(m, 1)
        @inbounds @simd for j in axes(m, 2)
            total += m[i, j]
        end
    end
    return start, total
end

function search_then_transpose!(out, v, m)
    start = @inline first_negative(v)
    for j in axes(m, 2), i in axes(m, 1)
        @inbounds out[j, i] = m[i, j]
    end
    return start
end

function tally(v)
    counts = Dict{eltype(v),Int}()
    for x in v
        counts[x] = get(counts, x, 0) + 1
    end
    return counts
end

"Each case has a name, a function and its arguments, which have about `n` elements."
function everyday_cases(n::Int)::Vector{Tuple}
    x, y, z = (rand(Float32, n) for _ in 1:3)
    doubles, integers, longs = rand(n), rand(Int32(-99):Int32(99), n), rand(1:n, n)
    bytes, text = rand(UInt8, n), String(rand(['a':'z'; "    "...], n))
    side = isqrt(n)
    m, other = rand(Float32, side, side), zeros(Float32, side, side)
    return [
        ("x .* y .+ 1", (x, y) -> x .* y .+ 1, x, y),
        ("z .= 2 .* x .+ y", (z, x, y) -> z .= 2 .* x .+ y, z, x, y),
        ("x .> 0.5f0", x -> x .> 0.5f0, x),
        ("clamp.", x -> clamp.(x, 0.2f0, 0.8f0), x),
        ("sqrt.", x -> sqrt.(x), x),
        ("exp.", x -> exp.(x), doubles),
        ("ifelse.", (x, y) -> ifelse.(x .> y, x, -y), x, y),
        ("round.(Int, x)", x -> round.(Int, 100 .* x), doubles),
        ("Float64.", v -> Float64.(v), integers),
        ("complex product", (a, b) -> a .* b, complex.(x, y), complex.(y, x)),
        ("m .- row", (m, row) -> m .- row, m, m[1:1, :]),
        ("m .+ m'", m -> m .+ m', m),
        ("map", v -> map(x -> 3x + 1, v), longs),
        ("comprehension", v -> [x^2 for x in v if isodd(x)], longs),
        ("sum", sum, x),
        ("sum of integers", sum, integers),
        ("sum(abs2, x)", x -> sum(abs2, x), doubles),
        ("sum of a generator", (x, y) -> sum(a * b for (a, b) in zip(x, y)), x, y),
        ("sum(skipmissing)", v -> sum(skipmissing(v)), [i % 7 == 0 ? missing : i for i in longs]),
        ("sum(m; dims=1)", m -> sum(m; dims=1), m),
        ("sum(m; dims=2)", m -> sum(m; dims=2), m),
        ("sums of row views", m -> [sum(view(m, i, :)) for i in axes(m, 1)], m),
        ("sums of column views", m -> map(sum, eachcol(m)), m),
        ("sum of a strided view", x -> sum(@view x[1:2:end]), x),
        ("maximum", maximum, x),
        ("maximum of integers", maximum, integers),
        ("maximum(m; dims=2)", m -> maximum(m; dims=2), m),
        ("extrema", extrema, integers),
        ("argmin", argmin, x),
        ("findmax", findmax, integers),
        ("count", x -> count(>(0.5f0), x), x),
        ("any", x -> any(isnan, x), x),
        ("==", ==, integers, copy(integers)),
        ("in", v -> 0 in v, longs),
        ("issorted", issorted, sort(integers)),
        ("cumsum", cumsum, integers),
        ("cumsum of floats", cumsum, doubles),
        ("diff", diff, x),
        ("x[x .> 0.5f0]", x -> x[x .> 0.5f0], x),
        ("x[indices]", getindex, x, longs),
        ("x[1:2:end]", x -> x[1:2:end], x),
        ("m[2, :]", m -> m[2, :], m),
        ("m[2:end, 2:end]", m -> m[2:end, 2:end], m),
        ("filter", x -> filter(>(0.5f0), x), x),
        ("findall", v -> findall(>(0), v), integers),
        ("findfirst", x -> findfirst(>(2), x), x),
        ("replace", v -> replace(v, Int32(0) => Int32(1)), integers),
        ("unique", unique, integers),
        ("permutedims", permutedims, m),
        ("permutedims in 3D", a -> permutedims(a, (3, 1, 2)), rand(2, side, side ÷ 2)),
        ("reverse", reverse, x),
        ("circshift", x -> circshift(x, 3), x),
        ("vcat", vcat, x, y),
        ("hcat", hcat, x, y),
        ("repeat", x -> repeat(x; inner=2), x),
        ("fill!", z -> fill!(z, 1), z),
        ("collect", n -> collect(1:n), n),
        ("sort", sort, x),
        ("sort of integers", sort, integers),
        ("sortperm", sortperm, doubles),
        ("partialsort", x -> partialsort(x, 3), x),
        ("searchsortedfirst", (s, x) -> sum(v -> searchsortedfirst(s, v), x), sort(x), y),
        ("uppercase", uppercase, text),
        ("split", split, text),
        ("length of a string", length, text),
        ("count in a string", s -> count(==(' '), s), text),
        ("reverse of a string", reverse, text),
        ("isascii", isascii, text),
        ("replace in a string", s -> replace(s, 'a' => 'b'), text),
        ("join", v -> join(v, ','), integers),
        ("bytes2hex", bytes2hex, bytes),
        ("hash", hash, integers),
        ("tuples", v -> map(p -> p .* p .+ 1, v), tuple.(x, y, z)),
        ("first_negative", first_negative, x),
        ("running_total!", running_total!, similar(integers), integers),
        ("histogram", histogram, bytes),
        ("simd_dot", simd_dot, x, y),
        ("pushed", pushed, integers),
        ("laplacian!", laplacian!, other, m),
        ("product!", product!, zeros(Float32, side), m, m[:, 1]),
        ("edit_distance", edit_distance, bytes[1:side], reverse(bytes)[1:side]),
        ("sieve", sieve, n),
        ("search_then_row_sums", search_then_row_sums, x[1:side], m),
        ("search_then_transpose!", search_then_transpose!, other, x[1:side], m),
        ("tally", tally, integers),
    ]
end
