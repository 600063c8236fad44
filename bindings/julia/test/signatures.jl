# Every way in which Julia passes an argument or a result, into compiled code and out of it.

struct Point
    x::Float64
    tag::Int8
end

struct Mixed
    name::String
    count::Int
    values::Vector{Int}
    either::Union{Nothing,Float32}
end
Base.isequal(a::Mixed, b::Mixed) = all(i -> isequal(getfield(a, i), getfield(b, i)), 1:4)

mutable struct Tally
    total::Int
end
Base.isequal(a::Tally, b::Tally) = a.total == b.total

const Wide = NTuple{16,VecElement{Float32}}

# With no loop, this stays Julia's machine code, so values cross the boundary in both directions.
@noinline outside(args...) = Base.compilerbarrier(:const, args)
@noinline outside_one(x) = (Base.donotdelete(x); x)

@testset "arguments and results" begin
    through(x) = outside_one(x)
    wide = ntuple(i -> VecElement(Float32(i)), 16)
    mixed = Mixed("text", 3, [1, 2], 1.5f0)
    values = (
        true, Int8(-3), Int128(-1) << 100, Float16(1.5), -0.0, 'é', 1.0f0 + 2im, Point(1.5, -2), mixed,
        ("all", [1], :boxed), ntuple(float, 20), wide, Tally(4), big(2)^80, 1:2:9,
    )
    foreach(value -> test_same(through, value), values)

    # More than the registers hold, with ghosts among them.
    many(args...) = outside(reverse(args)...)
    test_same(many, values..., nothing, sin, Int128(5), 0x07, Int128(-9), 1.0:7.0..., wide)

    all_boxed(a, b, c, d) = (push!(a, length(b) + length(c) + length(d)); a)
    test_same((args...) -> @noinline(all_boxed(args...)), [1], [2], [3], [4])
end

@testset "wide vectors travel as in Julia's code" begin
    "The assembly of a call for a CPU with AVX-512, under a Julia that has registers of `bits`."
    function assembly(bits, f, types...)
        world, program, signature = Base.get_world_counter(), Lanewise.Program(), Tuple{typeof(f),types...}
        Lanewise.gather!(program, signature, Core.Compiler.return_type(signature), world)
        return mktempdir() do directory
            input, output = joinpath.(directory, ("call.bc", "call.s"))
            Lanewise.with_module(program, world) do ir, _
                Lanewise.run_julia_passes!(ir)
                Lanewise.match_vector_abi!(ir, () -> bits)
                Lanewise.write_bitcode(ir, input)
            end
            run(`$(Lanewise.find_tool()) opt $input --cpu znver5 -o $output`)
            read(output, String)
        end
    end
    passes_on(v, vectors) = (first_negative(v), outside_one(vectors[1]))
    for call in ((outside_one, Wide), (passes_on, Vector{Int32}, Vector{Wide}))
        @test contains(assembly(512, call...), "zmm")
        @test !contains(assembly(256, call...), "zmm")
        @test_throws "does not use AVX" assembly(128, call...)
    end
    @test contains(assembly(128, first_negative, Vector{Int32}), "zmm")

    code = "using Lanewise; print(Lanewise.julia_register_bits())"
    @test run_julia(code, `--cpu-target=generic --pkgimages=no --compiled-modules=no`)[1] == "128"
end

@testset "unions" begin
    @noinline small(n) = n == 0 ? nothing : n == 1 ? 1.5 : Point(n, 1)
    @noinline partly_boxed(n) = n == 0 ? "none" : n == 1 ? 0x01 : Mixed("m", n, [n], nothing)
    @noinline unknown(v, n) = v[n + 1]
    for n in 0:2
        test_same(n -> small(n), n)
        test_same(n -> partly_boxed(n), n)
        test_same((v, n) -> unknown(v, n), Any[1, "two", Point(3, 3)], n)
    end
    test_same(v -> sum(skipmissing(v)), [1, missing, 3])
end

