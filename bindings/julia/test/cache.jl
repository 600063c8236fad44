# What is compiled again, and when.

inlined(x) = x + 1
@noinline called(x) = x + 10
@noinline looping(v) = first_negative(v) + 100
const OFFSET = 1000
cached(v) = inlined(0) + called(length(v)) + looping(v) + OFFSET
use_cached(v) = @lanewise cached(v)

@test compilations(() -> use_cached(haystack())) == 1
@test compilations(() -> @lanewise cached(haystack(5))) == 0
@test compilations(() -> use_cached([1.0, -1.0])) == 1

Lanewise.clear_cache()
@test compilations(() -> use_cached(haystack())) == 1

unrelated() = 1
@test compilations(() -> use_cached(haystack())) == 0

const first_world = Base.get_world_counter()
const first_result = cached(haystack())

redefinitions = [
    :(inlined(x) = x + 2),
    :(inlined(x::Int) = x + 3),
    :(@noinline called(x) = x + 20),
    :(@noinline looping(v) = first_negative(v) + 200),
    :(const OFFSET = 2000),
    :(cached(v) = first_negative(v) / 2),
]
@testset "$(Base.remove_linenums!(copy(change)))" for change in redefinitions
    old = invokelatest(use_cached, haystack())
    eval(change)
    @test compilations(() -> invokelatest(use_cached, haystack())) == 1
    @test invokelatest(use_cached, haystack()) === invokelatest(cached, haystack()) !== old
end

@testset "code in an older world keeps its methods" begin
    @test compilations(() -> @test Base.invoke_in_world(first_world, use_cached, haystack()) == first_result) == 0
end

chosen_late(x) = 1
dynamic(v, items) = first_negative(v) + chosen_late(Base.inferencebarrier(items[1]))::Int
@test (@lanewise dynamic(haystack(), Any[1])) == 901
chosen_late(x::Int) = 2
@test (@lanewise dynamic(haystack(), Any[1])) == 902

@test_throws MethodError @lanewise chosen_late(haystack(), 1)
chosen_late(v, n) = first_negative(v) + n
@test is_vectorized(() -> @test (@lanewise chosen_late(haystack(), 1)) == 901)
