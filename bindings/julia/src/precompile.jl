# Saves a process's first call several seconds, by compiling this package's own code in advance.

if Base.generating_output()
    let program = Program(), world = Base.get_world_counter()
        gather!(program, Tuple{typeof(sum),Vector{Int}}, Int, world)
        with_module((ir, callees) -> (lower!(ir); bind_declarations!(ir, callees)), program, world)
        write_julia_code(program, program.units, "/dev/null")
    end
    precompile(find_kernel, (Request,))
    precompile(verdicts, (Program, Vector{Unit}, UInt))
    parse_report("""{"regions": [{"cycles": 1.5, "vector": true}]}""")
    route_definition(:(f(x::Int; k=1) = x))
    route_call(call, :(f(x)))
end
