# Errors, allocation and garbage collection inside compiled code.

function fill_to!(v, n)
    for i in 1:n
        v[i] = i
    end
end
const FILL_LINE = @__LINE__() - 3

@testset "errors" begin
    # The stores before the error happen, and no others.
    for n in (100, 101, 1000)
        test_same(fill_to!, zeros(Int32, 100), n)
    end
    test_same(fill_to!, zeros(Int8, 200), 200)
    test_same((v, w) -> sum(i -> v[i] ÷ w[i], eachindex(v)), [4, 5, 6], [1, 0, 2])
    test_same(v -> map(sqrt, v), [1.0, -1.0])
    test_same(v -> sum(length, v), [[1]])

    function guarded(v, log)
        for n in (10, 1000)
            try
                fill_to!(v, n)
            catch error
                push!(log, (n, typeof(error)))
            finally
                push!(log, sum(v))
            end
        end
    end
    test_same(guarded, zeros(Int, 50), [])

    @test_logs @test_throws MethodError @lanewise fill_to!(1)
end

@testset "a stack trace has the user's line" begin
    frames = try
        @lanewise fill_to!(zeros(Int32, 3), 4)
    catch
        stacktrace(catch_backtrace())
    end
    @test any(frame -> frame.func === :Entry, frames)
    @test any(frame -> (frame.func, frame.line, String(frame.file)) == (:fill_to!, FILL_LINE, @__FILE__), frames)
end

@testset "a call allocates what Julia's does" begin
    @noinline shift(p, v) = (p[1] + v[1], p[2], v)
    function walk(start, v)
        box = Ref(start)
        for x in v
            box[] = shift(box[], v)
        end
        return box[]
    end
    plain(v) = @allocated Base.donotdelete(walk((0.5, "s", v), v))
    ours(v) = @allocated Base.donotdelete(@lanewise walk((0.5, "s", v), v))
    v = rand(100)
    plain(v), @test_logs ours(v)
    @test ours(v) == plain(v) == 0

    plain_copy(v) = @allocated Base.donotdelete(v .+ 1)
    ours_copy(v) = @allocated Base.donotdelete(@lanewise broadcast(+, v, 1))
    plain_copy(v), @test_logs ours_copy(v)
    @test ours_copy(v) == plain_copy(v) > 0
end

mutable struct Link
    const values::Vector{Int}
    next::Union{Link,Nothing}
end

"Each object is reachable only from the stack for a while, and the old `head` gains young links."
function churn!(head, rounds, collect_every)
    total = 0
    for round in 1:rounds
        first, second = Link(fill(round, 20), nothing), Link(fill(-round, 20), nothing)
        pair = (first, string(round), Link([1], second))
        round % collect_every == 0 && GC.gc(false)
        head.next = Link(pair[1].values .+ pair[3].next.values .+ length(pair[2]), round % 50 == 0 ? nothing : head.next)
        link = head.next
        while link !== nothing
            total += sum(link.values)
            link = link.next
        end
    end
    return total
end

@testset "garbage collection" begin
    head = Link([], nothing)
    GC.gc()
    # First at chosen points, and then wherever an allocation or another thread brings it on.
    @test (@test_logs @lanewise churn!(head, 60, 3)) == churn!(Link([], nothing), 60, 1000)
    expected = churn!(Link([], nothing), 200_000, typemax(Int))
    done = Threads.Atomic{Bool}(false)
    collector = Threads.@spawn while !done[]
        GC.gc(false)
        Libc.systemsleep(0.002)
    end
    pauses = Base.gc_num().pause
    @test (@lanewise churn!(Link([], nothing), 200_000, typemax(Int))) == expected
    done[] = true
    wait(collector)
    @test Base.gc_num().pause > pauses

    @eval constant_lookup(i) = $(Tuple(string.(1:5)))[i] * $(string("only", " here"))
    Core.@latestworld
    @test (@lanewise constant_lookup(2)) == "2only here"
    GC.gc()
    @test (@lanewise constant_lookup(3)) == "3only here"
end

@testset "the IR makes no claim that would let LLVM drop a root" begin
    world, program = Base.get_world_counter(), Lanewise.Program()
    Lanewise.gather!(program, Tuple{typeof(churn!),Link,Int,Int}, Int, world)
    text(ir) = unsafe_string(ccall((:LLVMPrintModuleToString, Lanewise.libllvm), Cstring, (Ptr{Cvoid},), ir))
    before, after = Lanewise.with_module(program, world) do ir, _
        Lanewise.run_julia_passes!(ir)
        before = text(ir)
        Lanewise.drop_untrue_claims!(ir)
        before, text(ir)
    end
    for claim in ("allockind", "allocsize", "!invariant.load", r"call noalias", r"declare noalias")
        @test contains(before, claim) && !contains(after, claim)
    end
end

global counter = 0
global typed_counter::Int = 0

@testset "globals and C calls" begin
    function bump(n, text)
        for _ in 1:n
            global counter += 1
            global typed_counter += @ccall strlen(text::Cstring)::Csize_t
        end
    end
    @test_logs @lanewise bump(5, "abc")
    @test (counter, typed_counter) == (5, 15)
end
