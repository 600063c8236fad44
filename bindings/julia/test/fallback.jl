# What runs as plain Julia, and what the user is told.

"Tests that of two calls, both are right and only the first warns."
function test_falls_back(reason, f, args...)
    @test (@test_logs (:warn, reason) outcome(() -> @lanewise f(args...))) == outcome(() -> f(args...))
    @test (@test_logs outcome(() -> @lanewise f(args...))) == outcome(() -> f(args...))
end

with_callback(v) = first_negative(v) + ccall(@cfunction(abs, Int, (Int,)), Int, (Int,), -1)
with_opaque(v) = Base.inferencebarrier(Base.Experimental.@opaque x -> x + length(v))(first_negative(v))
behind_barrier(items) = first_negative(Base.inferencebarrier(items[1]))
always_throws(v) = error("at ", first_negative(v))

@testset "code that cannot be handled" begin
    test_falls_back(r"with_callback\(::Vector{Int32}\) runs as plain Julia.*uses @cfunction", with_callback, haystack())
    test_falls_back(r"opaque closure", with_opaque, haystack())
    test_falls_back(r"picks a callee at run time", behind_barrier, Any[haystack()])
    test_falls_back(r"never returns", always_throws, haystack())
    @test_throws "uses @cfunction" @code_lanewise with_callback(haystack())
end

@testset "finding the program" begin
    program = Lanewise.find_tool()
    mktempdir() do directory
        withenv("PATH" => directory, "LANEWISE_PROGRAM" => nothing) do
            test_falls_back(r"`lanewise` is not on PATH", v -> first_negative(v), haystack())
            # The same cause is not reported again for another function.
            @test (@test_logs @lanewise (v -> first_negative(v))(haystack())) == 900
        end
        odd_path = joinpath(directory, "it's a \$(name); ")
        withenv("LANEWISE_PROGRAM" => odd_path) do
            test_falls_back(r"which is not a program", v -> first_negative(v), haystack())
            symlink(program, odd_path)
            @test is_vectorized(() -> test_same(v -> first_negative(v), haystack()))
        end
        search(v) = first_negative(v)
        withenv("LANEWISE_PROGRAM" => joinpath(directory, "missing")) do
            for _ in 1:2
                Lanewise.clear_cache()
                test_falls_back(r"call Lanewise.clear_cache", search, haystack())
            end
        end
        Lanewise.clear_cache()
        @test is_vectorized(() -> test_same(search, haystack()))
    end
    withenv("LANEWISE_OPTIONS" => "nonsense") do
        test_falls_back(r"`lanewise opt` failed: .*nonsense", v -> first_negative(v), haystack())
    end
end

@testset "the temporary folder is cleaned away" begin
    mktempdir() do directory
        odd_folder = mkdir(joinpath(directory, "it's a \$(folder)"))
        for _ in 1:2
            rm(Lanewise.scratch(); recursive=true)
            Lanewise.clear_cache()
            withenv("TMPDIR" => odd_folder) do
                @test is_vectorized(() -> test_same(first_negative, haystack()))
            end
            @test dirname(Lanewise.scratch()) == odd_folder
        end
    end
end

@testset "other platforms" begin
    linux = "x86_64-linux-gnu"
    @test Lanewise.platform_obstacle(v"1.12.9", linux) === nothing
    for version in (v"1.11.7", v"1.12.0", v"1.13.0-DEV", v"2.0.0")
        @test endswith(Lanewise.platform_obstacle(version, linux).reason, "this is Julia $version")
    end
    @test contains(Lanewise.platform_obstacle(v"1.12.5", "arm64-apple-darwin").reason, "x86-64 Linux")

    # The package as it loads there.
    elsewhere = Module()
    foreach(file -> Base.include(elsewhere, pkgdir(Lanewise, "src", file)), ("fallback.jl", "macros.jl", "unsupported.jl"))
    @eval elsewhere platform_obstacle() = platform_obstacle(v"1.11.7")
    twice = :([@lanewise(sum([1, 2]; init=4)), @lanewise(abs(-1))])
    @test (@test_logs (:warn, r"this is Julia 1.11.7") Core.eval(elsewhere, twice)) == [7, 1]
end

@testset "where compiling is not allowed" begin
    result = Ref(0)
    @noinline abandon() = (finalizer(_ -> result[] = @lanewise(first_negative(Int8[1, -1])), Ref(0)); nothing)
    @test compilations(() -> (abandon(); GC.gc())) == 0
    @test result[] == 2

    @eval @generated in_generator(x) = @lanewise first_negative(Int16[1, 1, -1])
    @test invokelatest(in_generator, 1) == 3
end

@testset "a precompiled package" begin
    mktempdir() do directory
        write(joinpath(directory, "Client.jl"), """
            module Client
            using Lanewise
            @lanewise search(v) = findfirst(<(0), v)
            const AT_BUILD = search([1, -1])
            end""")
        environment = (
            "JULIA_DEPOT_PATH" => join([joinpath(directory, "depot"); DEPOT_PATH], ':'),
            "JULIA_LOAD_PATH" => "@:$directory:@stdlib",
        )
        code = "using Client, Lanewise; print(Client.AT_BUILD, Client.search([1, 1, -1]), length(readdir(Lanewise.scratch())))"
        output, errors = run_julia(code; environment)
        @test output == "231"
        @test !contains(errors, r"warning"i)
    end
end

@testset "Julia's options" begin
    mktempdir() do directory
        coverage = `--code-coverage=$(joinpath(directory, "lines.info")) --code-coverage=@$directory`
        output, errors = run_julia("using Lanewise; print(@lanewise(sum([1, 2])), @lanewise(abs(-1)))", coverage)
        @test output == "31"
        @test count("counts neither coverage", errors) == 1
    end
end
