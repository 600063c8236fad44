# Run with `lanewise` on PATH and at least two threads, as scripts/test-julia does.
using Lanewise
using Test

include("support.jl")

const FILES = ["signatures", "runtime", "plans", "cache", "threads", "macros", "explain", "fallback"]

@testset verbose = true "Lanewise" begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        include("$file.jl")
    end
end
