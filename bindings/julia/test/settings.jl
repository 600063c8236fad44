# Compiled code follows the options, and the contents of the files that they name.

@test Lanewise.option_files("strict,plans=a=b survey=s\tprofile=\"x, \"\"y\"\"\".json \"counts=c d\"") ==
      ["a=b", "x, \"y\".json", "c d"]

settled(v) = first_negative(v) + 3
use_settled(v) = @lanewise settled(v)

"Each evaluation expands the macro again, as a line of the REPL does."
typed_in() = eval(:(@lanewise settled(haystack())))

function plan_file(plan)
    world, program = Base.get_world_counter(), Lanewise.Program()
    Lanewise.gather!(program, Tuple{typeof(settled),Vector{Int32}}, Int, world)
    region = only(Lanewise.with_files(new_file -> Lanewise.write_our_code(program, program.units, world, new_file(".bc"))))
    return """{"version": 1, "plans": [{"source": "s.jl", "function": "settled",
               "fingerprint": "$(region["fingerprint"])", "plan": "$plan"}]}"""
end

mktempdir() do directory
    path = joinpath(directory, "my, plans.json")
    by_llvm, by_us = plan_file("stock"), plan_file("exit")
    write(path, by_us)
    withenv("LANEWISE_OPTIONS" => ENV["LANEWISE_OPTIONS"] * " plans=\"$path\"") do
        @test is_vectorized(typed_in)
        write(path, by_us)
        @test compilations(typed_in) == 0

        write(path, by_llvm)
        @test !is_vectorized(typed_in)
        @test !is_vectorized(() -> use_settled(haystack()))

        # Any definition makes compiled callers look again.
        write(path, by_us)
        @eval any_definition() = 1
        @test is_vectorized(() -> invokelatest(use_settled, haystack()))

        rm(path)
        @test (@test_logs (:warn, r"my, plans.json") typed_in()) == 903
    end
end

@test is_vectorized(typed_in)
@test !withenv(() -> is_vectorized(typed_in), "LANEWISE_OPTIONS" => "count-bodies disable=all")
