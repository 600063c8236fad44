# Measures the figures of docs/julia.md. Needs `lanewise` and `clang-22` on PATH.
#
#     julia --project=bindings/julia --threads=2 bench/julia/run.jl [minplus] [call] [tuples] [everyday]

using Base.Libc: Libdl
using Lanewise
using Printf

include("tuple_problem.jl")
include("minplus.jl")
include("everyday.jl")

"The least time of each action, in seconds. They take turns, so that all meet the same noise."
function best_times(actions::Function...; rounds::Int)::Vector{Float64}
    times = [@elapsed(action()) for action in actions, _ in 1:rounds]
    return vec(minimum(times; dims=2))
end

function measure_minplus(n::Int=600)::Nothing
    a, b = rand(Float32, n, n), rand(Float32, n, n)
    expected, actual = similar(a), similar(a)
    first_call = @elapsed @lanewise minplus!(actual, a, b)
    julia, ours = best_times(() -> minplus!(expected, a, b), () -> @lanewise(minplus!(actual, a, b)); rounds=30)
    actual == expected || error("minplus! gives another result")
    @printf "minplus!, n=%d: Julia %.2f ms, Lanewise %.2f ms, %.2fx; the first call %.2f s\n" n 1e3julia 1e3ours julia / ours first_call
end

@noinline first_plus(v::Vector{Float64}, x::Float64)::Float64 = v[1] + x

function repeat_call(call::F, calls::Int)::Float64 where {F}
    v, total = [1.0], 0.0
    for _ in 1:calls
        total = call(v, total)
    end
    return total == calls ? total : error("the calls give another result")
end

function measure_call(calls::Int=1_000_000)::Nothing
    plain, ours = best_times(
        () -> repeat_call(first_plus, calls),
        () -> repeat_call((v, x) -> @lanewise(first_plus(v, x)), calls);
        rounds=20,
    ) .* (1e9 / calls)
    @printf "a call: plain %.1f ns, cached %.1f ns, %.1f ns more\n" plain ours ours - plain
end

"`two_step_paths!` with the same copies and threads, and the tiles of tiles.c."
function with_intrinsics(lanes::Int)::Function
    library = tempname() * ".so"
    source = joinpath(@__DIR__, "tiles.c")
    run(`clang-22 -O3 -march=native -ffinite-math-only -DLANES=$lanes -shared -fPIC $source -o $library`)
    tile_column = Libdl.dlsym(Libdl.dlopen(library), :tile_column)
    rm(library)
    return function (r::Matrix{Float32}, d::Matrix{Float32})
        n = size(d, 1)
        rows, columns = padded_copies(d)
        Threads.@threads for j in 0:BLOCK:(n - 1)
            @ccall $tile_column(
                r::Ptr{Float32}, rows::Ptr{Lanes}, columns::Ptr{Lanes}, n::Clong,
                (LANES * size(rows, 1))::Clong, j::Clong,
            )::Cvoid
        end
    end
end

function measure_tuples(n::Int=4000)::Nothing
    widths = contains(read("/proc/cpuinfo", String), "avx512f") ? [8, 16] : [8]
    versions = [
        "Julia" => two_step_paths!
        "Lanewise" => (r, d) -> @lanewise two_step_paths!(r, d)
        ["intrinsics, $lanes wide" => with_intrinsics(lanes) for lanes in widths]
    ]
    foreach(((_, version),) -> version(zeros(Float32, 50, 50), rand(Float32, 50, 50)), versions)
    d = rand(Float32, n, n)
    results = [zero(d) for _ in versions]
    times = best_times((() -> version(r, d) for ((_, version), r) in zip(versions, results))...; rounds=2)
    allequal(results) || error("the versions give different results")
    println("the tuple problem, n=$n, on $(Threads.nthreads()) threads:")
    for ((name, _), time) in zip(versions, times)
        @printf "  %-20s %6.2f s   Lanewise has %.2fx its speed\n" name time time / times[2]
    end
end

# Neither is inlined, so that no work moves out of the loop that repeats it.
@noinline by_julia(f::F, args::Tuple) where {F} = f(args...)
@noinline by_lanewise(f::F, args::Tuple) where {F} = @lanewise f(args...)

function time_calls(by::By, f::F, args::Tuple, calls::Int)::Float64 where {By,F}
    return @elapsed for _ in 1:calls
        Base.donotdelete(by(f, Base.compilerbarrier(:const, args)))
    end
end

"The median over many short turns, of which the collector and other work disturb only a few."
function speed_up(f::Function, args::Tuple; turns::Int=101, seconds::Float64=50e-6)::Float64
    expected, actual = by_julia(f, deepcopy(args)), by_lanewise(f, deepcopy(args))
    isequal(expected, actual) || all(expected .≈ actual) || error("$f gives another result")
    calls = ceil(Int, seconds / minimum(_ -> time_calls(by_julia, f, args, 4) / 4, 1:3))
    ratios = [time_calls(by_julia, f, args, calls) / time_calls(by_lanewise, f, args, calls) for _ in 1:turns]
    return sort(ratios)[cld(turns, 2)]
end

function measure_everyday(sizes::Vector{Int}=[9, 1000, 40_000])::Nothing
    cases = stack(everyday_cases, sizes)
    gains = [speed_up(f, Tuple(args)) for (_, f, args...) in cases]
    println(rpad("speed-up over Julia, worst first", 32), lpad.(sizes, 8)...)
    for row in sortperm(minimum.(eachrow(gains)))
        println(rpad(cases[row, 1][1], 32), (@sprintf("%8.2f", gain) for gain in gains[row, :])...)
    end
    println(rpad("geometric mean", 32), (@sprintf("%8.2f", exp(sum(log, each) / length(each))) for each in eachcol(gains))...)
end

const MEASUREMENTS = (minplus=measure_minplus, call=measure_call, tuples=measure_tuples, everyday=measure_everyday)

chosen = isempty(ARGS) ? keys(MEASUREMENTS) : Symbol.(ARGS)
chosen ⊆ keys(MEASUREMENTS) || error("choose among ", join(keys(MEASUREMENTS), ", "))
println("Julia $VERSION on $(Sys.CPU_NAME)")
foreach(name -> MEASUREMENTS[name](), chosen)