@testset "types and functions as arguments" begin
    function convert_all(::Type{T}, f, v) where {T}
        out = Vector{T}(undef, length(v))
        for i in eachindex(v)
            out[i] = f(v[i])
        end
        return out
    end
    test_same(convert_all, Float32, abs, [-1, 2])
    test_same(convert_all, Union{Int,Missing}, abs, [-1, missing])
    test_same(Vector{Float64}, 1:40)
    test_same(v -> (first_negative(v); eltype(v)), haystack())
    with_free_variable(type, v) = (type, first_negative(v))
    @test (@test_logs @lanewise with_free_variable(Vector.body, haystack())) === (Vector.body, 900)
end

@testset "built-in functions" begin
    test_same(getfield, (1, 2), 2)
    test_same(Core.Intrinsics.add_int, 1, 2)
    test_same(invoke, first_negative, Tuple{Any}, haystack())
end

@testset "views and closures" begin
    function scale!(out, v, factor)
        for i in eachindex(out, v)
            out[i] = v[i] * factor
        end
    end
    matrix = reshape(collect(1.0:400.0), 20, 20)
    test_same(scale!, view(matrix, :, 2), view(matrix, 3, :), 2)
    # The views overlap, so each element depends on the one before.
    test_same(v -> scale!(view(v, 2:100), view(v, 1:99), 3), collect(1:100))

    let limit = 5, seen = Int[], reassigned = 0
        closure = v -> (reassigned += 1; push!(seen, count(>(limit), v)))
        @test (@lanewise closure(collect(1:100))) === seen
        @test (seen, reassigned) == ([95], 1)
    end
end

@testset "keywords and varargs" begin
    function weighted(v, more...; weight=1, rest...)
        total = sum(more; init=0) + length(rest)
        for x in v
            total += weight * x
        end
        return total
    end
    v, options = collect(1:100), (; weight=3, other=:x)
    @test_logs begin
        @test (@lanewise weighted(v, 1, 2; weight=2)) === weighted(v, 1, 2; weight=2)
        @test (@lanewise weighted(v, [4, 5]...; options...)) === weighted(v, 4, 5; options...)
    end
    find(v; offset) = first_negative(v) + offset
    @test is_vectorized(() -> @test (@lanewise find(haystack(); offset=1)) == 901)
end

@testset "arithmetic" begin
    function awkward(a, b, h)
        out = Any[]
        for (x, y) in zip(a, b)
            push!(out, (fld(x, y), x % y, x << y, Int128(x)^5 ÷ y, Float16(x / y) * h + h))
            push!(out, (fma(x / y, 0.1, 0.3), rem(x / 7, y), round(x / y), exp(x / y), min(x / y, NaN)))
        end
        return out
    end
    test_same(awkward, collect(-50:7:50), collect(1:5:75), Float16(0.3))
    test_same(v -> foldl(+, v), rand(Float32, 1000))
    test_same(v -> (extrema(v), argmin(v), cumsum(v), sort(v), v .> 0), rand(Int16, 500))
end

@testset "recursion" begin
    @eval halves(v, low, high) =
        high - low < 300 ? first_negative(view(v, low:high)) :
        halves(v, low, (low + high) ÷ 2) + halves(v, (low + high) ÷ 2 + 1, high)
    @eval is_even(n, v) = n == 0 ? first_negative(v) > 0 : is_odd(n - 1, v)
    @eval is_odd(n, v) = n == 0 ? false : is_even(n - 1, v)
    Core.@latestworld
    test_same(halves, haystack(), 1, 1000)
    test_same(is_even, 10, haystack())
    @test is_vectorized(() -> @lanewise is_even(10, haystack()))
end

primitive type Bits256 256 end

@testset "a wide integer in every position" begin
    @noinline last_two(args::Vararg{Any,N}) where {N} = (Base.donotdelete(args...); args[end-1:end])
    forward(args::Vararg{Any,N}) where {N} = last_two(args...)
    wide_ones = (Int128(7) << 64 + 5, reinterpret(Bits256, ntuple(UInt8, 32)))
    # The entry has one argument more than its callee.
    for (wide, refused) in zip(wide_ones, (4:5, 2:7)), leading in 0:7
        args = ((1:leading)..., wide, 100)
        warnings = leading in refused ? [(:warn, r"integer of over 64 bits")] : []
        @test (@test_logs warnings... @lanewise forward(args...)) === (wide, 100)
    end
end
