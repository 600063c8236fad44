# From IR in memory to machine code, for the tool and the C API. Each of them
# links LLVM in its own way.
add_library(lanewise-driver STATIC CodeGen.cpp Optimize.cpp Parse.cpp Target.cpp)
target_include_directories(lanewise-driver PUBLIC .)
target_link_libraries(lanewise-driver PUBLIC lanewise-engine)
