"Its documentation."
@lanewise function annotated(v::Vector{T}, start=1, rest...; offset::Int=0, _...)::Float64 where {T}
    start += length(rest)  # An argument that is assigned to.
    start > 10 && return sizeof(T)
    return first_negative(v) + start + offset
end

@lanewise unpacked((a, b), (; re)::Complex, ::Type{T}, _, @nospecialize(last)) where {T} = T(a + b + re + last)

struct Finder
    offset::Int
    @lanewise Finder(v::Vector) = new(first_negative(v))
end
@lanewise @inline (finder::Finder)(v) = first_negative(v) + finder.offset

@lanewise fibonacci(n) = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)

@testset "definitions" begin
    @test_logs begin
        @test is_vectorized(() -> @test annotated(haystack()) === 901.0)
        @test annotated(haystack(), 2, :a, :b; offset=10, ignored=1) === 914.0
        @test annotated(haystack(), 11) === 4.0
        @test unpacked((1, 2), 3 + 4im, Float32, :unused, 5) === 11.0f0
        @test is_vectorized(() -> @test Finder(haystack(7))(haystack()) == 907)
        @test (@inferred fibonacci(20)) == 6765
        @test is_vectorized(() -> @test (@lanewise annotated(haystack())) === 901.0)
    end
    @test contains(string(Docs.meta(@__MODULE__)[Docs.Binding(@__MODULE__, :annotated)].docs), "Its documentation.")
    @test String(only(methods(fibonacci)).file) == @__FILE__

    shift = 5
    @lanewise local_method(v) = first_negative(v) + shift
    @test is_vectorized(() -> @test local_method(haystack()) == 905)
end

@lanewise optional(v, ::Union{Nothing,Vector{T}}, ::Val{N}) where {Union{}<:T<:Real} where {N} =
    (first_negative(v) + N, @isdefined(T) ? T : missing)

struct Position{T}
    at::T
    @lanewise Position{T}(v) where {T<:Real} = new{T}(first_negative(v))
end

@testset "static parameters" begin
    @test_logs begin
        @test is_vectorized(() -> @test (@inferred optional(haystack(), [1.0], Val(1))) === (901, Float64))
        @test is_vectorized(() -> @test optional(haystack(), nothing, Val(2)) === (902, missing))
        @test optional(haystack(), Union{}[], Val(3)) === (903, Union{})
        @test is_vectorized(() -> @test Position{Float32}(haystack()).at === 900.0f0)
    end
    @test all(method -> method.name === :optional, detect_unbound_args(@__MODULE__))
end

macro passed_on(expression)
    return :(@lanewise $(esc(expression)))
end

@testset "inside another macro" begin
    v = haystack()
    @passed_on search(w) = first_negative(w)
    @test is_vectorized(() -> @test search(v) == 900)
    @test is_vectorized(() -> @test (@passed_on first_negative(v)) == 900)
    @test is_vectorized(() -> @test (@views @lanewise first_negative(v[2:end])) == 899)
end

@testset "calls" begin
    order = Int[]
    note(x) = (push!(order, length(order)); x)
    @test (@lanewise note(first_negative)(note(haystack()))) == 900
    @test order == [0, 1]
    @test 3 == @lanewise count([1, 5, 6, 7]) do x
        x > 1
    end
    infers(v) = @lanewise first_negative(v)
    @test (@inferred infers(haystack())) == 900
end

@testset "$text is rejected" for text in (
    "@lanewise x", "@lanewise a .+ b", "@lanewise f.(x)", "@lanewise x^2", "@lanewise x = f(1)",
    "@lanewise for i in v; end", "@lanewise function f end", "@lanewise @generated f(x) = 1",
    "@lanewise ccall(:abs, Cint, (Cint,), 1)", "@code_lanewise f(x) = 1",
)
    @test_throws ArgumentError macroexpand(@__MODULE__, Meta.parse(text))
end
