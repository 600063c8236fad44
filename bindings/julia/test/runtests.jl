# Run with `lanewise` on PATH and at least two threads, as scripts/test-julia does.
using Lanewise
using Test

include("support.jl")

const FILES = [
    "signatures", "runtime", "plans", "everyday", "contest", "mixed", "cache", "settings", "threads", "macros", "explain",
    "fallback",
]

"These test the route itself, also with code that would not gain."
const ALL_COMPILED = ["signatures", "runtime", "plans", "everyday", "threads"]

@testset verbose = true "Lanewise" begin
    @testset "$file" for file in (isempty(ARGS) ? FILES : ARGS)
        file in ALL_COMPILED ? with_winners(() -> include("$file.jl")) : include("$file.jl")
    end
end
